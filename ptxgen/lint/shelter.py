"""Whether the C++ around an asm statement has any access that could move across it and do harm."""

from __future__ import annotations

import bisect
import re
from collections.abc import Sequence

from ptxgen.lint.file import File
from ptxgen.match.matcher import Meaning
from ptxgen.source import addresses, tokens, tree
from ptxgen.source.functions import Function
from ptxgen.source.memory import tree_cache
from ptxgen.source.model import Asm

_NO_CODE = re.compile(rf"{tokens.DIRECTIVE}|{tokens.COMMENT}", re.MULTILINE)
# What the compiler moves no access across.
_BARRIER = re.compile(
    r"__sync(?:threads|warp)\w*\(|__threadfence\w*\("
    r'|(?:__)?asm\b(?:"(?>(?:[^"\\]++|\\.)*)"|[^";])*?"memory"\s*\)'
)
_NO_ACCESS = re.compile(r"_cast$|^__(?:cvta|sync|threadfence)|^(?:min|max|u?int\w*_t)$")  # calls, by their names
_NEARBY = 2000  # characters
_AWAITED = ("awaits_copies", "awaits_sources")


def is_sheltered(asm: Asm, meanings: Sequence[Meaning], file: File) -> bool:
    if asm.in_macro or not (function := file.function_at(asm.start)) or function.around(asm.start, "lambda_expression"):
        return False
    awaited = next((kind for kind in _AWAITED if all(meaning.facts(kind) for meaning in meanings)), "")
    accesses, barriers = _accesses(function, awaited), _barriers(function)
    (last_access, next_access), (last_barrier, next_barrier) = (_around(own, asm) for own in (accesses, barriers))
    loops = function.loops_around(asm.start)
    follows_barrier = last_access < last_barrier and not any(last_barrier < loop.start_byte for loop in loops)
    if any(meaning.stores_through for meaning in meanings):  # a release, which is about what came before it
        return follows_barrier
    if (
        follows_barrier
        and asm.start - last_barrier < _NEARBY
        and _is_neighbour(file.source.text[last_barrier : asm.start])
    ):
        return True
    for loop in loops:
        if next_barrier > loop.end_byte:  # so the start of the loop comes first
            next_access = min(next_access, accesses[bisect.bisect(accesses, loop.start_byte)])
    return next_barrier < next_access


def _is_neighbour(text_from_barrier: str) -> bool:
    """Whether the statement comes straight after the barrier. Its author then seems to count on that."""
    code = _NO_CODE.sub(" ", text_from_barrier)
    return bool(_BARRIER.match(code)) and re.sub(tokens.STRING, "", code).count(";") == 1


def _around(offsets: list[int], asm: Asm) -> tuple[int, int]:
    return offsets[bisect.bisect(offsets, asm.start) - 1], offsets[bisect.bisect(offsets, asm.end)]


@tree_cache(maxsize=1)
def _barriers(function: Function) -> list[int]:
    """Their offsets in order, between those of the function's ends."""
    start, code = function.node.start_byte, _NO_CODE.sub(lambda found: " " * len(found[0]), function.text)
    return [start, *(start + found.start() for found in _BARRIER.finditer(code)), function.node.end_byte]


@tree_cache(maxsize=len(_AWAITED) + 1)
def _accesses(function: Function, awaited: str) -> list[int]:
    """The same for accesses. Those of a caller lie just inside the ends, and a kernel has no caller."""
    shared = {variable for variable in function.variables if "__shared__" in variable.specifiers}
    accesses = list(addresses.accesses(function))
    if awaited and shared and function.is_kernel:
        rivals = (access for access in accesses if access.stores == (awaited == "awaits_sources"))
        offsets = [access.offset for access in rivals if access.places and access.places[-1].variable in shared]
    else:
        calls = (call for call in function.nodes("call_expression") if not _NO_ACCESS.search(tree.callee(call)))
        offsets = [*(access.offset for access in accesses), *(call.start_byte for call in calls)]
    offsets += [use.start_byte for variable in shared if not variable.dimensions for use in function.uses(variable)]
    beyond = 1 if function.is_kernel else -1
    return [function.node.start_byte - beyond, *sorted(offsets), function.node.end_byte + beyond]
