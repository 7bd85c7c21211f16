"""What a build reads in place of a function that came after Hopper, where its target lacks that function.

Such functions are most of the ISA, and few builds can call them. A helper that no kernel reaches may still name them,
so they cannot be left out. Instead, one line stands in for all overloads:

    template <class... Others> PTXGEN_DEVICE void tcgen05_commit(Others...) { PTXGEN_NEEDS_TCGEN05_PTX860(...); }

That takes a result type that no argument decides. Any other late overload keeps its signature, and loses its body.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ptxgen.core.gates import Gate
from ptxgen.core.tables import Tables
from ptxgen.cxx import names, printing
from ptxgen.cxx.signature import Signature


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


def head(name: str, overloads: Sequence[Signature], macro: str) -> str:
    """A signature that takes every call of every overload, for a function that has a `common_result`."""
    first = overloads[0]
    spelled_out = _spelled_out(overloads)
    required = min(spelled_out, *(signature.fewest_arguments for signature in overloads))
    leading = ["detail::any"] * required + ["detail::any = {}"] * (spelled_out - required)
    if leading and first.guard:
        leading.insert(0, "detail::any")
    template = ["class... Others"]
    if first.chosen_result:
        template.insert(0, first.result_parameter)
    elif _have_immediates(overloads):
        template.insert(0, "int...")
    start = f"template <{', '.join(template)}> {macro}_DEVICE {first.result} {names.before_call(name)}("
    return "\n".join(printing.listed(start, [*leading, "Others..."], ")"))


def _spelled_out(overloads: Sequence[Signature]) -> int:
    """How many parameters stand before the pack: all up to the last array, since a pack cannot take a braced list."""
    arrays = (n for signature in overloads for n, p in enumerate(signature.parameters) if p.kind == "array")
    return max(arrays, default=-1) + 1


def leaders(functions: Mapping[str, Sequence[Signature]]) -> dict[str, str]:
    """For the functions with one gate: an earlier one whose name starts theirs, and which refuses their calls for them.

    A refusal costs a compiler twice as much as the rest of a stand-in. So `tcgen05_mma_tmem_a` calls `tcgen05_mma`,
    whose message and macro are right for both. That call has one argument for each in the caller's pack, so a leader
    must take any number of arguments.
    """
    found: dict[str, str] = {}
    able: list[str] = []
    for name, overloads in functions.items():
        if shorter := [earlier for earlier in able if name.startswith(f"{earlier}_")]:
            found[name] = min(shorter, key=len)
        if not _spelled_out(overloads):
            able.append(name)
    return found


def _have_immediates(overloads: Sequence[Signature]) -> bool:
    return any(parameter.kind == "imm" for signature in overloads for parameter in signature.parameters)
