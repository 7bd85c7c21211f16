"""The statements that pass the carry flag to each other, which are converted all or none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ptxgen.source.analysis import Analysis
from ptxgen.source.cxx_model import SourceModel


def _roles(analysis: Analysis) -> list[str]:
    """What each instruction that has to do with the flag does with it: `in`, `out` or `inout`."""
    meanings = (instruction.meaning for instruction in analysis.instructions)
    return [meaning.uses.carry_flag for meaning in meanings if meaning and meaning.uses.carry_flag]


def _takes(analysis: Analysis) -> bool:
    return _roles(analysis)[:1] in (["in"], ["inout"])


def _gives(analysis: Analysis) -> bool:
    return _roles(analysis)[-1:] in (["out"], ["inout"])


def _is_open_ended(links: Sequence[Analysis]) -> bool:
    return _takes(links[0]) or _gives(links[-1])


def chains(statements: Sequence[Analysis], model: SourceModel) -> list[list[int]]:
    """Each as the starts of its statements.

    The links of one function make one chain. Where a carry comes from outside, as it does with a helper or a macro for
    each instruction, all the functions and macros that may pass one on make a single chain.
    """
    by_owner: dict[object, list[Analysis]] = defaultdict(list)
    for link in (link for link in statements if _takes(link) or _gives(link)):
        by_owner[None if link.asm.in_macro else model.function_at(link.asm.start)].append(link)
    in_macros = by_owner.pop(None, [])
    found = list(by_owner.values())
    if any(map(_takes, (*in_macros, *(links[0] for links in found)))) or in_macros:
        open_ended = list(filter(_is_open_ended, found))
        found = [links for links in found if not _is_open_ended(links)]
        found.append([*in_macros, *(link for links in open_ended for link in links)])
    return [sorted(link.asm.start for link in links) for links in found if any(map(_takes, links))]
