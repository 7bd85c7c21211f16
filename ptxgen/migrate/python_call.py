"""The arguments of the Python wrapper that takes the place of one asm call."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ptxgen.cxx.lowering import Site
from ptxgen.dsl.spelling import python_call
from ptxgen.match import constraints, ptx_text
from ptxgen.migrate import values
from ptxgen.migrate.forms import DISCARDED
from ptxgen.migrate.model import Left
from ptxgen.migrate.python_types import Scalar
from ptxgen.migrate.steps import Step
from ptxgen.source.analysis import Analysis
from ptxgen.spec.operands import Operand


@dataclass(frozen=True)
class Input:
    text: str
    type: Scalar | None  # None for a Python number, and in Triton, where the constraint has to tell
    is_plain: bool = True  # whether it may be evaluated twice, later, or not at all


class WrapperCall:
    """For a row of steps of which all but the last only compare integers, to make the last one's predicates."""

    def __init__(self, analysis: Analysis, row: Sequence[Step], site: Site, inputs: Mapping[str, Input]) -> None:
        self._analysis, self._inputs, self._step = analysis, dict(inputs), row[-1]
        self._inputs |= {output: inputs[register] for register, output in analysis.ties.items()}
        self._used: list[Input] = []
        for step in row[:-1]:
            self._compare(step)
        self._given = self._step.bound.given
        self.call = python_call(site)
        if not all(map(self._tells_its_type, self.call.inputs)):
            self.call = python_call(site, pinned=True)
        if self._step.repeats or (self._step.guard and self._step.writes):
            raise Left("it has a loop, or an output under a guard")

    def _tells_its_type(self, operand: Operand) -> bool:
        """An integer does not, since the asm took either sign, and a plain address says nothing of its elements."""
        is_float = operand.type is not None and operand.type.kind == "float" and not operand.space
        return is_float and all(text in self._inputs for text in self._given[operand.name])

    def _compare(self, step: Step) -> None:
        pattern = self._analysis.matcher.spellings.operator(step.bound.form.id)
        if not (found := re.fullmatch(r"<(\w+)> ([=!]=) <(\w+)>", pattern)) or step.guard or len(step.writes) != 1:
            raise Left("it has several instructions")
        (left,), (right,) = step.bound.given[found[1]], step.bound.given[found[3]]
        value = self._input(left)
        if step.writes[0] in self._analysis.bindings or ptx_text.integer(right) not in (0, 1):
            raise Left("it has several instructions")
        if not value.type or value.type.is_raw or value.type.is_float or not value.is_plain:
            raise Left(f"it compares {value.text}, which is not known to be an integer of the DSL")
        self._inputs[step.writes[0]] = Input(f"{value.text} {found[2]} {ptx_text.integer(right)}", Scalar("Boolean"))

    def expression(self, module: str, extra: Sequence[str]) -> str:
        """`extra` are further keyword arguments."""
        keywords = [f"guard={self._input(self._step.guard).text}"] if self._step.guard else []
        named = dict(keyword.split("=", 1) for keyword in (*keywords, *extra))
        text = replace(self.call, keywords={**self.call.keywords, **named}).expression(self._argument, module)
        stated = [value for register, value in self._inputs.items() if register not in self._analysis.outputs]
        if [value for value in self._used if not value.is_plain] != [value for value in stated if not value.is_plain]:
            raise Left("the wrapper would evaluate a call among its operands twice, in another order, or not at all")
        return text

    def results(self) -> dict[str, tuple[Operand, str]]:
        """For each output of the statement its operand, and the subscripts that pick it from what the call returns."""
        found = {}
        for position, operand in enumerate(self.call.outputs):
            for element, register in enumerate(self._given[operand.name]):
                if register in self._analysis.outputs:
                    self._check_width(register, operand)
                    outer = f"[{position}]" if len(self.call.outputs) > 1 else ""
                    found[register] = operand, outer + (f"[{element}]" if operand.count else "")
                elif register != DISCARDED and not self._analysis.block.declaration(register):
                    raise Left(f"it writes {register}, which is none of its outputs")
        if found.keys() != self._analysis.outputs.keys():
            raise Left("it has an output that the wrapper does not return")
        return found

    @property
    def may_take_floats(self) -> bool:
        return any(value.type and (value.type.is_float or value.type.is_assumed) for value in self._inputs.values())

    def _input(self, text: str) -> Input:
        if text not in self._inputs:
            raise Left(f"{self._analysis.spelling(text)} is no input and no number")
        self._used.append(self._inputs[text])
        return self._inputs[text]

    def _check_width(self, register: str, operand: Operand) -> None:
        held = self._analysis.register_types.get(register, "pred")
        alike = ("pred",) if operand.register == "pred" else (f"b{operand.bits}", f"f{operand.bits}")
        if held not in (constraints.CONSTANT, *alike):
            raise Left(f"{self._analysis.spelling(register)} is not as wide as `{operand.name}` of the wrapper")

    def _argument(self, operand: Operand) -> str:
        elements = [self._element(text, operand) for text in self._given[operand.name]]
        return f"({', '.join(elements)}{',' if len(elements) == 1 else ''})" if operand.count else elements[0]

    def _element(self, text: str, operand: Operand) -> str:
        if operand.space and "+" in text:
            base, distance = (part.strip() for part in text.split("+", 1))
            type_ = self._inputs[base].type if base in self._inputs else None
            if not type_ or type_.is_raw or (offset := ptx_text.integer(distance)) is None:
                raise Left(f"the offset in [{self._analysis.spelling(text)}] cannot be added in Python")
            return f"{self._element(base, operand)} + {offset}"
        if number := values.literal(text):
            return self._number(number, operand)
        value = self._input(text)
        self._check_width(text, operand)
        if not self._fits(text, value, operand):
            raise Left(f"{value.text} does not have the type that the wrapper takes for `{operand.name}`")
        return value.text

    def _number(self, number: values.Value, operand: Operand) -> str:
        if number.is_float:
            return number.text.removesuffix("f")
        if (integer := ptx_text.integer(number.text)) is None:
            return number.text  # a sum
        if operand.type and operand.type.kind == "bool":
            return str(bool(integer))
        if integer and operand.type and operand.type.kind in ("bits", "opaque") and self.may_take_floats:
            raise Left(f"the wrapper could take {number.text} for a floating-point number")
        return number.text if number.text.lower().startswith("0x") else str(integer)

    def _fits(self, register: str, value: Input, operand: Operand) -> bool:
        held = self._analysis.register_types.get(register, "pred")
        if operand.role == "imm" or held == constraints.CONSTANT:
            return held == constraints.CONSTANT
        is_float = value.type.is_float if value.type else held in ("f32", "f64")
        if operand.space or not operand.type:
            return not is_float
        if operand.type.kind == "opaque" and value.type and is_float:
            return operand.type.name == value.type.format
        return operand.type.kind in ("bits", "opaque") or is_float == (operand.type.kind == "float")
