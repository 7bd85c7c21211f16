"""Spells an asm statement that serves several forms, for compilers that can splice and for those that cannot.

A statement leaves the tags of its case open: `ld<sem><scope>.b32`. A recent compiler splices each tag's text into the
string. An older one needs a literal string for every form, so it gets the everyday forms written out, in a function of
their own in `detail/literal/`, which no other compiler has to read.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass

from ptxgen.cxx import asm, printing
from ptxgen.cxx.body import Body, Branch
from ptxgen.cxx.tags import Box, Combination, Selector

# Up to this many forms of a case are written out for every compiler.
_MOST_IN_PLACE = 2


@dataclass(frozen=True)
class FormList:
    """A macro that writes out a branch's everyday forms."""

    name: str
    forms: tuple[tuple[str, str], ...]  # the condition of each, and the text of its tags
    complete: bool  # whether the branch has no other forms


def is_spliced(branch: Branch) -> bool:
    return len(branch.case.rows) > _MOST_IN_PLACE and bool(branch.statement.open_slots)


def has_everyday_splices(body: Body) -> bool:
    """Whether older compilers need the body written out. Otherwise they read the same one, and refuse its splices."""
    return any(is_spliced(branch) and branch.case.everyday for branch in body.branches)


def spliced(body: Body, macro: str) -> list[str]:
    """The branches as the wrapper's own header has them."""
    is_refused = not has_everyday_splices(body)  # else no older compiler gets here
    is_refused_once = is_refused and all(map(is_spliced, body.branches))

    def spell(branch: Branch, statement: asm.Statement) -> list[str]:
        if not is_spliced(branch):
            return _in_place(body, branch, statement)
        lines = statement.spliced(branch.case.constants)
        return [_refusal(body, macro), *lines] if is_refused and not is_refused_once else lines

    lines = body.chain(spell, macro)
    return [_refusal(body, macro), *lines] if is_refused_once else lines


class WrittenOut:
    """Writes out the bodies of one header, which share their lists of forms."""

    def __init__(self, macro: str, label: str) -> None:
        self.macro, self.label = macro, label
        self._lists: dict[object, FormList] = {}

    @property
    def form_lists(self) -> list[FormList]:
        return list(self._lists.values())

    def lines(self, body: Body) -> list[str]:
        return body.chain(functools.partial(self._spell, body), self.macro)

    def _spell(self, body: Body, branch: Branch, statement: asm.Statement) -> list[str]:
        case, macro = branch.case, self.macro
        if not is_spliced(branch):
            return _in_place(body, branch, statement)
        if not case.everyday:
            return [_refusal(body, macro), *statement.spliced(case.constants)]
        positions = tuple(case.positions[slot] for slot in statement.open_slots)
        forms = _forms(tuple(body.dispatch.selectors), positions, tuple(sorted(case.everyday)), case.box)
        complete = len(case.everyday) == len(case.rows)
        name = f"{macro}_{self.label}_FORMS_{len(self._lists) + 1}"
        listed = self._lists.setdefault((forms, complete), FormList(name, forms, complete))
        return [
            f"#define {macro}_FORM{statement.as_macro()}",
            f'{listed.name}("{body.subject}")',
            f"#undef {macro}_FORM",
        ]


def _refusal(body: Body, macro: str) -> str:
    return f'{macro}_NEEDS_SPLICING("{body.subject}");'


def _in_place(body: Body, branch: Branch, statement: asm.Statement) -> list[str]:
    """One form, or two in an `if`."""
    if not (slots := statement.open_slots):
        return statement.literal({})
    case, selectors = branch.case, tuple(body.dispatch.selectors)
    places = {slot: case.positions[slot] for slot in slots}
    first, *others = (
        statement.literal({slot: selectors[n].text(form[n]) for slot, n in places.items()}) for form in case.rows
    )
    if not others:
        return first
    test = _test(selectors, next(iter(case.rows)), case.box)
    return [f"if constexpr ({test})", *printing.indented(first), "else", *printing.indented(others[0])]


def _test(selectors: tuple[Selector, ...], form: Combination, box: Box) -> str:
    choices = zip(selectors, form, box, strict=True)
    return " && ".join(selector.test([tag]) for selector, tag, tags in choices if len(tags) > 1)


@functools.lru_cache(maxsize=1024)
def _forms(
    selectors: tuple[Selector, ...], positions: tuple[int, ...], forms: tuple[Combination, ...], box: Box
) -> tuple[tuple[str, str], ...]:
    return tuple(
        (_test(selectors, form, box), ", ".join(f'"{selectors[n].text(form[n])}"' for n in positions)) for form in forms
    )
