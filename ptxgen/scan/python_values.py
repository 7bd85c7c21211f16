"""Works out the strings that Python code builds from constants, without running any of it."""

from __future__ import annotations

import ast
import itertools
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ptxgen.scan.model import SOME_NUMBER, Unreadable

MAX_LENGTH = 100_000
MAX_STEPS = 50_000

Sides = tuple[tuple[str, bool], ...]  # the tests of the `if` statements around some code, and which side it is on
Names = Mapping[str, Sequence[tuple[ast.expr, Sides]]]  # what each is bound to; nothing where that is not certain


def names_in(scope: ast.AST) -> Names:
    """A name is certain if no run of the scope binds it twice, or changes it through a method or an index."""
    bound: dict[str, list[tuple[ast.expr, Sides]]] = defaultdict(list)
    assigned: dict[ast.AST, ast.expr] = {}
    uncertain = set()
    for node, sides in _own_nodes(scope):
        match node:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                assigned[target] = value
            case ast.Name(id=name, ctx=ast.Store()) if node in assigned and name not in uncertain:
                opposites = {(test, not side) for test, side in sides}
                if any(opposites.isdisjoint(others) for _, others in bound[name]):
                    uncertain.add(name)
                bound[name].append((assigned[node], sides))
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.arg(arg=name)
                | ast.Attribute(value=ast.Name(id=name), attr="append" | "extend" | "insert" | "pop" | "remove")
                | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
            ):
                uncertain.add(name)
    return {**bound, **dict.fromkeys(uncertain, ())}


def _own_nodes(scope: ast.AST) -> Iterator[tuple[ast.AST, Sides]]:
    nodes: list[tuple[ast.AST, Sides]] = [(child, ()) for child in ast.iter_child_nodes(scope)]
    for node, sides in nodes:
        yield node, sides
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
            nodes += children(node, sides)


def children(node: ast.AST, sides: Sides) -> list[tuple[ast.AST, Sides]]:
    if not isinstance(node, ast.If):
        return [(child, sides) for child in ast.iter_child_nodes(node)]
    test = ast.dump(node.test)
    branches = [(child, (*sides, (test, True))) for child in node.body]
    return [(node.test, sides), *branches, *((child, (*sides, (test, False))) for child in node.orelse)]


class Values:
    """Evaluates one reading of a call. Each `if` takes the side that `sides` gives for its test."""

    def __init__(self, scopes: Sequence[Names], sides: Mapping[str, bool]) -> None:
        self.scopes, self.sides = scopes, dict(sides)
        self._steps = itertools.count()

    def definition(self, node: ast.expr) -> ast.expr:
        """What a name stands for, where that is certain; any other node itself."""
        if not isinstance(node, ast.Name):
            return node
        options = next((scope[node.id] for scope in self.scopes if node.id in scope), ())
        if len(options) == 1:
            return options[0][0]
        taken = (value for value, sides in options if all(self.sides.setdefault(test, True) == s for test, s in sides))
        return next(taken, node)

    def of(self, node: ast.expr, loop: Mapping[str, Any] | None = None) -> Any:
        if next(self._steps) > MAX_STEPS:
            raise Unreadable("its text takes too long to work out")
        try:
            value = self._compute(node, loop or {})
        except (TypeError, ValueError, ArithmeticError):
            value = None
        size = value.bit_length() ** 2 if isinstance(value, int) else len(value or "")
        if value is None or size > MAX_LENGTH:
            raise Unreadable(f"it depends on {textwrap.shorten(ast.unparse(node), 60)}, which is not a constant")
        return value

    def _compute(self, node: ast.expr, loop: Mapping[str, Any]) -> Any:
        match node:
            case ast.Constant(value=str() | int() as value):
                return value
            case ast.Name(id=name) if name in loop:
                return loop[name]
            case ast.Name() if (definition := self.definition(node)) is not node:
                return self.of(definition)
            case ast.JoinedStr(values=parts):
                return self._joined(parts, loop)
            case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
                return self._formatted(inner, loop)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [self.of(item, loop) for item in items]
            case ast.IfExp(test=test, body=body, orelse=orelse) if not loop:
                return self.of(body if self.sides.setdefault(ast.dump(test), True) else orelse)
            case ast.BinOp(left=left, op=op, right=right):
                return _arithmetic(self.of(left, loop), op, self.of(right, loop))
            case ast.ListComp(elt=item, generators=[over]) | ast.GeneratorExp(elt=item, generators=[over]):
                if isinstance(over.target, ast.Name) and not over.ifs:
                    return [self.of(item, {**loop, over.target.id: value}) for value in self.of(over.iter, loop)]
            case ast.Call(func=ast.Name(id="int"), args=[inner]):
                return int(self.of(inner, loop))
            case ast.Call(func=ast.Name(id="hex"), args=[inner]):
                return hex(self.of(inner, loop))
            case ast.Call(func=ast.Name(id="range"), args=limits):
                return list(range(*(self.of(limit, loop) for limit in limits))[: MAX_LENGTH + 1])
            case ast.Call(func=ast.Attribute(value=separator, attr="join"), args=[items]):
                glue, words = self.of(separator, loop), self.of(items, loop)
                return str.join(glue, words) if sum(len(glue) + len(word) for word in words) <= MAX_LENGTH else None
            case ast.Call(func=ast.Attribute(attr="dedent") | ast.Name(id="dedent"), args=[text]):
                return self.of(text, loop)
            case ast.Call(func=ast.Attribute(value=text, attr="strip"), args=[]):
                return str.strip(self.of(text, loop))
        return None

    def _joined(self, parts: Sequence[ast.expr], loop: Mapping[str, Any]) -> str:
        text = ""
        for part in parts:
            try:
                text += self.of(part, loop)
            except Unreadable:
                if not text.rstrip().endswith(("+", "::")):  # an address's offset, or the N of `cta_group::N`
                    raise
                text += SOME_NUMBER
            if len(text) > MAX_LENGTH:
                break
        return text

    def _formatted(self, node: ast.expr, loop: Mapping[str, Any]) -> str | None:
        try:
            return None if isinstance(value := self.of(node, loop), list) else str(value)
        except Unreadable:
            match node:
                case ast.Call(func=ast.Name(id="int" | "hex")):
                    return SOME_NUMBER
            raise


def _arithmetic(left: Any, op: ast.operator, right: Any) -> Any:
    match op:
        case ast.Add():
            return left + right
        case ast.Sub():
            return left - right
        case ast.FloorDiv():
            return left // right
        case ast.Mult():
            sizes = [abs(side) if isinstance(side, int) else len(side) for side in (left, right)]
            return left * right if sizes[0] * sizes[1] <= MAX_LENGTH else None
    return None
