"""Sets of tag combinations, as short C++ conditions and as words."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ptxgen.errors import listing
from ptxgen.spec.tables import Family

ABSENT = -1

Combination = tuple[int, ...]  # for each selector, a position among its family's tags
Box = tuple[tuple[int, ...], ...]  # for each selector, its values: every combination of them


@dataclass(frozen=True)
class Selector:
    """A tag parameter or a hint, as the C++ constant that holds it."""

    constant: str
    family: Family

    def value(self, index: int) -> str:
        family = self.family
        return f"{family.enum}::{'none' if index == ABSENT else family.tags[index].enumerator}"

    def text(self, index: int) -> str:
        """What the tag adds to an opcode."""
        text = "" if index == ABSENT else self.family.tags[index].text
        return f".{text}" if text else ""

    def test(self, indexes: Sequence[int]) -> str:
        if len(indexes) == 1:
            return f"{self.constant} == {self.value(indexes[0])}"
        return f"detail::in<{self.constant}, {', '.join(map(self.value, indexes))}>"

    def words(self, indexes: Sequence[int]) -> str:
        return (
            listing([self.family.tags[index].name for index in indexes if index != ABSENT]) or f"no {self.family.name}"
        )


def bounds(combinations: Iterable[Combination]) -> Box:
    """The smallest box around the combinations."""
    return tuple(tuple(sorted(set(column))) for column in zip(*combinations, strict=True))


@functools.lru_cache(maxsize=4096)
def cover(combinations: frozenset[Combination]) -> tuple[Box, ...]:
    """Disjoint boxes that hold exactly the combinations."""
    box = bounds(combinations)
    if math.prod(map(len, box)) == len(combinations):
        return (box,)
    tails: dict[int, set[Combination]] = {}
    for combination in combinations:
        tails.setdefault(combination[0], set()).add(combination[1:])
    heads: dict[frozenset[Combination], list[int]] = {}
    for head in sorted(tails):
        heads.setdefault(frozenset(tails[head]), []).append(head)
    return tuple((tuple(group), *rest) for tail, group in heads.items() for rest in cover(tail))


def condition(selectors: Sequence[Selector], combinations: frozenset[Combination], known: Box) -> str:
    """A C++ test for the combinations, given that the tags lie in `known`. Empty if it always holds."""
    boxes = cover(combinations)

    def test(n: int, values: tuple[int, ...]) -> str:
        others = [value for value in known[n] if value not in values]
        if len(others) == 1 and len(values) > 1:
            return f"{selectors[n].constant} != {selectors[n].value(others[0])}"
        return selectors[n].test(values)

    terms = [[test(n, values) for n, values in enumerate(box) if values != known[n]] for box in boxes]
    common = [term for term in terms[0] if all(term in each for each in terms)]
    rests = [" && ".join(term for term in each if term not in common) for each in terms]
    either = ["(" + " || ".join(f"({rest})" for rest in rests) + ")"] if len(boxes) > 1 else []
    return " && ".join(common + either)


def words(selectors: Sequence[Selector], combinations: frozenset[Combination], known: Box) -> str:
    """The same in words, such as `scope_cluster`."""
    return "; or ".join(
        " and ".join(selectors[n].words(values) for n, values in enumerate(box) if values != known[n])
        for box in cover(combinations)
    )
