"""Which forms a call selects that passes its tags as arguments, as C++ does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ptxgen.api.functions import Function, Site
from ptxgen.api.leaves import Leaf
from ptxgen.core import choice
from ptxgen.core.arguments import Argument
from ptxgen.core.choice import Candidate, Request
from ptxgen.core.languages import CXX
from ptxgen.core.model import Form
from ptxgen.core.product import Slot
from ptxgen.core.tables import Family, Tag


class GivenTag(NamedTuple):
    family: Family
    tag: Tag


def sites(function: Function, arguments: Sequence[GivenTag | Argument]) -> list[Site]:
    """One site if the arguments tell the form, and several if some of them are `UNKNOWN`.

    Where the values fit no form, the tags alone decide, since C++ has conversions of which nothing is known here.
    """
    values = [argument for argument in arguments if not isinstance(argument, GivenTag)]
    found = [
        Site(form, overload, leaf)
        for overload in function.overloads
        for leaf in overload.leaves
        for form in _with_tags(leaf, arguments)
    ]
    if len(found) < 2:
        return found
    candidates = [_candidate(site, len(values)) for site in found]
    chosen = set(map(id, choice.possible(candidates, Request(CXX, values))))
    return [site for site, candidate in zip(found, candidates, strict=True) if id(candidate) in chosen or not chosen]


def _candidate(site: Site, count: int) -> Candidate:
    """For a call with `count` values. The immediates that it leaves out are template arguments."""
    pairs = [pair for pair in zip(site.leaf.arguments, site.overload.parameters, strict=True) if not pair[1].family]
    fixed = [operand.name for operand, parameter in pairs if parameter.kind == "value" and not parameter.selects]
    return Candidate(site.form, site.leaf.statement, [operand.name for operand, _ in pairs[:count]], fixed=fixed)


def _with_tags(leaf: Leaf, arguments: Sequence[GivenTag | Argument]) -> Iterator[Form]:
    """The forms of the leaf that take as many arguments, and these tags."""
    hints = {given.family: given.tag for given in arguments if isinstance(given, GivenTag) and given.family.hint}
    placed = [given for given in arguments if not (isinstance(given, GivenTag) and given.family.hint)]
    if len(placed) > len(leaf.arguments) or not hints.keys() <= {slot.family for slot in leaf.hints}:
        return
    wanted = {slot.name: hints[slot.family].spellings if slot.family in hints else ("",) for slot in leaf.hints}
    for parameter, given in zip_longest(leaf.arguments, placed):
        if isinstance(parameter, Slot):
            if not (isinstance(given, GivenTag) and given.family is parameter.family):
                return
            wanted[parameter.name] = given.tag.spellings
        elif isinstance(given, GivenTag) or (
            given is None and parameter.default is None and parameter.role not in ("imm", "tie")
        ):
            return
    forms = (Form(leaf.variant, row) for row in leaf.rows)
    yield from (form for form in forms if all(form[name] in values for name, values in wanted.items()))
