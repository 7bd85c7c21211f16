"""The types of CuTe DSL's values, where the code around an asm call names them.

A wrapper checks the types of its arguments, and `llvm.inline_asm` does not. So a call with a wrong one must stay.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

_MAX_DEPTH = 8  # of names that stand for each other
_TYPE_FIRST = ("bitcast", "extractvalue", "ptrtoint", "trunc", "zext", "sext", "inline_asm")  # functions of `llvm`
_PLAIN_METHODS = ("ir_value", "toint", "to", "bitcast")


@dataclass(frozen=True)
class Scalar:
    name: str  # of CuTe DSL's class, such as `Float32`
    is_raw: bool = False  # an MLIR value, as `ir_value()` gives it, which has no operators
    is_assumed: bool = False  # from its constraint alone

    @property
    def bits(self) -> int:
        """0 for an address, whose width depends on its space."""
        return 1 if self.name == "Boolean" else int(re.sub(r"\D", "", self.name) or 0)

    @property
    def is_float(self) -> bool:
        return "Float" in self.name

    @property
    def format(self) -> str:
        """The one of PTX's formats, such as `bf16`, that a float of this type passes for."""
        return {"Float16": "f16", "BFloat16": "bf16", "Float32": "tf32"}.get(self.name, "")


ADDRESS = Scalar("Int")


def last_name(node: ast.expr | None) -> str:
    """`Int32` for `cutlass.Int32`."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def scalar_class(node: ast.expr | None) -> Scalar | None:
    is_scalar = re.fullmatch(r"(?:Int|Uint|Float)(?:16|32|64)|BFloat16|Boolean", last_name(node))
    return Scalar(last_name(node)) if is_scalar else None


def mlir_type(node: ast.expr) -> Scalar | None:
    """Reads `T.f32()` and `Float32.mlir_type`."""
    if isinstance(node, ast.Attribute) and node.attr == "mlir_type":
        return scalar_class(node.value)
    if found := re.search(r"IntegerType\.get_signless\((16|32|64)\)$|\bF(16|32|64)Type\.get\(\)$", ast.unparse(node)):
        return Scalar(f"Int{found[1]}" if found[1] else f"Float{found[2]}")
    name = last_name(node.func if isinstance(node, ast.Call) and not node.args else node)
    if found := re.fullmatch(r"([if])(16|32|64)", name):
        return Scalar({"i": "Int", "f": "Float"}[found[1]] + found[2])
    return {"bf16": Scalar("BFloat16"), "bool": Scalar("Boolean")}.get(name)


def assumed(register: str) -> Scalar:
    """The usual type for a register such as `b32` or `f64`."""
    name = "Boolean" if register == "pred" else {"b": "Int", "f": "Float"}[register[0]] + register[1:]
    return Scalar(name, is_assumed=True)


def is_plain(expression: ast.expr) -> bool:
    """Whether it may be evaluated twice, later, or not at all."""
    calls = (node.func for node in ast.walk(expression) if isinstance(node, ast.Call))
    return all(scalar_class(called) or last_name(called) in _PLAIN_METHODS for called in calls) and not any(
        isinstance(node, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom) for node in ast.walk(expression)
    )


class Scope:
    """One function of a module."""

    def __init__(self, function: ast.FunctionDef, module: ast.Module) -> None:
        self.function, self._module = function, module

    @cached_property
    def _bindings(self) -> dict[str, list[ast.arg | ast.expr | None]]:
        """For each name its parameter and the values assigned to it, and None for any other way to bind it."""
        found: dict[str, list[ast.arg | ast.expr | None]] = defaultdict(list)
        values: dict[ast.expr, ast.expr] = {}
        for node in ast.walk(self.function):
            match node:
                case ast.Assign(targets=[target], value=value):
                    values[target] = value
                case ast.arg(arg=name):
                    found[name].append(node)
                case ast.Name(id=name, ctx=ast.Store()):
                    found[name].append(values.get(node))
        return found

    def is_bound_once(self, name: str) -> bool:
        return len(self._bindings[name]) == 1

    def is_python_int(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and self.is_bound_once(node.id):
            (parameter,) = self._bindings[node.id]
            annotation = parameter.annotation if isinstance(parameter, ast.arg) else None
            return bool(annotation and re.fullmatch(r"int|(\w+\.)?Constexpr(\[int\])?", ast.unparse(annotation)))
        return isinstance(node, ast.Constant) and type(node.value) is int

    def type_of(self, node: ast.arg | ast.expr | None, depth: int = 0) -> Scalar | None:
        match node:
            case _ if depth > _MAX_DEPTH:
                return None
            case ast.arg(annotation=annotation):
                return scalar_class(annotation)
            case ast.Name(id=name):
                types = {self.type_of(binding, depth + 1) for binding in self._bindings[name]}
                return types.pop() if len(types) == 1 else None
            case ast.Call(func=ast.Attribute(attr="ir_value", value=value)):
                inner = self.type_of(value, depth + 1)
                return inner and replace(inner, is_raw=True)
            case ast.Call(func=ast.Attribute(attr="toint")):
                return ADDRESS
            case ast.Call(func=ast.Attribute(attr=name, value=owner), args=[first, *_]) if (
                last_name(owner) == "llvm" and name in _TYPE_FIRST
            ):
                stated = mlir_type(first)
                return stated and replace(stated, is_raw=True)
            case ast.Call(func=ast.Attribute(attr="to" | "bitcast", value=value), args=[wanted]):
                return self.type_of(value, depth + 1) and scalar_class(wanted)
            case ast.Call(func=called):
                return scalar_class(called) or self._returned_by(called)
        return None

    def _returned_by(self, called: ast.expr) -> Scalar | None:
        name = called.id if isinstance(called, ast.Name) and not self._bindings[called.id] else ""
        found = [node for node in self._module.body if isinstance(node, ast.FunctionDef) and node.name == name]
        return scalar_class(found[0].returns) if len(found) == 1 else None
