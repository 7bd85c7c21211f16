"""Turns the template of an asm statement into the text that ptxas gets, with `%0`, `%1` and so on for its operands."""

from __future__ import annotations

import bisect
import re
from dataclasses import dataclass

from ptxgen.source.model import Asm

UNIQUE = "_unique"  # stands for `%=`, which the compiler replaces with a number of its own in each copy

# A letter between the sign and the number is a modifier, unless the two make the name of a declared register.
_CXX = re.compile(r"%(?:(?P<escaped>[%{}|])|(?P<unique>=)|[cnr]?(?P<number>[0-9]{1,9})|\[(?P<name>\w+)\])")
_PYTHON = re.compile(
    r"\$(?:(?P<escaped>\$)|(?P<unique>\{:uid\})|(?P<brace>\{)?(?P<number>[0-9]{1,9})(?(brace)(?::\w)?\}))"
)
_INLINE_PTX = re.compile(r"\{\$(?P<name>(?:r|w|rw)[0-9]+)\}|\$(?P<number>[0-9]{1,9})")
_DECLARES_NUMBERED = re.compile(r"\.reg\b[^;]*[^%]%[cnr][0-9<]")


@dataclass(frozen=True)
class Template:
    text: str
    references: dict[int, int]  # the number of each operand that it names, with the first index in the asm's template
    unknown_names: dict[str, int]  # the same for each `%[name]` that no operand has
    shifts: list[tuple[int, int]]  # an index in `text`, and the index in the asm's template that it comes from

    def original_index(self, index: int) -> int:
        here, there = self.shifts[bisect.bisect_right(self.shifts, index, key=lambda shift: shift[0]) - 1]
        return there + index - here


def of(asm: Asm) -> Template:
    if asm.dialect == "c++" and not asm.has_colon:
        return Template(asm.template, {}, {}, [(0, 0)])
    numbers = {binding.name: number for number, binding in enumerate(asm.bindings) if binding.name}
    comments_blanked = re.sub(r"//[^\n]*", lambda comment: " " * len(comment[0]), asm.template)
    has_own_registers = bool(_DECLARES_NUMBERED.search(comments_blanked))
    references: dict[int, int] = {}
    unknown_names: dict[str, int] = {}
    shifts = [(0, 0)]

    def replacement(found: re.Match[str]) -> str:
        if found.lastgroup in ("escaped", "unique"):
            text = found["escaped"] or UNIQUE
        elif has_own_registers and found[0][1].isalpha():
            text = found[0]
        elif found["number"] or found["name"] in numbers:
            number = int(found["number"] or numbers[found["name"]])
            references.setdefault(number, found.start())
            text = f"%{number}"
        else:
            unknown_names.setdefault(found["name"], found.start())
            text = "_"
        if len(text) != len(found[0]):
            here, there = shifts[-1]
            shifts.append((found.start() + here - there + len(text), found.end()))
        return text

    text = {"c++": _CXX, "inline_ptx": _INLINE_PTX}.get(asm.dialect, _PYTHON).sub(replacement, comments_blanked)
    return Template(text, references, unknown_names, shifts)
