"""A statement that orders or touches memory has no ``"memory"`` clobber.

Only the clobber tells the compiler that it must not keep a value in a register across the statement, or move an
ordinary load or store past it. ``volatile`` does not promise that. Today's nvcc and clang happen to be as careful
around any volatile statement, so such code usually works, but it rests on something that neither documents.

It is an error for a C++ statement whose purpose is to order other accesses: a barrier, a fence, a wait, an acquire or
a release. It is a warning where the function shows that nothing is there to cross it: no access or call stands between
it and a barrier that the compiler does know, such as ``__syncthreads()`` or the kernel's end. For a release, that
barrier has to come before it. After a kernel's wait for copies, only accesses to its shared memory count.

It is also a warning in Python, for a fence that orders only certain instructions, and for any other access
through an address, since C++ may never touch that memory. Prefetches, read-only loads and other instructions without
an address are not reported. ``--fix`` adds the clobber.

Bad:

.. code-block:: cuda

   __device__ void wait_for_copies() { asm volatile("cp.async.wait_all;"); }

Good:

.. code-block:: cuda

   __device__ void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.lint.shelter import is_sheltered
from ptxgen.match.matcher import Meaning


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        asm = analysis.asm
        if "memory" in asm.clobbers:
            continue
        meanings = [(instruction, instruction.meaning) for instruction in analysis.instructions if instruction.meaning]
        ordering = [instruction for instruction, meaning in meanings if meaning.facts("synchronizes")]
        # Triton's users have `is_pure` alone, and its own helpers write no clobbers.
        touching = [instruction for instruction, meaning in meanings if _accesses(meaning) and asm.dialect != "triton"]
        fencing = [instruction for instruction, meaning in meanings if meaning.facts("fences_some")]
        if not (ordering or fencing or touching):
            continue
        instruction = (ordering or fencing or touching)[0]
        is_exposed = ordering and asm.dialect == "c++" and not is_sheltered(asm, [own for _, own in meanings], file)
        severity = ERROR if is_exposed else WARNING
        message = (
            f"{instruction.statement.opcode} {'orders' if ordering or fencing else 'accesses'} memory, "
            "but the compiler may move loads and stores past it"
        )
        clobber = '"memory"' if asm.dialect == "c++" else "~{memory}"
        yield Fault(severity, instruction.offset, message, f"add the clobber {clobber}", asm, [asm.add_clobber])


def _accesses(meaning: Meaning) -> bool:
    has_address = any(references[0].operand.space for references in meaning.operands if references)
    return meaning.effect == "memory" and has_address and not meaning.facts("unordered")
