"""The value of an integer constant expression, as in an `#if`, an array's length or an operand of an asm statement."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from ptxgen.source import tree

_LITERAL = re.compile(r"(?P<minus>-?)(?P<digits>0x[0-9a-f]{1,16}|0b[01]{1,64}|[0-9]{1,22})(?P<suffix>u?(?:ll?)?|ll?u)")
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _divided(a: int, b: int) -> int:
    """C++ rounds toward zero."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divided,
    "%": lambda a, b: a - b * _divided(a, b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


@dataclass(frozen=True)
class Integer:
    value: int
    bits: int = 32
    is_signed: bool = True

    def cast(self, bits: int, is_signed: bool) -> Integer:
        low = self.value % 2**bits
        return Integer(low - 2**bits if is_signed and low >= 2 ** (bits - 1) else low, bits, is_signed)

    def with_value(self, value: int) -> Integer:
        return Integer(value).cast(self.bits, self.is_signed)


Leaf = Callable[[Node], Integer | None]


def evaluate(node: Node | None, leaf: Leaf, int_bits: int = 32) -> Integer | None:
    """None if the value is not known. `leaf` is asked for all but literals and operators, such as names and casts.

    In an `#if`, an `int` has 64 bits.
    """
    try:
        return _Evaluator(leaf, int_bits).of(node)
    except RecursionError:
        return None


def common(a: Integer, b: Integer, int_bits: int = 32) -> Integer:
    """A zero of the type in which an operator works on the two."""
    bits = max(a.bits, b.bits, int_bits)
    return Integer(0, bits, all(side.is_signed or side.bits < bits for side in (a, b)))


@dataclass(frozen=True)
class _Evaluator:
    leaf: Leaf
    int_bits: int

    def of(self, node: Node | None) -> Integer | None:
        if node is None:
            return None
        match (node := tree.without_brackets(node)).type:
            case "number_literal":
                return self._literal(tree.text(node).lower().replace("'", ""))
            case "true" | "false":
                return self._truth(node.type == "true")
            case "unary_expression":
                return self._unary(tree.operator(node), self.of(tree.field(node, "argument")))
            case "binary_expression":
                left, right = (self.of(tree.field(node, side)) for side in ("left", "right"))
                return self._binary(tree.operator(node), left, right)
            case "conditional_expression":
                test, a, b = (self.of(tree.field(node, name)) for name in ("condition", "consequence", "alternative"))
                if not (test and a and b):
                    return None
                return common(a, b, self.int_bits).with_value(a.value if test.value else b.value)
        return self.leaf(node)

    def _truth(self, holds: bool) -> Integer:
        return Integer(int(holds), self.int_bits)

    def _literal(self, text: str) -> Integer | None:
        if not (found := _LITERAL.fullmatch(text)) or re.fullmatch(r"0[0-9]*[89][0-9]*", digits := found["digits"]):
            return None
        value, suffix = int(digits, 8 if re.fullmatch(r"0[0-7]+", digits) else 0), found["suffix"]
        # It has the first of these types that holds it. Only `u` makes a decimal number unsigned.
        signs = (False,) if "u" in suffix else (True, False) if digits.startswith("0") else (True,)
        types = (Integer(value, bits, sign) for bits in (64 if "l" in suffix else self.int_bits, 64) for sign in signs)
        fitting = next((type_ for type_ in types if type_.with_value(value) == type_), None)
        return self._unary("-", fitting) if found["minus"] else fitting

    def _unary(self, sign: str, a: Integer | None) -> Integer | None:
        if not a:
            return None
        if sign in ("!", "not"):
            return self._truth(not a.value)
        return common(a, a, self.int_bits).with_value({"+": a.value, "-": -a.value}.get(sign, ~a.value))

    def _binary(self, sign: str, a: Integer | None, b: Integer | None) -> Integer | None:
        if sign in ("&&", "and", "||", "or"):  # one side can decide it, whatever the other is
            deciding = sign in ("||", "or")
            if any(side and bool(side.value) == deciding for side in (a, b)):
                return self._truth(deciding)
            return self._truth(not deciding) if a and b else None
        if not (a and b):
            return None
        if sign in ("<<", ">>"):
            type_ = common(a, a, self.int_bits)
            if not 0 <= b.value < type_.bits:
                return None
            return type_.with_value(a.value << b.value if sign == "<<" else a.value >> b.value)
        type_ = common(a, b, self.int_bits)
        left, right = type_.with_value(a.value).value, type_.with_value(b.value).value
        if sign in _COMPARISONS:
            return self._truth(_COMPARISONS[sign](left, right))
        if sign not in _ARITHMETIC or (sign in "/%" and not right):
            return None
        return type_.with_value(_ARITHMETIC[sign](left, right))
