"""The reference's overview: instructions by section, and by target."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ptxgen.spec.gates import Gate, Targets
from ptxgen.spec.model import Instruction


@dataclass(frozen=True)
class Section:
    name: str  # fit for a file name; empty for specs that lie in no folder
    instructions: list[Instruction]

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ").strip() or "other"
        is_mnemonic = any(instruction.name.startswith(f"{words}.") for instruction in self.instructions)
        return words if is_mnemonic else words.capitalize()


@dataclass(frozen=True)
class Coverage:
    columns: list[str]  # the numbers of targets; neighbours that agree everywhere share one
    cells: dict[Instruction, list[str]]
    gaps: list[tuple[Instruction, str]]  # from descriptions: a sentence with "has no wrapper", to its paragraph's end


def sections(instructions: Sequence[Instruction]) -> list[Section]:
    found: dict[str, list[Instruction]] = {}
    for instruction in sorted(instructions, key=lambda instruction: instruction.name):
        found.setdefault(re.sub(r"[^a-z0-9]", "_", instruction.section.lower()), []).append(instruction)
    return [Section(name, found[name]) for name in sorted(found)]


def coverage(instructions: Sequence[Instruction], targets: Targets) -> Coverage:
    gates = {
        instruction: {g for v in instruction.variants for g in map(v.gate_of, v.gate_samples)}
        for instruction in instructions
    }
    numbers = dict.fromkeys(t.number for t in targets.by_name.values() if not t.renamed or t.renamed < t.number)
    marks = {number: [_mark(number, gates[instruction]) for instruction in instructions] for number in numbers}
    runs = [list(run) for _, run in itertools.groupby(numbers, marks.get)]
    return Coverage(
        [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs],
        {instruction: [marks[run[0]][n] for run in runs] for n, instruction in enumerate(instructions)},
        [
            (instruction, gap)
            for instruction in instructions
            for paragraph in re.split(r"\n\s*\n", instruction.description)
            if (gap := _from_gap(paragraph))
        ],
    )


def _mark(number: int, gates: set[Gate]) -> str:
    """How much of an instruction the first of a GPU's plain, `f` and `a` targets that has any of it has."""
    for suffix in ("", "f", "a"):
        if any(has := [f"sm_{number}{suffix}" in gate.versions for gate in gates]):
            return ("●" if all(has) else "○") + suffix
    return ""


def _from_gap(paragraph: str) -> str:
    sentences = re.split(r"(?<=\.) ", " ".join(paragraph.split()))
    return " ".join(itertools.dropwhile(lambda text: not re.search(r"\b(has|have) no wrapper", text), sentences))
