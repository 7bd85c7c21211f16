"""Makes a test of a spec into that of one form."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from copy import deepcopy

from . import conditions
from .derived import Lookup
from .errors import Invalid
from .expects_syntax import LANE, PLACES, SURROUNDINGS, TARGET, has_minus, names_of, parsed
from .expects_values import as_f32, is_signed, is_unsigned, value_of
from .operands import Operand
from .tables import Type


def settled(test: str, operands: Mapping[str, Operand], lookup: Lookup, types: Mapping[str, Type]) -> ast.expr:
    """The test for one form. It is refused unless it has the same verdicts in C++ as in exact arithmetic."""
    found: ast.expr = _Settler(operands, lookup, types).visit(deepcopy(parsed(test)))
    if not set(names := names_of(found)) - {TARGET}:
        raise Invalid(f"{test!r} depends on no operand; use 'rules' for modifiers, and 'requires' for targets")
    read = [operands[name] for name in names if name in operands]
    has_sign = has_minus(found) or any(map(is_signed, read))
    if has_sign and (wide := [one.name for one in read if is_unsigned(one) and one.bits == 64]):
        raise Invalid(f"{wide[0]} is unsigned and has 64 bits, so its test can have nothing that may be negative")
    if any(operand.register == "f32" for operand in read):
        for node in ast.walk(found):
            if isinstance(node, ast.Constant) and isinstance(node.value, float):
                node.value = as_f32(node.value)
    return found


class _Settler(ast.NodeTransformer):
    """Puts a number in the place of each part that is the same for all calls of a form."""

    def __init__(self, operands: Mapping[str, Operand], lookup: Lookup, types: Mapping[str, Type]) -> None:
        self.operands, self.lookup, self.types = operands, lookup, types

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if operand := self.operands.get(node.id):
            if operand.count:
                raise Invalid(f"{node.id} is a vector; write {node.id}[0] for one element, or {node.id}[i] for each")
            if operand.role not in ("in", "imm") or operand.length:
                raise Invalid(f"a test can read only inputs of at most 64 bits, and {node.id} is none")
            if not operand.space and operand.type and operand.type.kind == "opaque":
                raise Invalid(f"a test can read integers, f32 and f64, and {node.id} is of type {operand.type.name}")
        elif (whole := self.operands.get(node.id.partition("[")[0])) and not whole.count:
            raise Invalid(f"{whole.name} is no vector in some form, so it has no {node.id}")
        elif "[" in node.id:
            raise Invalid(f"a form has no {node.id}; say after 'if' which forms are meant")
        elif node.id not in SURROUNDINGS:
            raise Invalid(f"{node.id} is a modifier; write number({node.id}), or test it after 'if'")
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, name = ast.unparse(node.func), ast.unparse(node.args[0])
        if operand := self.operands.get(name):
            if function in PLACES and operand.space:
                return node
            number = {"bits": operand.bits, "count": operand.count or 1}.get(function)
        elif function == "bits" and self.lookup(name) in self.types:
            number = self.types[self.lookup(name)].bits
        else:
            number = conditions.number_in(self.lookup(name)) if function == "number" else None
        if number is None:
            raise Invalid(f"{function}({name}) has no value here")
        return ast.Constant(number)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.FloorDiv | ast.Mod) and not self._is_divisor(node.right):
            raise Invalid(f"in {ast.unparse(node)!r}, the divisor must be a positive number or immediate")
        if not isinstance(node.op, ast.Add | ast.Sub | ast.Mult) and any(map(self._is_float, ast.walk(node))):
            raise Invalid(f"in {ast.unparse(node)!r}, the operator needs integers")
        if isinstance(node.op, ast.LShift | ast.RShift) and not self._is_shift(node.right):
            raise Invalid(f"in {ast.unparse(node)!r}, the shift must be laneid, or a number or immediate from 0 to 63")
        if not names_of(node) and isinstance(number := value_of(node, {}), int) and abs(number) < 2**64:
            return ast.Constant(number)
        if isinstance(node.op, ast.Pow) or not names_of(node):
            raise Invalid(f"{ast.unparse(node)!r} is no number of 64 bits")
        return node

    def _is_float(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name) and (operand := self.operands.get(node.id)):
            return operand.register.startswith("f")
        return isinstance(node, ast.Constant) and isinstance(node.value, float)

    def _is_divisor(self, node: ast.expr) -> bool:
        return self._is_fixed_in(node, 1, 2**64)

    def _is_shift(self, node: ast.expr) -> bool:
        return ast.unparse(node) == LANE or self._is_fixed_in(node, 0, 63)

    def _is_fixed_in(self, node: ast.expr, low: int, high: int) -> bool:
        """Whether it is a number or an immediate, and always in that range."""
        if operand := self.operands.get(ast.unparse(node)):
            return operand.role == "imm" and all(low <= span[0] and span[-1] <= high for span in operand.allowed)
        return isinstance(number := value_of(node, {}), int) and low <= number <= high
