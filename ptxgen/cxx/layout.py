"""What one header holds, and which support headers it needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ptxgen.cxx import availability, typed
from ptxgen.cxx.asm import LIST_LENGTHS
from ptxgen.cxx.availability import Check
from ptxgen.cxx.body import FormList
from ptxgen.cxx.wrappers import Function
from ptxgen.spec.gates import Gate, Version
from ptxgen.spec.tables import Tables

# Functions that first came with this version or later are most of the ISA, and few builds can call them.
# Where one cannot be called, a header parses a one-line stand-in instead.
FIRST_PTX_WITH_STAND_INS = Version(8, 6)


@dataclass(frozen=True)
class Layout:
    supports: list[str]  # inside `detail/`
    checks: list[Check]
    form_lists: list[FormList]
    blocks: list[tuple[Check | None, list[Function]]]  # with a check, the functions have stand-ins


def is_late(gate: Gate) -> bool:
    return gate.least >= FIRST_PTX_WITH_STAND_INS


def layout(functions: Sequence[Function], tables: Tables, macro: str) -> Layout:
    wrappers = [wrapper for function in functions for wrapper in function.wrappers]
    blocks: dict[Gate | None, list[Function]] = {}
    for function in functions:
        # A stand-in takes no explicit result type.
        late = is_late(function.gate) and not any(each.signature.chosen_result for each in function.wrappers)
        blocks.setdefault(function.gate if late else None, []).append(function)
    gates = dict.fromkeys([*(gate for wrapper in wrappers for gate in wrapper.body.gates), *filter(None, blocks)])

    parameters = [parameter for wrapper in wrappers for parameter in wrapper.signature.parameters]
    operands = [each for wrapper in wrappers for leaf in wrapper.leaves for each in leaf.operands.values()]
    families = {p.family for p in parameters} | {family for wrapper in wrappers for family in wrapper.signature.hints}
    wanted = {
        "addresses": any(operand.space for operand in operands),
        "constants": any(operand.role == "imm" for operand in operands),
        "holders": any(function.adapters for function in functions) or any(p.kind == "tie" for p in parameters),
        "lists": any(operand.count in LIST_LENGTHS for operand in operands),
        "registers": any(blocks)
        or any(p.peers or p.kind not in ("value", "address", "imm", "tag") for p in parameters)
        or any(each.bits > 64 or (not each.space and each.exact) for each in operands),
    } | {f"tags/{name}": family in families for name, family in tables.families.items()}
    return Layout(
        [name for name, needed in wanted.items() if needed] + typed.supports(operands) or ["core"],
        [availability.check(gate, tables, macro) for gate in gates],
        list(dict.fromkeys(each for wrapper in wrappers for each in wrapper.body.form_lists)),
        [(availability.check(gate, tables, macro) if gate else None, members) for gate, members in blocks.items()],
    )
