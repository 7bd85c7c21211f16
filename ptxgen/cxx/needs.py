"""Which gates a wrapper has to check, and for which of its calls.

The forms of a wrapper can have different gates. `atom` exists everywhere, but with `scope_cluster` only from sm_90 on,
and for `.b128` only from PTX 8.3 on. The first is said once, at the top of the body, and the second in its branch.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ptxgen.cxx import tags
from ptxgen.cxx.cases import Case, Dispatch
from ptxgen.cxx.tags import ABSENT, Combination
from ptxgen.spec.gates import Gate

# A longer account of the tags that need a gate helps nobody.
_LONGEST_WORDS = 60


@dataclass(frozen=True)
class Need:
    """A gate that must be open for some calls."""

    gate: Gate
    when: str = "true"  # a C++ test of the tags
    said: str = ""  # those calls in words, such as `scope_cluster`; empty for all of them
    features: tuple[str, ...] = ()  # tags and types whose own macros may test this gate


class Needs:
    """Together, `common` and a case's own are closed exactly where the form that a call selects does not exist."""

    def __init__(self, dispatch: Dispatch) -> None:
        self.dispatch = dispatch
        self.targets = dispatch.cases[0].leaf.variant.tables.targets

    @property
    def common(self) -> list[Need]:
        """The narrowest come first, because a build that stops at one refusal shows only the first."""
        dispatch, found = self.dispatch, []
        for selector, by_tag, domain in zip(dispatch.selectors, dispatch.tag_gates, dispatch.domain, strict=True):
            alike: dict[Gate, list[int]] = {}
            for tag in domain:
                if by_tag[tag] != dispatch.gate:
                    alike.setdefault(by_tag[tag], []).append(tag)
            for gate, chosen in alike.items():
                names = tuple(selector.family.tags[tag].name for tag in chosen if tag != ABSENT)
                found.append(Need(gate, selector.test(chosen, domain), selector.words(chosen), names))
        found.sort(key=lambda need: (len(need.gate.entries), [-part for part in need.gate.least]))
        return found if dispatch.gate == self.targets.everywhere else [*found, Need(dispatch.gate)]

    def of(self, case: Case) -> list[Need]:
        """What `common` leaves unchecked of one case."""
        dispatch = self.dispatch
        needing: dict[frozenset[Combination], list[Gate]] = {}
        for gate in dict.fromkeys(self._unchecked(case)):
            forms = frozenset(form for group in case.groups if gate in group.requirements for form in group.forms)
            needing.setdefault(forms, []).append(gate)
        found = []
        for forms, gates in needing.items():
            gate = self.targets.meet((dispatch.gate, *gates))
            if len(forms) == len(case.rows):
                found.append(Need(gate, said="these arguments", features=case.type_names))
            else:
                said = tags.words(dispatch.selectors, forms, case.box)
                when = tags.condition(dispatch.selectors, forms, case.box)
                found.append(Need(gate, when, said if len(said) < _LONGEST_WORDS else "these modifiers"))
        return found

    def _unchecked(self, case: Case) -> Iterator[Gate]:
        targets = self.targets
        for group in case.groups:
            if group.gate != self.dispatch.gate:
                by_tags = zip(self.dispatch.tag_gates, group.box, strict=True)
                checked = targets.meet(
                    (self.dispatch.gate, *(targets.join(by_tag[tag] for tag in chosen) for by_tag, chosen in by_tags))
                )
                yield from (gate for gate in group.requirements if targets.meet((checked, gate)) != checked)


def features(dispatches: Iterable[Dispatch]) -> dict[str, Gate]:
    """For each tag and operand type that a function takes: where at least one form with it exists."""
    found: dict[str, set[Gate]] = {}
    for dispatch in dispatches:
        targets = dispatch.cases[0].leaf.variant.tables.targets
        first = dispatch.cases[0].leaf
        for argument, parameter in zip(first.arguments, dispatch.signature.parameters, strict=True):
            if parameter.family and not parameter.constant:  # the overload takes this one tag
                found.setdefault(parameter.family.by_spelling[first.form[argument.name]].name, set()).add(dispatch.gate)
        for selector, by_tag in zip(dispatch.selectors, dispatch.tag_gates, strict=True):
            for tag in sorted(by_tag.keys() - {ABSENT}):
                found.setdefault(selector.family.tags[tag].name, set()).add(by_tag[tag])
        for case in dispatch.cases:
            for name in case.type_names:
                found.setdefault(name, set()).update(group.gate for group in case.groups)
    return {name: targets.join(gates) for name, gates in found.items()}
