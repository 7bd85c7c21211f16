"""The value of a test, from what is known of its operands. It is None where too little is known."""

from __future__ import annotations

import ast
from array import array
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .comparisons import COMPARISONS
from .expects_syntax import OPERATORS, comparisons
from .operands import Operand


class LowBits(NamedTuple):
    """A number of which only the lowest `width` bits are known. 64 bytes into a line of 128 is `LowBits(64, 7)`."""

    value: int
    width: int


Value = int | float | LowBits
# By the name of an operand or of one of the `SURROUNDINGS`, or by a call such as `in_shared(addr)`.
Known = Mapping[str, Value]


def is_unsigned(operand: Operand) -> bool:
    return bool(operand.space or (operand.type and operand.type.kind not in ("signed", "float")))


def is_signed(operand: Operand) -> bool:
    """Whether it is an integer that may be negative."""
    if operand.role == "imm":
        return any(span[0] < 0 for span in operand.allowed)
    return bool(not operand.space and operand.type and operand.type.kind == "signed")


def held_in(value: Value, operand: Operand) -> Value:
    """-1 is 4294967295 in a u32."""
    if isinstance(value, LowBits) and value.width >= operand.bits:
        value = value.value
    if operand.register == "f32" and not isinstance(value, LowBits):
        return as_f32(value)
    if not isinstance(value, int) or operand.role == "imm" or operand.register.startswith("f"):
        return value
    lowest = 0 if is_unsigned(operand) else -(1 << operand.bits - 1)
    return (value - lowest) % (1 << operand.bits) + lowest


def value_of(node: ast.expr, known: Known) -> Value | None:
    match node:
        case ast.Constant(int(number) | float(number)):
            return number
        case ast.BinOp(left, op, right):
            return _computed(op, value_of(left, known), value_of(right, known))
        case ast.UnaryOp(ast.USub(), part):
            return _computed(ast.Sub(), 0, value_of(part, known))
        case ast.UnaryOp(_, part):
            return _compared(ast.Eq(), value_of(part, known), 0)
        case ast.BoolOp(op, parts):
            return _joined(isinstance(op, ast.Or), (truth(value_of(part, known)) for part in parts))
        case ast.Compare():
            verdicts = (_compared(op, value_of(a, known), value_of(b, known)) for a, op, b in comparisons(node))
            return _joined(isinstance(node.ops[0], ast.In), verdicts)
    return known.get(ast.unparse(node))


def _computed(op: ast.operator, a: Value | None, b: Value | None) -> Value | None:
    if isinstance(op, ast.RShift | ast.BitAnd) and a == 0:
        return 0  # whatever the other is: an empty mask holds no lane
    if isinstance(op, ast.Mod) and b == 1:
        return 0
    if a is None or b is None or isinstance(b, LowBits):
        return None
    if isinstance(a, LowBits):
        if not (isinstance(op, ast.Mod) and isinstance(b, int) and b > 0 and b.bit_count() == 1):
            return None
        return a.value % b if b <= 1 << a.width else a
    if isinstance(op, ast.Pow | ast.LShift) and b > 64:
        return None
    try:
        result: Value = OPERATORS[type(op)][1](a, b)
    except (ArithmeticError, TypeError, ValueError):  # such as a division by zero, or a shift of a float
        return None
    return result


def _compared(op: ast.cmpop, a: Value | None, b: Value | None) -> bool | None:
    if a is None or b is None or isinstance(b, LowBits):
        return None
    if not isinstance(a, LowBits):
        return COMPARISONS[type(op)](a, b)
    if isinstance(op, ast.Eq | ast.NotEq) and (a.value - b) % (1 << a.width):
        return isinstance(op, ast.NotEq)
    return None


def truth(value: Value | None) -> bool | None:
    return _compared(ast.NotEq(), value, 0)


def _joined(decisive: bool, verdicts: Iterable[bool | None]) -> bool | None:
    """`or` if one true verdict decides, and `and` if one false verdict does."""
    found = set(verdicts)
    if decisive in found:
        return decisive
    return None if None in found else not decisive


def as_f32(number: float) -> float:
    return array("f", [number])[0]
