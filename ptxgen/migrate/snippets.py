"""Writes a block of several instructions as a spec, so that it stays one asm statement behind a wrapper."""

from __future__ import annotations

import hashlib
import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ptxgen.core.model import Form, Instruction, strongest
from ptxgen.core.shapes import Spelled
from ptxgen.errors import InputError
from ptxgen.match import constraints
from ptxgen.match.catalog import CheckedCatalog
from ptxgen.match.ptx_text import REGISTER, Statement
from ptxgen.migrate import forms, steps
from ptxgen.migrate.forms import Bound
from ptxgen.migrate.model import Left, NewSpec
from ptxgen.migrate.steps import Step
from ptxgen.migrate.values import register_of
from ptxgen.migrate.wrappers import Wrappers
from ptxgen.source.analysis import Analysis
from ptxgen.spec import build, document

_ANY_INT = "imm -2147483648..2147483647"


class Snippets:
    def __init__(self, catalog: CheckedCatalog, wrappers: Wrappers) -> None:
        self._catalog, self._wrappers = catalog, wrappers
        self._loaded: dict[str, Instruction] = {}

    def of(self, analysis: Analysis, types: Mapping[str, str]) -> tuple[NewSpec, Step]:
        """The spec, and its call. Equal blocks give the same spec, whatever their registers are called."""
        if not analysis.is_matched or not analysis.flow:
            raise Left("it has a call, or an instruction that is not in the catalogue")
        names = _names(analysis, types)
        spec = self._spec(analysis, types, names)
        if spec.name not in self._loaded:
            self._loaded[spec.name] = self._load(spec)
        instruction = self._loaded[spec.name]
        (variant,) = instruction.variants
        spelled = Spelled(instruction, Form(variant, variant.rows[0]), variant.lead, (), {})
        given = {name: (register,) for register, name in names.items() if register in analysis.bindings}
        return spec, Step(Bound(Statement(spec.name), spelled, given))

    def _spec(self, analysis: Analysis, types: Mapping[str, str], names: Mapping[str, str]) -> NewSpec:
        meanings = [instruction.meaning for instruction in analysis.instructions if instruction.meaning]
        owns_carry = not steps.passes_carry(analysis)
        needed = (meaning.effect for meaning in meanings if not (meaning.uses.carry_flag and owns_carry))
        effect = strongest([steps.declared_effect(analysis), *needed])
        declared = {
            name: _declaration(register, analysis, types) for register, name in names.items() if register in types
        }
        results = [name for name, text in declared.items() if text.startswith("out ")]
        passed = [name for name, text in declared.items() if name not in results[:1] and not text.startswith("local")]
        targets = self._catalog.tables.targets
        gate = targets.meet(tuple(form.gate for meaning in meanings for form in meaning.forms))
        spans = (
            f"{span.target.name} ptx {span.ptx}" + (f" until {span.until.name}" if span.until else "")
            for span in targets.spans(gate)
        )
        rest = [
            f"effect: {effect}",
            *([f"requires: {', '.join(spans)}"] if gate != targets.everywhere else []),
            "operands:" if declared else "operands: {}",
            *(f"  {name}: {text}" for name, text in declared.items()),
            "variants:",
            "  - syntax: |",
            *(f"      {line}" for line in _body(analysis, names)),
        ]
        roots = list(dict.fromkeys(meaning.spelled.words[0] for meaning in meanings))
        name = "_".join([*roots[:3], hashlib.sha256("\n".join(rest).encode()).hexdigest()[:6]])
        summary = json.dumps(f"Runs {', '.join(roots)} in one asm statement.")
        head = ["format: 1", f"instruction: {name}", f"summary: {summary}"]
        return NewSpec(name, "\n".join([*head, *rest, f"    call: {name}({', '.join(passed)})", ""]))

    def _load(self, spec: NewSpec) -> Instruction:
        with tempfile.TemporaryDirectory(prefix="ptxgen-") as folder:
            (path := Path(folder, f"{spec.name}.yaml")).write_text(spec.text, encoding="utf-8")
            try:
                alone = CheckedCatalog((Path(folder),))
                alone.matcher = self._catalog.matcher
                instruction = alone.finish(
                    build.instruction(document.read(path), path.name, self._catalog.tables, True)
                )
            except InputError as error:
                raise Left(f"a spec cannot say it: {error.problems[0].message}") from None
        return instruction


def _names(analysis: Analysis, types: Mapping[str, str]) -> dict[str, str]:
    """A name in the spec for each operand, register and label that the instructions use: outputs first."""
    written = steps.constants(analysis)
    texts = (f"{step.statement.guard} {' '.join(step.statement.operands)}" for step in analysis.instructions)
    used = dict.fromkeys(analysis.ties.get(name, name) for text in texts for name in REGISTER.findall(text))
    kinds = {
        "d": [register for register in analysis.outputs if register in used],
        "a": [r for r in analysis.bindings if r in used and r not in analysis.outputs and r not in written],
        "t": [register for register in used if register in types and register not in analysis.bindings],
        "label": [item.label for item in analysis.block.items if item.label],
    }
    return {register: f"{kind}{n}" for kind, registers in kinds.items() for n, register in enumerate(registers)}


def _declaration(register: str, analysis: Analysis, types: Mapping[str, str]) -> str:
    if types[register] == constraints.CONSTANT:
        return _ANY_INT
    kind = register_of(types[register])
    if register not in analysis.bindings:
        return f"local {kind}"
    type_ = re.sub(r"b(?=16|32|64)", "u", kind)
    if register not in analysis.outputs:
        return type_
    assert analysis.flow
    keeps = analysis.has_initial_value(register) or analysis.flow.may_stay_unwritten(register)
    return f"{'inout' if keeps else 'out'} {type_}"


def _body(analysis: Analysis, names: Mapping[str, str]) -> list[str]:
    def renamed(text: str) -> str:
        return REGISTER.sub(lambda found: names.get(found[0], found[0]), text)

    lines, known = [], {**steps.constants(analysis), **analysis.ties}
    for item in analysis.block.items:
        if not item.statement:
            lines.append(f"{names[item.label]}:")
            continue
        statement = forms.with_constants(item.statement, known)
        if "%" in statement.opcode:
            raise Left("an operand is part of its opcode")
        lines.append(
            f"{Statement(statement.opcode, tuple(map(renamed, statement.operands)), renamed(statement.guard))};"
        )
    return lines
