"""The reference's overview: instructions by section, and by target."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from ptxgen.core.gates import Targets
from ptxgen.outputs.entries import Entry, target_numbers


class Section(NamedTuple):
    name: str  # fit for a file name; empty for specs that lie in no folder
    instructions: list[Entry]

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ").strip() or "other"
        is_mnemonic = any(instruction.name.startswith(f"{words}.") for instruction in self.instructions)
        return words if is_mnemonic else words.capitalize()


class Coverage(NamedTuple):
    columns: list[str]  # the numbers of targets; neighbours that agree everywhere share one
    cells: dict[Entry, list[str]]
    gaps: list[tuple[Entry, str]]  # from descriptions: a sentence with "has no wrapper", to its paragraph's end


def sections(instructions: Sequence[Entry]) -> list[Section]:
    found: dict[str, list[Entry]] = {}
    for instruction in sorted(instructions, key=lambda instruction: instruction.name):
        found.setdefault(re.sub(r"[^a-z0-9]", "_", instruction.section.lower()), []).append(instruction)
    return [Section(name, found[name]) for name in sorted(found)]


def coverage(instructions: Sequence[Entry], targets: Targets) -> Coverage:
    numbers = target_numbers(targets)
    marks = {number: [instruction.marks[number] for instruction in instructions] for number in numbers}
    runs = [list(run) for _, run in itertools.groupby(numbers, marks.get)]
    return Coverage(
        [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs],
        {instruction: [marks[run[0]][n] for run in runs] for n, instruction in enumerate(instructions)},
        [
            (instruction, gap)
            for instruction in instructions
            for paragraph in re.split(r"\n\s*\n", instruction.description)
            if "wrapper" in paragraph and (gap := _from_gap(paragraph))
        ],
    )


def _from_gap(paragraph: str) -> str:
    sentences = re.split(r"(?<=\.) ", " ".join(paragraph.split()))
    return " ".join(itertools.dropwhile(lambda text: not re.search(r"\b(has|have) no wrapper", text), sentences))
