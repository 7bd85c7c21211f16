"""What a build reads in place of a function that came after Hopper, where its target lacks that function.

Such functions are most of the ISA, and few builds can call them. A helper that no kernel reaches may still name them,
so they cannot be left out. Instead, one line stands in for all overloads:

    template <class... Others> PTXGEN_DEVICE void tcgen05_commit(Others...) { PTXGEN_NEEDS_TCGEN05_PTX860(...); }

That takes a result type that no argument decides. Any other late overload keeps its signature, and loses its body.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ptxgen.core.gates import Gate
from ptxgen.core.tables import Tables
from ptxgen.cxx.signature import Signature, TemplateParameter, result_parameter


class StandIn(NamedTuple):
    """A signature that takes every call of every overload. Parameters of any type stand before a pack."""

    explicit: TemplateParameter | None  # takes the template arguments of a call
    required: int
    optional: int


def is_late(gate: Gate, tables: Tables) -> bool:
    return gate.least >= tables.compilers.stand_ins_from_ptx


def common_result(overloads: Sequence[Signature]) -> str:
    """The result type of every call; empty if it depends on the arguments."""
    first = overloads[0]
    if any((other.result, other.chosen_result) != (first.result, first.chosen_result) for other in overloads):
        return ""
    # `Result` follows the immediates in the template's parameters, and a stand-in takes any number of those.
    is_nameable = first.chosen_result and not _have_immediates(overloads)
    return first.result if first.has_fixed_result or is_nameable else ""


def build(overloads: Sequence[Signature], tables: Tables) -> StandIn:
    """For a function that has a `common_result`."""
    first, count = overloads[0], spelled_out(overloads)
    required = min(count, *(signature.fewest_arguments for signature in overloads))
    explicit = TemplateParameter("int...") if _have_immediates(overloads) else None
    if first.chosen_result:
        explicit = result_parameter(first.chosen_result, tables)
    return StandIn(explicit, required + 1 if count and first.guard else required, count - required)


def spelled_out(overloads: Sequence[Signature]) -> int:
    """How many parameters stand before the pack: all up to the last array, since a pack cannot take a braced list."""
    arrays = (n for signature in overloads for n, p in enumerate(signature.parameters) if p.kind == "array")
    return max(arrays, default=-1) + 1


def leaders(names: Iterable[str]) -> dict[str, str]:
    """For the functions with one gate: an earlier one whose name is part of theirs, and which refuses calls for them.

    A refusal costs a compiler more than the rest of a stand-in. So `cvt_rn_relu_pzo_f16_f32` calls
    `cvt_rn_pzo_f16_f32`, whose message and macro are right for both.
    """
    found: dict[str, str] = {}
    refusing: list[str] = []
    for name in names:
        if shorter := [earlier for earlier in refusing if _is_part(earlier, name)]:
            found[name] = min(shorter, key=len)
        else:
            refusing.append(name)
    return found


def _is_part(short: str, long: str) -> bool:
    """Whether the long name has all words of the short one, in their order."""
    rest = iter(long.split("_"))
    return all(word in rest for word in short.split("_"))


def _have_immediates(overloads: Sequence[Signature]) -> bool:
    return any(parameter.kind == "imm" for signature in overloads for parameter in signature.parameters)
