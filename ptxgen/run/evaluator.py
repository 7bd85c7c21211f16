"""Interprets a spec's `reference` or `inputs`.

Specs arrive in pull requests, so a program can reach nothing but its `Scope` and the functions of `functions.py`. It
has no unbounded loop, and its numbers, lists and steps have limits.

A value is a number, a word (a modifier's value), a flat list of those, or memory. Each node of the tree is turned into
a closure once, since a program is run for thousands of inputs.
"""

from __future__ import annotations

import ast
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from ptxgen.core.references import Program
from ptxgen.errors import InputError, Invalid
from ptxgen.run import functions, samples
from ptxgen.run.functions import MAX_ELEMENTS, Function, as_list
from ptxgen.run.values import Codec, Memory, codec

MAX_STEPS = 20_000  # in one run of a program: the elements of its lists, and the operations in its loops


class Undefined(Exception):
    """An `assume` failed: the spec promises nothing for these inputs."""


@dataclass
class Scope:
    values: dict[str, Any]  # operands, modifiers and the program's own variables
    registers: Mapping[str, tuple[Codec, bytes]] = field(default_factory=dict)  # the bytes of each register operand
    rng: Random = field(default_factory=lambda: Random(0))
    steps: int = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Invalid(f"the program takes more than the limit of {MAX_STEPS:,} steps")


Evaluate = Callable[[Scope], Any]


def run(program: Program, scope: Scope) -> None:
    """Leaves what the program assigns in `scope.values`."""
    _compiled(program)(scope)


@functools.cache
def _compiled(program: Program) -> Evaluate:
    return _block(program, program.tree.body)


def _block(program: Program, statements: Sequence[ast.stmt]) -> Evaluate:
    steps = [(_statement(program, statement), program.at(statement)) for statement in statements]

    def run_block(scope: Scope) -> None:
        for step, where in steps:
            try:
                step(scope)
            except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError) as error:
                raise InputError.of(str(error), where) from None

    return run_block


def _statement(program: Program, node: ast.stmt) -> Evaluate:
    if isinstance(node, ast.If):
        test, then, otherwise = _expression(node.test), _block(program, node.body), _block(program, node.orelse)
        return lambda scope: (then if _decision(test(scope)) else otherwise)(scope)
    assert isinstance(node, ast.Assign | ast.Expr)
    compute, targets = _expression(node.value), [_target(target) for target in getattr(node, "targets", ())]

    def assign(scope: Scope) -> None:
        value = compute(scope)
        for store in targets:
            store(scope, value)

    match node:
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
            # In `a, b = x, y`, each of x and y may itself be a list.
            parts = list(map(_expression, values))
            return lambda scope: targets[0](scope, tuple([part(scope) for part in parts]))
    return assign


def _decision(value: Any) -> bool:
    if isinstance(value, tuple):
        raise Invalid("an 'if' statement needs one truth value; for each element, write 'x if test else y'")
    return bool(value)


def _target(node: ast.expr) -> Callable[[Scope, Any], None]:
    if isinstance(node, ast.Name):
        return lambda scope, value: scope.values.__setitem__(node.id, value)
    if isinstance(node, ast.Subscript):
        owner, index = _expression(node.value), _expression(node.slice)

        def write(scope: Scope, value: Any) -> None:
            if not isinstance(memory := owner(scope), Memory):
                raise Invalid("only memory can be assigned by index; assign a whole list, as in 'd = [x, y]'")
            memory.write(index(scope), value)

        return write
    assert isinstance(node, ast.Tuple | ast.List)
    stores = list(map(_target, node.elts))

    def unpack(scope: Scope, value: Any) -> None:
        if len(parts := as_list(value)) != len(stores):
            raise Invalid(f"{len(parts)} values cannot be assigned to {len(stores)} names")
        for store, part in zip(stores, parts, strict=True):
            store(scope, part)

    return unpack


def _on_elements(scope: Scope, function: Function, *arguments: Any) -> Any:
    """Calls the function for each element of the lists among the arguments; a lone value goes with all of them."""
    lengths = {len(argument) for argument in arguments if type(argument) is tuple}
    if not lengths:
        return function(*arguments)
    if len(lengths) > 1:
        raise Invalid(f"lists of {min(lengths)} and {max(lengths)} elements do not go together")
    scope.spend(lengths.pop())
    columns = [argument if type(argument) is tuple else itertools.repeat(argument) for argument in arguments]
    return tuple(map(function, *columns))


def _applied(function: Function, nodes: Sequence[ast.expr]) -> Evaluate:
    parts = list(map(_expression, nodes))
    if len(parts) != 2:
        return lambda scope: _on_elements(scope, function, *[part(scope) for part in parts])
    left, right = parts

    def apply_to_two(scope: Scope) -> Any:
        a, b = left(scope), right(scope)
        return _on_elements(scope, function, a, b) if type(a) is tuple or type(b) is tuple else function(a, b)

    return apply_to_two


def _flat(scope: Scope, values: Iterable[Any]) -> tuple[Any, ...]:
    flat = tuple(element for value in values for element in as_list(value))
    if len(flat) > MAX_ELEMENTS:
        raise Invalid(f"a list may have {MAX_ELEMENTS:,} elements")
    scope.spend(len(flat))
    return flat


