"""Reads the list of operands of an asm call in Python."""

from __future__ import annotations

import ast
from dataclasses import replace

from ptxgen.match import constraints
from ptxgen.migrate.model import Left
from ptxgen.migrate.python_call import Input
from ptxgen.migrate.python_module import Module
from ptxgen.source.model import Asm, Edit
from ptxgen.source.python_types import ADDRESS, Scalar, Types

_NEEDS_NO_PARENTHESES = (ast.Name, ast.Attribute, ast.Call, ast.Constant)  # before an operator


class Operands:
    """`inputs` has each operand by its register. A number that is written out is a constant in `bindings` instead."""

    def __init__(self, module: Module, types: Types, asm: Asm, call: ast.Call, listed: ast.expr | None) -> None:
        self._call = call
        self.edits: list[Edit] = []  # the imports that they need
        self._module, self._types, self._is_cute = module, types, asm.dialect == "cute"
        if not isinstance(listed, ast.List | ast.Tuple) or any(isinstance(node, ast.Starred) for node in listed.elts):
            raise Left("its operands are not written out as a list")
        bindings = list(asm.bindings)
        first = len(bindings) - len(listed.elts)
        if [binding.is_output for binding in bindings] != [True] * first + [False] * len(listed.elts):
            raise Left("its operands and its constraints differ in number")
        self.inputs: dict[str, Input] = {}
        for number, node in enumerate(listed.elts, first):
            letter = bindings[number].letter
            held = constraints.TYPES[bindings[int(letter)].letter if letter.isdecimal() else letter]
            if not letter.isdecimal() and (written := self._written_out(node, held)):
                bindings[number] = replace(bindings[number], constraint="n", expression=written)
            elif held == constraints.CONSTANT:
                self.inputs[f"%{number}"] = self._constant(node)
            else:
                self.inputs[f"%{number}"] = self._register(node, held)
        self.bindings = tuple(bindings)

    def _written_out(self, node: ast.expr, held: str) -> str:
        """The number as it reaches ptxas, or empty. LLVM prints a constant as signed: `Uint32(0xFFFFFFF0)` is -16."""
        if not self._is_cute:
            number, bits = self._types.integer(node), 32
            if number is None or not -(2**31) <= number < 2**32 or held not in ("b32", constraints.CONSTANT):
                return ""
        elif held == constraints.CONSTANT and (found := self._converted(node)):
            node, bits = found[0], found[1].bits
            number = self._types.integer(node)
        else:
            return ""
        if number is None:
            return ""
        printed = (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)
        text = self._module.text(node)
        if text.lower().startswith("0x") and "_" not in text and (printed == number or held == "b32"):
            return text
        return str(printed)

    def _converted(self, node: ast.expr) -> tuple[ast.expr, Scalar] | None:
        """For `Int32(n).ir_value()` and the other integers: `n`, and the type."""
        match self._without_ir_value(node):
            case ast.Call(func=called, args=[inner], keywords=[]) if type_ := self._types.cute_class(called):
                return (inner, type_) if type_.name.startswith("i") else None
        return None

    def _without_ir_value(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Call(func=ast.Attribute(attr="ir_value", value=value), args=[], keywords=keywords):
                return value if all(map(self._types.is_plain, keywords)) else node
        return node

    def _constant(self, node: ast.expr) -> Input:
        """Where the instruction takes a register, the wrapper gets the typed value, and so the same bits."""
        found = self._converted(node) if self._is_cute else None
        if not found or found[1].bits < 32 or not self._types.is_python_int(found[0]):
            raise Left(f"the constant {self._module.text(node)} is not known to be a Python int")
        typed = self._module.text(self._without_ir_value(node))
        return Input(typed, found[1], as_immediate=self._module.text(found[0]))

    def _register(self, node: ast.expr, held: str) -> Input:
        is_plain = self._types.is_plain(node)
        match node:
            case ast.Attribute(attr="llvm_ptr", value=ast.Name() | ast.Attribute() as pointer) if self._is_cute:
                return self._address(Input(f"{self._module.text(pointer)}.toint()", ADDRESS, is_plain), held)
        node = self._without_ir_value(node)
        text = self._module.text(node)
        if not (type_ := self._types.of(node)):
            raise Left(f"the type of {text} is not known; state it, as in {self._example(held)}")
        value = Input(text, type_, is_plain, is_atom=isinstance(node, _NEEDS_NO_PARENTHESES))
        if type_ == ADDRESS:
            return self._address(value, held)
        if type_.bits != (1 if held == "pred" else int(held[1:])):
            raise Left(f"{text} is not as wide as its constraint")
        return value

    def _address(self, value: Input, held: str) -> Input:
        """`toint()` gives 32 or 64 bits, by the pointer's space. Of 64, a register for `r` gets the lower half."""
        if held == "b64":
            return replace(value, type=Scalar("i64"))
        if held != "b32":
            raise Left(f"{value.text} is not as wide as its constraint")
        name, edits = self._module.member("cutlass", "Int32", self._call)
        self.edits += edits
        return Input(f"{name}({value.text})", Scalar("i32"), value.is_plain)

    def _example(self, held: str) -> str:
        if self._is_cute:
            return "`Float32(x).ir_value()`" if held.startswith("f") else "`Int32(x).ir_value()`"
        return "`x.to(tl.float32)`" if held.startswith("f") else "`x.to(tl.int32, bitcast=True)`"
