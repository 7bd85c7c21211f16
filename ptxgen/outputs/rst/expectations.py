"""What an instruction expects of its operands, in sentences for its page."""

from __future__ import annotations

import re

from ptxgen.core.conditions import ALWAYS
from ptxgen.core.expectations import Element, Expectation
from ptxgen.core.model import Instruction
from ptxgen.errors import listing


def sentences(instruction: Instruction) -> list[str]:
    """One for each entry of `expects`. Code is in backquotes."""
    of_entry: dict[tuple[str, str], dict[str, Expectation]] = {}
    for variant in (variant for variant in instruction.variants if variant.expects):
        distinct = {id(expected): expected for expected in map(variant.expectations_of, variant.rows)}
        for expectation in (one.general or one for expected in distinct.values() for one in expected):
            if entry := expectation.stated:
                when = "" if entry.when is ALWAYS else f", in the forms with `{entry.when.text}`"
                of_entry.setdefault((entry.test, when), {})[expectation.sentence] = expectation
    return [f"{sentence}{when}." for (_, when), found in of_entry.items() for sentence in _merged(found)]


def _merged(found: dict[str, Expectation]) -> list[str]:
    """Sentences that differ only in their last number become one, such as `... aligned to 4 or 8 bytes`."""
    read = (operand for expectation in found.values() for operand in expectation.operands)
    names = "|".join({operand.vector if isinstance(operand, Element) else operand.name for operand in read})
    numbers: dict[tuple[str, str], list[str]] = {}
    for sentence in (re.sub(rf"\b({names})\b(\[\w+\])?", r"`\g<0>`", text) if names else text for text in found):
        parts = re.fullmatch(r"(.* )([0-9]+)([^0-9]*)", sentence)
        before, number, after = parts.groups() if parts else (sentence, "", "")
        numbers.setdefault((before[0].upper() + before[1:], after), []).append(number)
    return [
        f"{before}{listing(sorted(own, key=lambda number: number.zfill(20)))}{after}"
        + (", depending on the form" if own[1:] else "")
        for (before, after), own in numbers.items()
    ]
