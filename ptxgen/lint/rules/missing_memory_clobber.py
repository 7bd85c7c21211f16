"""A statement that orders or touches memory has no ``"memory"`` clobber.

Only the clobber tells the compiler that it must not keep a value in a register across the statement, or move an
ordinary load or store past it. ``volatile`` does not promise that. Today's nvcc and clang happen to be as careful
around any volatile statement, so such code usually works, but it rests on something that neither documents.

It is an error for a C++ statement whose purpose is to order other accesses: a barrier, a fence, a wait, an acquire or
a release. It is a warning if a barrier that the compiler does know, such as ``__syncthreads()``, stands right beside
it, and at the very end of a kernel. It is also a warning in Python, for a fence that orders asynchronous instructions
alone, and for any other access through an address, since C++ may never touch that memory. Prefetches, read-only loads
and other instructions without an address are not reported. ``--fix`` adds the clobber.

Bad:

.. code-block:: cuda

   __device__ void wait_for_copies() { asm volatile("cp.async.wait_all;"); }

Good:

.. code-block:: cuda

   __device__ void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.match.matcher import Meaning
from ptxgen.scan import tokens
from ptxgen.scan.model import Asm

_NEARBY = 2000  # characters in which a neighbouring statement is looked for
_NO_CODE = re.compile(rf"{tokens.DIRECTIVE}|{tokens.COMMENT}", re.MULTILINE)
_BARRIER = (
    r"(?:__sync(?:threads|warp)\w*\([^()]*\)|__threadfence\w*\(\)"
    r'|(?:__)?asm\b(?:"(?:[^"\\]|\\.)*+"|[^";])*?"memory"\s*\))'
)
_BARRIER_FOLLOWS = re.compile(rf"[\s;}}]*+{_BARRIER}")
_BARRIER_PRECEDES = re.compile(rf"{_BARRIER}[\s;]*+\Z")


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        asm = analysis.asm
        if "memory" in asm.clobbers:
            continue
        meanings = [(instruction, instruction.meaning) for instruction in analysis.instructions if instruction.meaning]
        ordering = [instruction for instruction, meaning in meanings if meaning.facts("synchronizes")]
        # Triton's users have `is_pure` alone, and its own helpers write no clobbers.
        touching = [instruction for instruction, meaning in meanings if _accesses(meaning) and asm.dialect != "triton"]
        fencing = [instruction for instruction, meaning in meanings if meaning.facts("fences_async")]
        if not (ordering or fencing or touching):
            continue
        instruction = (ordering or fencing or touching)[0]
        severity = ERROR if ordering and asm.dialect == "c++" and not _is_sheltered(asm, file) else WARNING
        message = (
            f"{instruction.statement.opcode} {'orders' if ordering or fencing else 'accesses'} memory, "
            "but the compiler may move loads and stores past it"
        )
        clobber = '"memory"' if asm.dialect == "c++" else "~{memory}"
        yield Fault(severity, instruction.offset, message, f"add the clobber {clobber}", asm, [asm.add_clobber])


def _is_sheltered(asm: Asm, file: File) -> bool:
    """Whether its neighbour keeps accesses from crossing it, or no code follows it."""
    text = file.source.text
    before = _NO_CODE.sub(" ", text[max(asm.start - _NEARBY, 0) : asm.start])
    if _BARRIER_FOLLOWS.match(_NO_CODE.sub(" ", text[asm.end : asm.end + _NEARBY])):
        return True
    if _BARRIER_PRECEDES.search(before):
        return True
    function = file.function_at(asm.start) if "__global__" in text else None
    if not (function and function.is_kernel) or function.loops_around(asm.start):
        return False
    rest = text[asm.end : function.node.end_byte]
    return len(rest) < _NEARBY and not _NO_CODE.sub("", rest).strip(" \t\r\n;}")


def _accesses(meaning: Meaning) -> bool:
    has_address = any(references[0].operand.space for references in meaning.operands if references)
    return meaning.effect == "memory" and has_address and not meaning.facts("unordered")
