"""What one header holds, and which support headers it needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ptxgen.cxx import availability, typed
from ptxgen.cxx.asm import LIST_LENGTHS
from ptxgen.cxx.availability import Check
from ptxgen.cxx.body import FormList
from ptxgen.cxx.wrappers import Function
from ptxgen.spec.gates import Gate
from ptxgen.spec.tables import Tables


@dataclass(frozen=True)
class Layout:
    supports: list[str]  # inside `detail/`
    checks: list[Check]
    form_lists: list[FormList]
    blocks: list[tuple[Check | None, list[Function]]]  # with a check, the functions have stand-ins


def is_late(gate: Gate, tables: Tables) -> bool:
    """Whether so few builds have a function that the others should parse a one-line stand-in instead."""
    return gate.least >= tables.compilers.stand_ins_from_ptx


def layout(functions: Sequence[Function], tables: Tables, macro: str, up: str = "") -> Layout:
    """`up` leads from the header to the include folder."""
    wrappers = [wrapper for function in functions for wrapper in function.wrappers]
    blocks: dict[Gate | None, list[Function]] = {}
    for function in functions:
        late = is_late(function.gate, tables) and function.result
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
        "refusal": bool(gates) or any(wrapper.body.needs_splicing for wrapper in wrappers),
    } | {f"tags/{name}": family in families for name, family in tables.families.items()}
    checks = {gate: replace(availability.check(gate, tables, macro), up=up) for gate in gates}
    return Layout(
        ["core", *(name for name, needed in wanted.items() if needed), *typed.supports(operands)],
        list(checks.values()),
        list(dict.fromkeys(each for wrapper in wrappers for each in wrapper.body.form_lists)),
        [(checks[gate] if gate else None, members) for gate, members in blocks.items()],
    )