def _expression(node: ast.expr) -> Evaluate:
    match node:
        case ast.Constant(value):
            return lambda scope: value
        case ast.Name() | ast.Attribute():
            return _variable(ast.unparse(node))
        case ast.BinOp(left, operator, right):
            return _applied(functions.OPERATORS[type(operator)], [left, right])
        case ast.UnaryOp(operator, operand):
            return _applied(functions.OPERATORS[type(operator)], [operand])
        case ast.BoolOp(operator, terms):
            return functools.reduce(functools.partial(_joined, isinstance(operator, ast.And)), map(_expression, terms))
        case ast.Compare(left, operators, others):
            tests = map(_comparison, [left, *others], operators, others)
            return functools.reduce(functools.partial(_joined, True), tests)
        case ast.IfExp(test, then, otherwise):
            return _choice(_expression(test), _expression(then), _expression(otherwise))
        case ast.Tuple(elements) | ast.List(elements):
            parts = list(map(_expression, elements))
            return lambda scope: _flat(scope, [part(scope) for part in parts])
        case ast.ListComp(element, loops):
            cost = sum(isinstance(part, ast.expr) for part in ast.walk(node))
            return functools.reduce(functools.partial(_looped, cost), reversed(loops), _expression(element))
        case ast.Subscript(ast.Dict(keys, entries), key):
            table = {
                getattr(name, "value", None): _expression(entry) for name, entry in zip(keys, entries, strict=True)
            }
            return _table(table, _expression(key))
        case ast.Subscript(owner, index):
            return _indexed(_expression(owner), _expression(index))
        case ast.Slice(first, end, step):
            ends = [_expression(part or ast.Constant(None)) for part in (first, end, step)]
            return lambda scope: slice(*[part(scope) for part in ends])
        case ast.Call(ast.Name(name), arguments):
            return _call(name, arguments)
    return functools.partial(_refuse, "a table must be looked up at once, as in {...}[mode]")


def _refuse(message: str, scope: Scope) -> None:
    raise Invalid(message)


def _variable(name: str) -> Evaluate:
    constant = {"inf": math.inf, "nan": math.nan}.get(name)

    def read(scope: Scope) -> Any:
        if (value := scope.values.get(name, constant)) is None:
            raise Invalid(f"{name} has no value here")
        return value

    return read


def _comparison(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Evaluate:
    if not isinstance(operator, ast.In | ast.NotIn):
        return _applied(functions.OPERATORS[type(operator)], [left, right])
    sought, among, wanted = _expression(left), _expression(right), isinstance(operator, ast.In)

    def is_among(scope: Scope) -> Any:
        options = as_list(among(scope))
        return _on_elements(scope, lambda value: (value in options) == wanted, sought(scope))

    return is_among


def _joined(both: bool, left: Evaluate, right: Evaluate) -> Evaluate:
    """`and` if `both`, and otherwise `or`."""

    def join(scope: Scope) -> Any:
        if type(first := left(scope)) is tuple:
            return _on_elements(scope, lambda a, b: b if bool(a) == both else a, first, right(scope))
        return right(scope) if bool(first) == both else first

    return join


def _choice(test: Evaluate, then: Evaluate, otherwise: Evaluate) -> Evaluate:
    def choose(scope: Scope) -> Any:
        if type(truth := test(scope)) is tuple:
            return _on_elements(scope, lambda holds, a, b: a if holds else b, truth, then(scope), otherwise(scope))
        return then(scope) if truth else otherwise(scope)

    return choose


def _looped(cost: int, body: Evaluate, loop: ast.comprehension) -> Evaluate:
    name, source, filters = ast.unparse(loop.target), _expression(loop.iter), list(map(_expression, loop.ifs))

    def collect(scope: Scope) -> tuple[Any, ...]:
        outer, results = scope.values.get(name), []
        for value in as_list(source(scope)):
            scope.values[name] = value
            scope.spend(cost)
            if all(_decision(keeps(scope)) for keeps in filters):
                results.append(body(scope))
        scope.values[name] = outer
        return _flat(scope, results)

    return collect


def _table(entries: Mapping[Any, Evaluate], key: Evaluate) -> Evaluate:
    def look_up(scope: Scope) -> Any:
        if (chosen := key(scope)) not in entries:
            raise Invalid(f"the table has no entry for {chosen!r}")
        return entries[chosen](scope)

    return look_up


def _indexed(owner: Evaluate, index: Evaluate) -> Evaluate:
    def read(scope: Scope) -> Any:
        if isinstance(found := owner(scope), Memory):
            return found.read(index(scope))
        return _on_elements(scope, as_list(found).__getitem__, index(scope))

    return read


def _call(name: str, arguments: Sequence[ast.expr]) -> Evaluate:
    if name in functions.ON_ELEMENTS:
        return _applied(functions.ON_ELEMENTS[name], arguments)
    if name in ("count", "bits", "raw"):
        return functools.partial(_about_operand, name, ast.unparse(arguments[0]), _expression(arguments[0]))
    parts = list(map(_expression, arguments))

    def call(scope: Scope) -> Any:
        values = [part(scope) for part in parts]
        if name == "draw":
            return scope.rng.randint(*values)
        if name == "image":
            return samples.image(scope.rng, *values)
        if name == "assume":
            return _assume(*values)
        result = functions.ON_LISTS[name](*values)
        scope.spend(max(len(as_list(value)) for value in (result, *values)))
        return result

    return call


def _assume(truth: Any) -> None:
    if not all(as_list(truth)):
        raise Undefined


def _about_operand(function: str, name: str, argument: Evaluate, scope: Scope) -> Any:
    """`count(a)`, `bits(a)` and `raw(a)` look at how an operand is held. The first two also take a list or a type."""
    if name not in scope.registers:
        if function == "raw":
            raise Invalid(f"raw() takes the name of an operand in registers, and {name} is none")
        return len(as_list(argument(scope))) if function == "count" else codec(argument(scope)).width
    held, data = scope.registers[name]
    if function == "raw":
        return lanes[0] if len(lanes := tuple(held.split(data))) == 1 else lanes
    return len(data) // held.size if function == "count" else held.width
