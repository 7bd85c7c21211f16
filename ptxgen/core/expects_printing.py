"""A test in words, and in C++."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import NamedTuple

from .errors import listing
from .expects_syntax import LANE, OPERATORS, PLACES, RELATIONS, comparisons, has_minus, names_of


def sentence_of(node: ast.expr, addresses: set[str]) -> str:
    said = ast.unparse
    match node:
        case ast.Name("whole_warp"):
            return "all 32 lanes of the warp must make the call"
        case ast.Name(flag):
            return f"{flag} must be true"
        case ast.BinOp(ast.BinOp(mask, ast.RShift(), ast.Name("laneid")), ast.BitAnd(), ast.Constant(1)):
            return f"{said(mask)} must include the caller's lane"
        case ast.Call(ast.Name(place), [address]):
            return f"{said(address)} must point into {PLACES[place]}"
        case ast.UnaryOp(ast.Not(), ast.Call(ast.Name(place), [address])):
            return f"{said(address)} must not point into {PLACES[place]}"
        case ast.Compare(ast.BinOp(part, ast.Mod(), step), [ast.Eq()], [ast.Constant(0)]):
            if said(part) in addresses:
                return f"{said(part)} must be aligned to {said(step)} bytes"
            return f"{said(part)} must be a multiple of {said(step)}"
        case ast.Compare(part, [ast.In()], [ast.Tuple(options)]):
            return f"{said(part)} must be {listing(map(said, options))}"
        case ast.Compare(low, [ast.LtE(), ast.LtE()], [part, high]):
            return f"{said(part)} must be from {said(low)} to {said(high)}"
        case ast.Compare(low, [ast.Lt(), ast.LtE()], [part, high]):
            return f"{said(part)} must be above {said(low)} and at most {said(high)}"
        case ast.Compare(part, [op], [bound]):
            return f"{said(part)} must be {RELATIONS[type(op)][1]}{said(bound)}"
        case ast.BoolOp(ast.Or(), parts):
            return ", or else ".join(sentence_of(part, addresses) for part in parts)
    return f"{said(node)} must hold"


class Printer(NamedTuple):
    """Writes a test in C++."""

    expressions: Mapping[str, str]
    unsigned: set[str]

    def print(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return self.expressions[name]
            case ast.Constant(int(number)):
                return f"{number:d}ull" if number >= 2**63 else f"{number:d}"
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.LShift() as op, right):  # could overflow
                return f"(0ll + {self.part(left)}) {OPERATORS[type(op)][0]} {self.part(right)}"
            case ast.BinOp(left, ast.RShift(), right) if ast.unparse(right) != LANE:  # could be past its width
                return f"(0ll + {self.part(left)}) >> {self.part(right)}"
            case ast.BinOp(left, ast.Mod() | ast.FloorDiv() as op, right) if self.may_be_negative(left):
                a, b = f"(0ll + {self.part(left)})", self.part(right)
                remainder = f"({a} % {b} + {b}) % {b}"  # C++ rounds towards zero, and a test rounds down
                return remainder if isinstance(op, ast.Mod) else f"({a} - {remainder}) / {b}"
            case ast.BinOp(left, op, right):
                return f"{self.part(left)} {OPERATORS[type(op)][0]} {self.part(right)}"
            case ast.UnaryOp(op, part):
                return f"!{self.part(part)}" if isinstance(op, ast.Not) else f"0ll - {self.part(part)}"
            case ast.BoolOp(op, parts):
                return (" || " if isinstance(op, ast.Or) else " && ").join(map(self.part, parts))
            case ast.Compare():
                tests = filter(None, (self.comparison(*found) for found in comparisons(node)))
                return (" || " if isinstance(node.ops[0], ast.In) else " && ").join(tests) or "true"
            case ast.Call(ast.Name(place), [address]):
                return f"{place}({self.print(address)})"
        return ast.unparse(node)

    def may_be_negative(self, node: ast.expr) -> bool:
        return has_minus(node) or not self.unsigned.issuperset(names_of(node))

    def part(self, node: ast.expr) -> str:
        return self.print(node) if isinstance(node, ast.Name | ast.Constant | ast.Call) else f"({self.print(node)})"

    def comparison(self, a: ast.expr, op: ast.cmpop, b: ast.expr) -> str:
        """Empty for `0 <= x` where `x` is unsigned, which compilers warn of."""
        if isinstance(op, ast.LtE) and ast.unparse(a) == "0" and ast.unparse(b) in self.unsigned:
            return ""
        is_remainder = isinstance(a, ast.BinOp) and isinstance(a.op, ast.Mod)
        return f"{self.print(a) if is_remainder else self.part(a)} {RELATIONS[type(op)][0]} {self.part(b)}"
