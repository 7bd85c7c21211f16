"""Finds the form of each line of compiled PTX. Lines that differ only in registers and numbers are matched once."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ptxgen.core.model import Form
from ptxgen.errors import InputError
from ptxgen.kernel import formulas
from ptxgen.kernel.formulas import Formula, Input
from ptxgen.kernel.graph import Action
from ptxgen.kernel.reading import Line
from ptxgen.match import ptx_text
from ptxgen.match.matcher import Matcher


@dataclass(frozen=True, eq=False)
class Pattern:
    """What a line's opcode and punctuation tell. Operands are known by their positions among its atoms."""

    action: Action
    positions: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    results: tuple[int, ...] = ()  # the atoms that it writes
    formulas: Mapping[str, list[Formula]] = field(default_factory=dict)
    # The values that a rule may ask for, each as the name of an operand and the index of its element.
    asked: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    is_control_flow: bool = False


class Patterns:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._known: dict[tuple[str, tuple[str, ...]], Pattern] = {}

    def of(self, line: Line) -> Pattern:
        if (key := (line.opcode, line.gaps)) not in self._known:
            self._known[key] = self._matched("".join(line.opcode.split()), line.gaps)
        return self._known[key]

    def reader(self, special_register: str) -> Form | None:
        return next((spelled.form for spelled in self._matcher.readers(special_register)), None)

    def _matched(self, opcode: str, gaps: tuple[str, ...]) -> Pattern:
        root = opcode.partition(".")[0]
        if root in self._matcher.spellings.unwrapped:
            return Pattern(Action(root, is_opaque=True), is_control_flow=True)
        operands = "".join(f"{gap}%{number}" for number, gap in enumerate(gaps[:-1])) + gaps[-1]
        try:
            meaning = self._matcher.meaning(ptx_text.statement(f"{opcode} {operands}".strip()))
        except InputError:
            meaning = None
        if not meaning or meaning.fit.misfits:
            first = next(iter(ptx_text.split_operands(operands)), "")  # which may be a result
            return Pattern(
                Action(opcode, is_opaque=True), results=() if "[" in first else tuple(range(first.count("%")))
            )
        form, given = meaning.spelled.form, meaning.fit.given
        own = form.operands
        positions = {name: tuple(map(int, re.findall(r"%([0-9]+)", text))) for name, text in given.items()}
        results = tuple(n for name, found in positions.items() if own[name].role in ("out", "inout") for n in found)
        is_whole = all(len(positions.get(name, ())) == (operand.count or 1) for name, operand in own.items())
        computed = formulas.of(form) if is_whole and form.effect == "pure" and "!" not in operands else {}
        is_copy = bool(computed) and all(isinstance(part, Input) for parts in computed.values() for part in parts)
        action = replace(Action.of(opcode, [form]), is_copy=is_copy, discards_result="_" in given.values())
        asked = {name: (name, 0) for name in action.asked if len(positions.get(name, ())) == 1}
        for element in (element for expectation in action.expectations for element in expectation.elements):
            if element.index is not None and len(positions.get(element.vector, ())) == own[element.vector].count:
                asked[element.name] = element.vector, element.index
        return Pattern(action, positions, results, computed, asked)
