"""A statement that orders or touches memory has no ``"memory"`` clobber.

Only the clobber tells the compiler that it must not keep a value in a register across the statement, or move an
ordinary load or store past it. ``volatile`` does not promise that. Today's nvcc and clang happen to be as careful
around any volatile statement, so such code usually works, but it rests on something that neither documents.

It is an error for a C++ statement whose purpose is to order other accesses: a barrier, a fence, a wait, an acquire or
a release. It is a warning where the code shows that nothing can cross it: a barrier that the compiler does know, such
as ``__syncthreads()``, runs right before or after it, or the kernel ends there, or it waits for copies and C++ does not
touch the function's shared memory before the next such barrier.

It is also a warning in Python, for a fence that orders asynchronous instructions alone, and for any other access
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

import bisect
import functools
import itertools
import re
from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.match.matcher import Meaning
from ptxgen.scan import addresses, tokens
from ptxgen.scan.functions import Function
from ptxgen.scan.model import Asm

_NEARBY = 2000  # characters in which a neighbouring statement is looked for
_NO_CODE = re.compile(rf"{tokens.DIRECTIVE}|{tokens.COMMENT}", re.MULTILINE)
_BARRIER = (
    r"(?:__sync(?:threads|warp)\w*\([^()]*\)|__threadfence\w*\(\)"
    r'|(?:__)?asm\b(?:"(?:[^"\\]|\\.)*+"|[^";])*?"memory"\s*\))'
)
_BARRIER_FOLLOWS = re.compile(rf"[\s;{{]*+{_BARRIER}")
_BARE_STATEMENT = re.compile(r'\s*asm\s+volatile\s*\(\s*"[^"]*"[\s:]*\)\s*;\s*')  # with no operand to load or store
_MAX_FOLLOWING = 8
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
        is_exposed = ordering and asm.dialect == "c++" and not _is_sheltered(asm, file)
        if is_exposed and all(meaning.facts("awaits_copies") for _, meaning in meanings):
            is_exposed = _may_touch_shared_memory_next(asm, file)
        severity = ERROR if is_exposed else WARNING
        message = (
            f"{instruction.statement.opcode} {'orders' if ordering or fencing else 'accesses'} memory, "
            "but the compiler may move loads and stores past it"
        )
        clobber = '"memory"' if asm.dialect == "c++" else "~{memory}"
        yield Fault(severity, instruction.offset, message, f"add the clobber {clobber}", asm, [asm.add_clobber])


def _is_sheltered(asm: Asm, file: File) -> bool:
    """Whether its neighbour keeps accesses from crossing it, or no code follows it."""
    text = file.source.text
    if _BARRIER_PRECEDES.search(_NO_CODE.sub(" ", text[max(asm.start - _NEARBY, 0) : asm.start])):
        return True
    if _BARRIER_FOLLOWS.match(_NO_CODE.sub(" ", text[asm.end : asm.end + _NEARBY])):
        return True
    if asm.in_macro or not (function := file.function_at(asm.start)):
        return False
    for following in itertools.islice(function.statements_after(asm.start), _MAX_FOLLOWING):
        if following == function.node:
            return function.is_kernel
        code = _NO_CODE.sub(" ", text[following.start_byte : min(following.end_byte, following.start_byte + _NEARBY)])
        if _BARRIER_FOLLOWS.match(code):
            return True
        if not _BARE_STATEMENT.fullmatch(code):
            break
    return False


def _may_touch_shared_memory_next(asm: Asm, file: File) -> bool:
    function = None if asm.in_macro else file.function_at(asm.start)
    if not (function and function.is_kernel and "__shared__" in function.text):
        return True
    accesses, barriers = _shared_accesses_and_barriers(function)
    loops = function.loops_around(asm.start)
    for start in (asm.end, *(loop.start_byte for loop in loops[:1])):
        access, barrier = (offsets[bisect.bisect(offsets, start)] for offsets in (accesses, barriers))
        if access < barrier:
            return True
        if not loops or barrier < loops[0].end_byte:
            break
    return False


@functools.lru_cache(maxsize=1)
def _shared_accesses_and_barriers(function: Function) -> tuple[list[int], list[int]]:
    """Their offsets in order, each list ending with the function's end."""
    shared = {name for name, variable in function.variables.items() if "__shared__" in variable.declaration}
    accesses = (own.offset for own in addresses.accesses(function) if own.places and own.places[-1].name in shared)
    barriers = (function.node.start_byte + found.start() for found in re.finditer(_BARRIER, function.text))
    return [*sorted(accesses), function.node.end_byte], [*barriers, function.node.end_byte]


def _accesses(meaning: Meaning) -> bool:
    has_address = any(references[0].operand.space for references in meaning.operands if references)
    return meaning.effect == "memory" and has_address and not meaning.facts("unordered")
