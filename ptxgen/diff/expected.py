"""How the expectations of a form changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ptxgen.core.expectations import Expectation, broken, elements
from ptxgen.core.expects_syntax import SURROUNDINGS
from ptxgen.core.model import Form
from ptxgen.errors import listing


class Difference(NamedTuple):
    old: str  # the sentences that only this side has
    new: str
    is_breaking: bool  # whether a constant that built before may now stop the build


def between(old: Form, new: Form) -> Difference | None:
    before, after = _stated(old), _stated(new)
    if before.keys() == after.keys():
        return None
    gone = [expectation for key, expectation in before.items() if key not in after]
    fresh = [expectation for key, expectation in after.items() if key not in before]
    is_breaking = any(_refuses_more(one, old.expectations) for one in fresh if one.reads_a_number)
    said = (listing((expectation.sentence for expectation in side), "and") or "nothing" for side in (gone, fresh))
    return Difference(next(said), next(said), is_breaking)


def _stated(form: Form) -> dict[str, Expectation]:
    """By their test with the operands' places for their names, since a new name changes nothing for a caller."""
    places = {name: name for name in SURROUNDINGS} | {name: f"#{place}" for place, name in enumerate(form.operands)}
    vectors = {name: [f"{places[name]}[{n}]" for n in range(one.count or 0)] for name, one in form.operands.items()}
    places |= elements(vectors)
    return {expectation.condition(places): expectation for expectation in form.expectations if expectation.stated}


def _refuses_more(fresh: Expectation, old: Sequence[Expectation]) -> bool:
    """Tries the edges of the old tests and the new one. A test of several operands counts as refusing more."""
    if len(fresh.operands) != 1:
        return True
    tried = ({fresh.operands[0].name: number} for expectation in (fresh, *old) for number in expectation.edges)
    return any(fresh.holds(known) is False and not broken(old, known) for known in tried)
