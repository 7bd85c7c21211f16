"""What source text tells of the arguments of a call, in the terms in which `core.choice` takes them."""

from __future__ import annotations

import ast
import re

from ptxgen.core.arguments import UNKNOWN, Argument, Kind, Value, constant_kind
from ptxgen.source.cxx_model import Expression
from ptxgen.source.cxx_types import CxxType
from ptxgen.source.python_model import PythonModel
from ptxgen.source.python_types import Types

_LONGEST_VECTOR = 512


def _constant(value: object) -> Value:
    kind = constant_kind(value)
    return Value(kind, -1, int(value) if isinstance(value, int) else None) if kind else UNKNOWN


def _register(type_name: str) -> Value:
    return Value(Kind("register", type_name), -1) if type_name else UNKNOWN


def _ptx_type(type_: CxxType) -> str:
    """Empty for anything but a number."""
    if type_.number in ("", "bool"):
        return "pred" if type_.number else ""
    return f"{'f' if type_.is_float else 's' if type_.is_signed else 'u'}{type_.bits}"


def in_cxx(expression: Expression) -> Argument:
    type_ = expression.type
    if expression.facts.is_compile_time and type_.number == "int32_t" and expression.value:
        return _constant(expression.value.value)
    if expression.facts.is_compile_time and type_.number == "double":
        return Value(Kind("float"), -1)
    if not (element := _ptx_type(type_.element)):
        return _register(_ptx_type(type_))
    if type_.is_pointer:
        return Value(Kind("pointer", element, "generic"), -1)
    length = type_.levels[0]
    return [_register(element)] * length if length and length <= _LONGEST_VECTOR else UNKNOWN


def in_python(node: ast.expr, model: PythonModel, types: Types) -> Argument:
    """The sign of an integer is known only where a cast such as `cutlass.Uint32(x)` makes it."""
    if isinstance(node, ast.Tuple) and not any(isinstance(element, ast.Starred) for element in node.elts):
        return [in_python(element, model, types) for element in node.elts]
    if (number := types.integer(node)) is not None:
        return _constant(number)
    if isinstance(node, ast.Constant):
        return _constant(node.value)
    made = model.definition(node)
    if isinstance(made, ast.Call) and (
        cast := re.fullmatch(r"(Int|Uint)(8|16|32|64)", types.name_in("cutlass", made.func))
    ):
        return _register(("s" if cast[1] == "Int" else "u") + cast[2])
    type_ = types.of(node)
    return _register(
        type_.name if type_ and type_.name in ("f16", "bf16", "f32", "f64") and not type_.is_annotated else ""
    )
