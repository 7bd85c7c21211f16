"""A statement that has an effect, or whose result can change, is not marked as such.

The compiler takes a statement with outputs and without ``volatile`` for a pure function of its inputs. It drops the
statement if nothing uses the outputs, merges two that look the same, and lifts one out of a loop. The same holds in
CuTe DSL without ``has_side_effects=True``, even with a memory clobber, and in Triton with ``is_pure=True``.

It is an error for a statement that stores, synchronises, polls or reads a clock. It is a warning for a plain load and
for a warp-wide instruction, where the author may know that merging does no harm. It is a warning too for a C++
statement with a memory clobber, which nvcc and clang keep in its place although neither promises to. ``--fix`` adds
the mark.

Bad:

.. code-block:: cuda

   __device__ unsigned take_ticket(unsigned* counter) {
     unsigned ticket;
     asm("atom.global.add.u32 %0, [%1], 1;" : "=r"(ticket) : "l"(counter));
     return ticket;
   }

Good:

.. code-block:: cuda

   __device__ unsigned take_ticket(unsigned* counter) {
     unsigned ticket;
     asm volatile("atom.global.add.u32 %0, [%1], 1;" : "=r"(ticket) : "l"(counter) : "memory");
     return ticket;
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.match.matcher import Meaning

_MARKS = {"c++": "volatile", "cute": "has_side_effects=True", "triton": "is_pure=False"}


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        asm = analysis.asm
        if asm.volatile:
            continue
        found = [
            (*verdict, instruction)
            for instruction in analysis.instructions
            if instruction.meaning and (verdict := _verdict(instruction.meaning, bool(analysis.outputs)))
        ]
        if found:
            severity, risk, instruction = min(found, key=lambda entry: entry[0] != ERROR)
            mark = _MARKS[asm.dialect]
            message = f"{instruction.statement.opcode} {risk}, since the statement lacks {mark}"
            if asm.dialect == "c++" and "memory" in asm.clobbers:
                severity = WARNING
            yield Fault(severity, instruction.offset, message, f"write {mark}", asm, [asm.add_volatile])


def _verdict(meaning: Meaning, has_outputs: bool) -> tuple[str, str] | None:
    # The carry flag has a rule of its own.
    if meaning.effect == "pure" or meaning.uses.carry_flag:
        return None
    if not has_outputs:
        return ERROR, "may be dropped"
    if meaning.stores_through or meaning.facts("synchronizes"):
        return ERROR, "may be dropped, merged with another or moved"
    if meaning.facts("polls"):
        return ERROR, "may be merged with another or lifted out of a loop"
    return None if meaning.facts("unordered") else (WARNING, "may be merged with another or moved")
