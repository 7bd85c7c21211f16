"""The registers behind an operand, and a statement's text once they have names."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from .lines import Line, Part, Ref
from .operands import Operand

Register = tuple[str, int]  # an operand's name and one of its elements; a scalar has element 0


def of_operand(operand: Operand) -> list[Register]:
    """PTX has no 256-bit register, so such a value is a vector of four 64-bit ones."""
    return [(operand.name, element) for element in range(4 if operand.bits == 256 else operand.count or 1)]


def of_reference(reference: Ref) -> list[Register]:
    """All of the operand's registers for `a`, and one for `a[2]`."""
    return of_operand(reference.operand) if reference.index is None else [(reference.operand.name, reference.index)]


def is_braced(reference: Ref) -> bool:
    return reference.index is None and bool(reference.operand.count or reference.operand.bits == 256)


def is_suffix(reference: Ref, line: Line) -> bool:
    """Whether it is an immediate that only spells part of a word, as `mask` does in the destination `d.h<mask>`."""
    return reference.operand.role == "imm" and any(
        part == reference and (isinstance(before, Ref) or re.search(r"[\w.]$", str(before)))
        for before, part in pairwise(filter(None, line.operands))
    )


def braced(names: Sequence[str]) -> str:
    return "{" + ", ".join(names) + "}"


def spell(parts: Sequence[Part], register: Callable[[Operand, int], str], immediate: Callable[[Operand], str]) -> str:
    """The parts as text. `register` names an operand's element, as `%0`, `$0` or `%r1`, say."""

    def spell_part(part: Part) -> str:
        if not isinstance(part, Ref):
            return str(part)
        if part.operand.role == "imm":
            return immediate(part.operand)
        names = [register(part.operand, element) for _, element in of_reference(part)]
        return braced(names) if is_braced(part) else names[0]

    return "".join(map(spell_part, parts))


def by_position(line: Line) -> list[list[Ref]]:
    """What each comma-separated operand of the line mentions: `d|p, [a, b], 1` gives [d, p], [a, b] and []."""
    positions: list[list[Ref]] = [[]]
    depth = 0
    for part in line.operands:
        if isinstance(part, Ref):
            positions[-1].append(part)
            continue
        for character in str(part):
            if character in "{[(":
                depth += 1
            elif character in "}])":
                depth -= 1
            elif character == "," and depth == 0:
                positions.append([])
    return positions if line.operands else []
