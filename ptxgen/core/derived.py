"""Values derived from modifiers: text with <slots>, and whole-number arithmetic."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from .conditions import number_in
from .errors import Invalid, unknown
from .tables import Type

Lookup = Callable[[str], str]

HOLE = re.compile(r"<([A-Za-z0-9_:.]+)>")
_MAX_LENGTH = 200
_OPERATORS: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}


class Pattern(NamedTuple):
    """Text in which each `<name>` stands for that modifier's value."""

    text: str

    @property
    def names(self) -> list[str]:
        return HOLE.findall(self.text)

    def evaluate(self, lookup: Lookup, types: Mapping[str, Type] | None = None) -> str:
        text = HOLE.sub(lambda match: lookup(match[1]), self.text)
        if len(text) > _MAX_LENGTH:
            raise Invalid(f"{self.text!r} grows past the limit of {_MAX_LENGTH} characters")
        return "" if text == "none" else text


class Arithmetic:
    """Such as `shape.m * shape.k * bits(atype) / 1024`. A modifier stands for the number in it."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        try:
            if len(text) > _MAX_LENGTH:
                raise SyntaxError
            self.tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError):
            raise Invalid(f"cannot read the arithmetic {self.text!r}") from None
        called = [node.func for node in ast.walk(self.tree) if isinstance(node, ast.Call)]
        self.names = [node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name) and node not in called]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arithmetic) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def evaluate(self, lookup: Lookup, types: Mapping[str, Type]) -> str:
        return str(self._value(self.tree, lookup, types))

    def _value(self, node: ast.expr, lookup: Lookup, types: Mapping[str, Type]) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                if (found := number_in(lookup(name))) is None:
                    raise Invalid(f"{self.text!r} needs a number, and {name} is {lookup(name) or 'absent'}")
                return found
            case ast.Attribute(ast.Name(name), letter):
                if not (part := re.search(rf"{letter}([0-9]+)", lookup(name))):
                    raise Invalid(f"{name} is {lookup(name) or 'absent'}, which has no {letter!r} part")
                return int(part[1])
            case ast.Call(ast.Name("bits"), [ast.Name(name)], []):
                if lookup(name) not in types:
                    raise Invalid(unknown("type", lookup(name), types))
                return types[lookup(name)].bits
            case ast.Call(ast.Name("min" | "max" as function), [_, *_] as arguments, []):
                return (min if function == "min" else max)(
                    self._value(argument, lookup, types) for argument in arguments
                )
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                a, b = self._value(left, lookup, types), self._value(right, lookup, types)
                if isinstance(op, ast.Div) and (b == 0 or a % b):
                    raise Invalid(f"{self.text!r} divides {a} by {b}, which gives no whole number")
                return _OPERATORS[type(op)](a, b)
        raise Invalid(f"{self.text!r} may use only + - * /, min, max, bits(type) and parts such as shape.m")


def parse(text: str) -> Pattern | Arithmetic:
    """The value of a `let`: arithmetic after `=`, text otherwise."""
    if text.startswith("="):
        return Arithmetic(text[1:])
    if not re.fullmatch(r"[A-Za-z0-9_:.|! -]*", HOLE.sub("", text)):
        raise Invalid(f"{text!r} is neither PTX text nor arithmetic, which starts with '='")
    return Pattern(text)
