"""Gives the code around a CuTe DSL call what `llvm.inline_asm` gave it: MLIR values, or a struct of them."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence

from ptxgen.migrate.model import Left
from ptxgen.migrate.python_call import Result, WrapperCall
from ptxgen.migrate.python_module import CallText, Module
from ptxgen.source.model import Edit
from ptxgen.source.python_types import Scalar, Types


class CuteResults:
    """For one call. `edits` collects those outside it: imports, and the places where its struct is taken apart."""

    def __init__(self, module: Module, types: Types, node: ast.Call) -> None:
        self._module, self._types, self._node = module, types, node
        self.edits: list[Edit] = []

    def text(self, call: WrapperCall, package: str, declared: ast.expr | None, passed: Mapping[str, str]) -> CallText:
        """`declared` is the type of the asm's result, and `passed` are its keywords that the wrapper has too."""
        if declared is None or (isinstance(declared, ast.Constant) and declared.value is None):
            members: list[Scalar | None] | None = []
        else:
            members = self._types.mlir_struct(declared)
        listed = [self._types.mlir_type(declared)] if declared and members is None else members or []
        types = [type_ for type_ in listed if type_]
        if not len(listed) == len(types) == len(call.results):
            raise Left("its results are not written out as one scalar type for each output")
        results = [(call.results[f"%{number}"], type_) for number, type_ in enumerate(types)]
        text = call.text(package, {**self._dtype(call, results), **passed})
        if members is None:
            return self._as_before(self._node, text, *results[0])
        if results:
            self._take_apart(results)
        elif not isinstance(self._module.model.parents[self._node], ast.Expr):
            raise Left("its value is used, though it has no output")
        return text

    def _class(self, type_: Scalar) -> str:
        name, edits = self._module.member("cutlass", type_.cute_class, self._node)
        self.edits += edits
        return name

    def _dtype(self, call: WrapperCall, results: Sequence[tuple[Result, Scalar]]) -> dict[str, str]:
        """The keyword that asks for the first output's type, if the wrapper might return another."""
        asked = {result.operand for result, type_ in results if call.needs_dtype(result.operand, type_)}
        types = {type_ for result, type_ in results if result.operand in asked}
        if asked - set(call.call.outputs[:1]) or len(types) > 1:
            raise Left("the wrapper returns its outputs in other types")
        return {"dtype": self._class(types.pop())} if types else {}

    def _as_before(self, node: ast.expr, text: CallText, result: Result, type_: Scalar) -> CallText:
        """An integer from inline asm compares, shifts and divides as a signed one, whatever the instruction was."""
        text = text.inside("", result.subscripts)
        readers = self._module.model.readers(node)
        if all(self._takes_any_sign(use, type_) for use in ([node] if readers is None else readers)):
            return text
        if type_.name == "pred":
            raise Left("its predicate is used as an MLIR value; put it in `Boolean(...)`")
        is_signed = result.operand.role == "out" and result.operand.type and result.operand.type.kind == "signed"
        if type_.is_float or (is_signed and not result.operand.space):
            return text.inside("", ".ir_value()")
        return text.inside(f"{self._class(type_)}(", ").ir_value()")

    def _takes_any_sign(self, use: ast.expr, type_: Scalar) -> bool:
        """Whether the value is dropped, or goes straight into a class of its own type, as in `Uint32(value)`."""
        match self._module.model.parents[use]:
            case ast.Call(func=called, args=[only]) if only is use:
                return self._types.cute_class(called) == type_
            case outer:
                return isinstance(outer, ast.Expr)

    def _take_apart(self, results: Sequence[tuple[Result, Scalar]]) -> None:
        """The wrapper returns a tuple where the asm returned a struct, so `llvm.extractvalue` becomes a subscript."""
        if (uses := self._module.model.readers(self._node)) is None:
            raise Left("its outputs do not go to a variable of their own")
        for use in uses:
            match extraction := self._module.model.parents[use]:
                case ast.Call(func=called, args=[declared, _, ast.List(elts=[index])], keywords=keywords) if (
                    self._types.name_in("cutlass", called) == "extractvalue"
                    and all(map(self._types.is_plain, keywords))
                    and self._module.model.scopes(use)[0] is self._module.model.scopes(self._node)[0]
                ):
                    result, type_ = self._picked(results, index)
                case _:
                    raise Left(f"`{use.id}` is used otherwise than by `llvm.extractvalue` in the same function")
            if self._types.mlir_type(declared) != type_:
                raise Left(f"the type that is extracted from `{use.id}` is not written out")
            picked = CallText(use.id + result.subscripts)
            text = self._as_before(extraction, picked, Result(result.operand, ""), type_)
            self.edits.append(self._module.replaced(extraction, text))

    def _picked(self, results: Sequence[tuple[Result, Scalar]], index: ast.expr) -> tuple[Result, Scalar]:
        position = self._types.integer(index)
        if position is not None and 0 <= position < len(results):
            return results[position]
        (first, type_), numbers = results[0], range(len(results))
        if not self._types.is_plain(index) or results != [(Result(first.operand, f"[{n}]"), type_) for n in numbers]:
            raise Left("its outputs are picked by a computed index")
        return Result(first.operand, f"[{self._module.text(index)}]"), type_
