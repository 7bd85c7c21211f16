"""What a branch demands of a call's operands: a class of types for one, a length for another.

The branch of `ld.v4.b32` makes two demands: the elements of `d` have four bytes, and there are four of them. A wrapper
tests them as `sizeof(DType) == 4 && DCount == 4`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ptxgen.core.classes import TypeClass
from ptxgen.errors import listing


def class_words(classes: Iterable[TypeClass]) -> str:
    """Such as `u64 or any type of 2 or 4 bytes`."""
    found = list(dict.fromkeys(classes))
    sizes = [str(member.bits // 8) for member in found if member.goes_by_size]
    named = [member.name for member in found if not member.goes_by_size]
    return listing([*named, f"any type of {listing(sizes)} bytes"] if sizes else named)


class Demand(NamedTuple):
    subject: str  # the C++ type or constant that is tested, such as `DType` or `DCount`
    wanted: TypeClass | int  # a number for a length
    is_pointee: bool = False  # what an address points to may be `void` or incomplete, and then has no `sizeof`

    @property
    def goes_by_size(self) -> bool:
        return isinstance(self.wanted, TypeClass) and self.wanted.goes_by_size

    def excludes(self, others: Iterable[Demand]) -> bool:
        """Whether no call can meet both this demand and all the others."""
        rivals = (other.wanted for other in others if other.subject == self.subject)
        if isinstance(own := self.wanted, int):
            return any(rival != own for rival in rivals)
        return any(isinstance(rival, TypeClass) and not own.overlaps(rival) for rival in rivals)


def grouped(demands: Iterable[Demand]) -> dict[TypeClass | int, list[Demand]]:
    found: dict[TypeClass | int, list[Demand]] = {}
    for demand in demands:
        found.setdefault(demand.wanted, []).append(demand)
    return found


def tests(demands: Iterable[Demand]) -> list[str]:
    """A C++ test for each group of the demands that want the same."""
    return [_test(wanted, group) for wanted, group in grouped(demands).items()]


def _test(wanted: TypeClass | int, group: Sequence[Demand]) -> str:
    subjects = [demand.subject for demand in group]
    if isinstance(wanted, int):
        return " && ".join(f"{subject} == {wanted}" for subject in subjects)
    if wanted.cxx:
        return " && ".join(f"detail::is_same<{subject}, ::{wanted.cxx}>" for subject in subjects)
    if wanted.goes_by_size and not any(demand.is_pointee for demand in group):
        return " && ".join(f"sizeof({subject}) == {wanted.bits // 8}" for subject in subjects)
    letter = "p" if wanted.kind == "bool" else wanted.kind[0]
    return f"detail::is<'{letter}', {wanted.bits}, {', '.join(subjects)}>"
