"""Migrates the asm calls of one CuTe DSL or Triton file."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ptxgen.match import constraints
from ptxgen.match.matcher import Matcher
from ptxgen.migrate import layout, python_types, steps
from ptxgen.migrate.model import Left, Replacement
from ptxgen.migrate.python_call import Input, WrapperCall
from ptxgen.migrate.python_module import Module
from ptxgen.migrate.python_types import Scalar, Scope, last_name
from ptxgen.migrate.snippets import Snippets
from ptxgen.migrate.wrappers import Wrappers
from ptxgen.source import foreign, python
from ptxgen.source.analysis import Analysis
from ptxgen.source.model import Edit, Source
from ptxgen.spec.operands import Operand

_PARAMETERS = {
    "cute": ("res", "operands_", "asm_string", "constraints"),
    "triton": ("asm", "constraints", "args", "dtype", "is_pure", "pack"),
}
_PASSED_ON = ("loc", "ip")


@dataclass(frozen=True)
class _AsmCall:
    node: ast.Call
    analysis: Analysis
    scope: Scope
    given: Mapping[str, ast.expr]  # its arguments, by the names of their parameters

    @property
    def is_cute(self) -> bool:
        return self.analysis.asm.dialect == "cute"


class PythonFile:
    def __init__(self, source: Source, matcher: Matcher, wrappers: Wrappers, snippets: Snippets | None) -> None:
        self._source, self._module = source, Module(source)
        self._matcher, self._wrappers, self._snippets = matcher, wrappers, snippets

    def results(self) -> dict[int, Replacement | Left]:
        """For each PTX statement, by where it starts."""
        scan = python.scan(self._source)
        readings = defaultdict(list)
        for analysis in filter(foreign.is_ptx, (Analysis(asm, self._matcher) for asm in scan.statements)):
            readings[analysis.asm.start, analysis.asm.end].append(analysis)
        results: dict[int, Replacement | Left] = {part.offset: Left(part.reason) for part in scan.unread}
        calls = (node for node in self._module.parents if isinstance(node, ast.Call))
        for node in (node for node in calls if last_name(node.func).startswith("inline_asm")):
            if found := readings.get(span := self._module.span(node)):
                try:
                    results.setdefault(span[0], self._replacement(self._read(node, found[0])))
                except Left as reason:
                    results[span[0]] = reason.with_traceback(None)
        return results

    def _read(self, node: ast.Call, analysis: Analysis) -> _AsmCall:
        given = dict(zip(_PARAMETERS[analysis.asm.dialect], node.args, strict=False))
        given |= {keyword.arg or "": keyword.value for keyword in node.keywords}
        decisive = ("asm", "asm_string", "constraints", "has_side_effects", "is_pure", "pack")
        if not all(isinstance(given[name], ast.Constant) for name in decisive if name in given):
            raise Left("its text, constraints or flags are computed")
        if "pack" in given and ast.unparse(given["pack"]) != "1":
            raise Left("it packs several elements into a register")
        if any(name.startswith("_") for name in given):
            raise Left("it is in a builtin, and the wrappers are for kernels")
        if any(
            isinstance(inner, ast.Call) and inner is not node and ast.dump(inner.func) == ast.dump(node.func)
            for inner in ast.walk(node)
        ):
            raise Left("another asm call is among its operands")
        functions = [outer for outer in self._module.around(node) if isinstance(outer, ast.FunctionDef)]
        if not functions:
            raise Left("it is outside any function")
        steps.check(analysis)
        if analysis.block.open_braces:
            raise Left("it shares braces with other statements")
        return _AsmCall(node, analysis, Scope(functions[-1], self._module.tree), given)

    def _replacement(self, asm: _AsmCall) -> Replacement:
        analysis, inputs = asm.analysis, self._inputs(asm)
        types, spec = steps.register_types(analysis, {}), None
        try:
            row = steps.of(analysis, types)
            if not row:
                raise Left("it has no instruction")
            call = WrapperCall(analysis, row, self._wrappers.site(row[-1].bound.spelled), inputs)
        except Left as reason:
            if len(analysis.instructions) < 2:
                raise
            if not self._snippets:
                raise steps.wants_a_spec(reason) from None
            spec, step = self._snippets.of(analysis, types)
            row = [step]
            call = WrapperCall(analysis, row, self._wrappers.site(step.bound.spelled), inputs)
        notes = tuple(steps.differences(analysis, row))
        package = self._wrappers.package(row[-1].bound.spelled, analysis.asm.dialect)
        name, edits = self._module.imported(package, package if spec else "ptx", asm.node)
        edits += self._cute_edits(asm, call, name) if asm.is_cute else self._triton_edits(asm, call, name)
        return Replacement(edits, set(), notes, spec)

    def _inputs(self, asm: _AsmCall) -> dict[str, Input]:
        listed = asm.given.get("operands_" if asm.is_cute else "args")
        registers = [register for register in asm.analysis.bindings if register not in asm.analysis.outputs]
        if not isinstance(listed, ast.List | ast.Tuple) or any(isinstance(node, ast.Starred) for node in listed.elts):
            raise Left("its operands are not written out as a list")
        if len(listed.elts) != len(registers):
            raise Left("its operands and its constraints differ in number")
        read = partial(self._cute_input if asm.is_cute else self._triton_input, asm)
        types, ties = asm.analysis.register_types, asm.analysis.ties
        return {r: read(node, types[ties.get(r, r)]) for r, node in zip(registers, listed.elts, strict=True)}

    def _triton_input(self, asm: _AsmCall, node: ast.expr, held: str) -> Input:
        if held == constraints.CONSTANT:
            raise Left("Triton passes its constant as a tensor")
        return Input(self._module.text(node), None, python_types.is_plain(node))

    def _cute_input(self, asm: _AsmCall, node: ast.expr, held: str) -> Input:
        type_ = None
        match node:
            case ast.Attribute(attr="llvm_ptr", value=pointer) if isinstance(pointer, ast.Name | ast.Attribute):
                return Input(f"{self._module.text(pointer)}.toint()", python_types.ADDRESS, python_types.is_plain(node))
            case ast.Call(func=ast.Attribute(attr="ir_value", value=node)) if held != constraints.CONSTANT:
                type_ = python_types.assumed(held)
            case ast.Call(func=ast.Attribute(attr="ir_value", value=node)):
                pass
        text, type_ = self._module.text(node), asm.scope.type_of(node) or type_
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare | ast.IfExp | ast.BoolOp | ast.NamedExpr):
            text = f"({text})"
        if held == constraints.CONSTANT:
            if type_ and isinstance(node, ast.Call) and len(node.args) == 1 and asm.scope.is_python_int(node.args[0]):
                return Input(self._module.text(node.args[0]), None)
            raise Left(f"{text} is not known to be a Python number")
        if not type_:
            raise Left(f"{text} is not known to be a number; write it as in `Int32(x).ir_value()`")
        if type_.bits not in (0, 1 if held == "pred" else int(held[1:])):
            raise Left(f"{text} is not as wide as its constraint")
        return Input(text, type_, python_types.is_plain(node))

    def _triton_edits(self, asm: _AsmCall, call: WrapperCall, name: str) -> list[Edit]:
        if not call.call.elementwise:
            raise Left("the wrapper refuses it in Triton, where several threads may hold one element")
        results, dtype = list(call.results().values()), asm.given.get("dtype")
        if len(results) != 1 or results[0][1] or not re.fullmatch(r"u?int\d+|b?float\d+", last_name(dtype)):
            raise Left("its result is not one value of a type that is written out")
        assert dtype
        _check_result(results[0][0], "float" in last_name(dtype))
        if re.sub(r"\D", "", last_name(dtype)) != str(results[0][0].bits):
            raise Left("its `dtype` is not as wide as its result")
        return [self._in_place_of(asm.node, call.expression(name, [f"dtype={self._module.text(dtype)}"]))]

    def _cute_edits(self, asm: _AsmCall, call: WrapperCall, name: str) -> list[Edit]:
        results, stated = call.results(), _result_types(asm)
        keywords = [f"{word}={self._module.text(asm.given[word])}" for word in _PASSED_ON if word in asm.given]
        edits: list[Edit] = []
        if wanted := _dtype(call, [(results[register][0], type_) for register, type_ in stated.items()]):
            cutlass, edits = self._module.imported("cutlass", "cutlass", asm.node)
            keywords.insert(0, f"dtype={cutlass}.{wanted.name}")
        text = call.expression(name, keywords)
        if len(stated) == 1 and python_types.mlir_type(asm.given["res"]):
            text += results["%0"][1] + self._as_before(asm.node, stated["%0"])
        elif stated:
            edits += self._extractions(asm, [(results[register][1], type_) for register, type_ in stated.items()])
        elif not isinstance(self._module.parents[asm.node], ast.Expr):
            raise Left("its value is used, though it has no output")
        return [*edits, self._in_place_of(asm.node, text)]

    def _as_before(self, node: ast.expr, type_: Scalar) -> str:
        """What makes an MLIR value of a result again. Inside `Float32(...)` or the like, it need not be one."""
        outer = self._module.parents[node]
        wrapper = (
            python_types.scalar_class(outer.func) if isinstance(outer, ast.Call) and outer.args == [node] else None
        )
        return "" if wrapper and (wrapper.is_float, wrapper.bits) == (type_.is_float, type_.bits) else ".ir_value()"

    def _extractions(self, asm: _AsmCall, results: Sequence[tuple[str, Scalar]]) -> list[Edit]:
        """The wrapper returns a tuple where the asm returned a struct, so `llvm.extractvalue` becomes a subscript."""
        match self._module.parents[asm.node]:
            case ast.Assign(targets=[ast.Name(id=name) as target]) if asm.scope.is_bound_once(name):
                uses = [n for n in ast.walk(asm.scope.function) if getattr(n, "id", "") == name and n is not target]
            case _:
                raise Left("its outputs do not go to a variable of their own")
        edits = []
        for use in uses:
            match extraction := self._module.parents[use]:
                case ast.Call(func=ast.Attribute(attr="extractvalue"), args=[_, _, ast.List(elts=[index])]):
                    position = index.value if isinstance(index, ast.Constant) else None
                case _:
                    raise Left(f"`{name}` is used otherwise than by `llvm.extractvalue`")
            if isinstance(position, int) and position < len(results):
                subscripts, type_ = results[position]
            elif results == [(f"[{number}]", results[0][1]) for number in range(len(results))]:
                subscripts, type_ = f"[{self._module.text(index)}]", results[0][1]
            else:
                raise Left("its outputs are picked by a computed index")
            edits.append(Edit(*self._module.span(extraction), name + subscripts + self._as_before(extraction, type_)))
        return edits

    def _in_place_of(self, node: ast.Call, text: str) -> Edit:
        """The comments inside the old call, those in its PTX too, come first inside the new one."""
        start, end = self._module.span(node)
        line = self._source.line(node.lineno)
        indent, column = line[: len(line) - len(line.lstrip())], self._source.location(start).column
        comments = layout.python_comments(self._source.text[start:end])
        if not comments and column + len(text) <= layout.WIDTH:
            return Edit(start, end, text)
        inner, closing = indent + ("\t" if "\t" in indent else "    "), text.removesuffix(".ir_value()").rindex(")")
        function, _, arguments = text[:closing].partition("(")
        rows = [inner + row for row in (*comments, *layout.wrapped(arguments, len(inner), "")) if row]
        return Edit(start, end, self._module.newline.join([f"{function}(", *rows, indent + text[closing:]]))


def _result_types(asm: _AsmCall) -> dict[str, Scalar]:
    """For each output, the type that the call declares."""
    match asm.given.get("res"):
        case None | ast.Constant(value=None):
            nodes = []
        case ast.Call(func=ast.Attribute(attr="get_literal"), args=[ast.List(elts=nodes)]):
            pass
        case ast.Call(args=[ast.BinOp(left=ast.List(elts=[node]), op=ast.Mult(), right=ast.Constant())]):
            nodes = [node] * len(asm.analysis.outputs)
        case ast.expr() as node:
            nodes = [node]
    types = [type_ for type_ in map(python_types.mlir_type, nodes) if type_]
    if not len(nodes) == len(types) == len(asm.analysis.outputs):
        raise Left("its results are not written out as one scalar type for each output")
    return dict(zip(asm.analysis.outputs, types, strict=True))


def _check_result(operand: Operand, is_float: bool) -> None:
    kind = "unsigned" if operand.space or not operand.type else operand.type.kind
    if kind not in ("bits", "opaque") and is_float != (kind == "float"):
        raise Left(f"its result has another type than `{operand.name}` of the wrapper")


def _dtype(call: WrapperCall, results: Sequence[tuple[Operand, Scalar]]) -> Scalar | None:
    """The type that the call has to ask for, if it might return another by itself."""
    asked = set()
    for operand, type_ in results:
        _check_result(operand, type_.is_float)
        if operand.type and operand.type.kind != "bool" and type_.bits != operand.bits:
            raise Left(f"its result is not as wide as `{operand.name}` of the wrapper")
        if operand.type and not operand.space and operand.type.kind in ("bits", "opaque"):
            if operand.type.kind == "opaque" and type_.is_float and type_.format != operand.type.name:
                raise Left(f"its result has another type than `{operand.name}` of the wrapper")
            if type_.is_float or call.may_take_floats or (operand.type.kind == "opaque" and operand.bits == 16):
                asked.add(operand)
    types = {type_ for operand, type_ in results if operand in asked}
    if asked - set(call.call.outputs[:1]) or len(types) > 1:
        raise Left("the wrapper returns its outputs in other types")
    return next(iter(types), None)
