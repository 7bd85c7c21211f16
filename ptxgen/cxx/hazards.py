"""The warnings that headers give for a spec's hazards.

Each hazard becomes a macro in `detail/hazards/INSTRUCTION.cuh`. A wrapper calls it in the branches that hold an
affected form, with a test of the tags:

    PTXGEN_WARN_ATOM_REMOTE_ATOMIC(Space == dot_space::cluster);

In a build that the hazard hits, the macro calls a deprecated function, whose message says what goes wrong. In any
other build it is empty.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ptxgen.cxx import availability, tags
from ptxgen.cxx.cases import Case
from ptxgen.cxx.tags import Selector
from ptxgen.spec.gates import Version
from ptxgen.spec.hazards import Hazard
from ptxgen.spec.model import Instruction

# What nvcc, NVRTC or clang defines for each of a hazard's flags.
_FLAG_TESTS = {
    "rdc": "(defined(__CUDACC_RDC__) || defined(__CLANG_RDC__))",
    "debug": "defined(__CUDACC_DEBUG__)",
}


class HazardWarning(NamedTuple):
    macro: str  # what wrappers call
    function: str  # the deprecated one
    switch: str  # the macro that a user defines to turn it off
    conditions: list[str]  # for `#if`; all hold in a build that is hit
    literal: str  # the message, as a C++ string


def support(stem: str) -> str:
    """The name, inside `detail/`, of the header with an instruction's warnings."""
    return f"hazards/{stem}"


def _macro(instruction: str, hazard: Hazard, prefix: str) -> str:
    stem = instruction.replace("::", "_").replace(".", "_")
    return f"{prefix}_WARN_{stem}_{hazard.name}".upper()


def calls(case: Case, selectors: Sequence[Selector], prefix: str) -> list[list[str]]:
    """The statements that make one branch of a wrapper warn, each as its lines."""
    variant, lines = case.leaf.variant, []
    for hazard in variant.hazards:
        if affected := frozenset(chosen for chosen, row in case.rows.items() if hazard in variant.hazards_of(row)):
            test = tags.condition(selectors, affected, case.box) or "true"
            lines.append([f"{_macro(variant.instruction, hazard, prefix)}({test});"])
    return lines


def warnings(instruction: Instruction, prefix: str) -> list[HazardWarning]:
    found = []
    for hazard in instruction.hazards:
        switch = f"{prefix}_ALLOW_{hazard.name.upper()}"
        message = f"{instruction.name} is {hazard.harm} in this build. {hazard.message} Define {switch} to accept this."
        found.append(
            HazardWarning(
                _macro(instruction.name, hazard, prefix),
                f"{instruction.stem}_{hazard.name}",
                switch,
                _conditions(instruction, hazard, prefix),
                _literal(message),
            )
        )
    return found


def _conditions(instruction: Instruction, hazard: Hazard, prefix: str) -> list[str]:
    tables = instruction.variants[0].tables
    # A target that lacks the forms is not warned of them, since a helper that no kernel reaches may call them there.
    gates = {
        variant.gate_of(row)
        for variant in instruction.variants
        for row in variant.rows
        if hazard in variant.hazards_of(row)
    }
    hit = {name: ptx for name, ptx in tables.targets.join(gates).versions.items() if name in hazard.targets}
    conditions = [f"({availability.condition(tables.targets.gate(hit), tables, prefix)})" if hit else "0"]
    if hazard.first:
        conditions.append(f"{prefix}_CUDA >= {_number(hazard.first)}")
    if hazard.last:
        conditions.append(f"{prefix}_CUDA <= {_number(hazard.last)}")
    return conditions + [_FLAG_TESTS[flag] for flag in sorted(hazard.flags)]


def _number(toolkit: Version) -> int:
    """CUDA 12.4 is 1204."""
    return toolkit.major * 100 + toolkit.minor


def _literal(text: str) -> str:
    """Question marks are escaped too, since two of them can start a trigraph. nvcc would print a backquote as `?`."""
    return '"' + re.sub(r'[\\"?]', r"\\\g<0>", text.replace("`", "'")) + '"'
