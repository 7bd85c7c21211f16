"""Tells PTX from the assembly of CPUs and of AMD's GPUs, which shares both `asm` and some mnemonics with it."""

from __future__ import annotations

import functools
import re

from ptxgen.match import constraints
from ptxgen.match.matcher import Matcher
from ptxgen.match.ptx_text import Statement
from ptxgen.source.analysis import Analysis
from ptxgen.source.cxx_model import Side, model
from ptxgen.source.model import Asm, Source

_OTHER_MACHINE = re.compile(r"x86|i386|amd64|_M_X64|aarch64|__arm|__ARM|riscv|powerpc|ppc64|s390|mips|loongarch")
_PTX_TYPE = re.compile(r"\.(?:pred|[bsuf](?:16|32|64))\b")
_CPU_REGISTER = re.compile(r"%?[qdsrvwx][0-9]{1,2}\b")
_MENTIONS_CUDA = re.compile(r"__(?:device|global)__|__CUDA|_DEVICE\b")


def is_ptx(analysis: Analysis) -> bool:
    asm, block = analysis.asm, analysis.block
    if any(condition.holds and _OTHER_MACHINE.search(condition.text) for condition in asm.conditions):
        return False
    if asm.dialect == "inline_ptx":
        return bool(block.items or block.unreadable)
    if any(declared.words[0] == "reg" for declared in block.declared):
        return True
    statements = [item.statement for item in block.items if item.statement and item.statement.opcode]
    if any(_CPU_REGISTER.match(text.lstrip("{[")) for statement in statements for text in statement.operands):
        return False
    if not statements:  # such as the brace that closes what an earlier statement opened
        return block.open_braces != 0 or any(_PTX_TYPE.search(text) for _, text in block.unreadable)
    has_own_letters = all(b.letter in constraints.LETTERS or b.letter.isdecimal() for b in asm.bindings)
    if set(asm.clobbers) - {"memory"} and not has_own_letters:
        return False
    is_terminated = ";" in asm.template
    # No other assembly for CUDA files has both modifiers and semicolons, so this is PTX even with a misspelled name.
    is_cuda = is_terminated and has_own_letters and may_hold_ptx(asm.source)
    if is_cuda and any(len(statement.words) > 1 for statement in statements):
        return True
    if any(_looks_like_ptx(statement, analysis.matcher, is_terminated, has_own_letters) for statement in statements):
        return True
    # `add %0, %1, %2;` lacks its type in PTX, and is right on a CPU.
    is_known = any(analysis.matcher.names_a_spec(statement.words[0]) for statement in statements)
    return is_cuda and is_known and _is_device_code(asm)


def _is_device_code(asm: Asm) -> bool:
    return asm.source.is_python or model(asm.source).side_at(asm.site) is Side.DEVICE


def _looks_like_ptx(statement: Statement, matcher: Matcher, is_terminated: bool, has_own_letters: bool) -> bool:
    """No one sign is enough, since a statement with a mistake in it lacks some of them."""
    is_known = matcher.names_a_spec(statement.words[0])
    if _PTX_TYPE.search(statement.opcode):
        return sum((is_known, is_terminated, has_own_letters)) >= 2
    if not (is_known and has_own_letters):
        return False
    has_modifiers = len(statement.words) > 1
    if has_modifiers and is_terminated:
        return True
    return (has_modifiers or is_terminated) and bool(matcher.forms(statement.words))


@functools.lru_cache(maxsize=1)
def may_hold_ptx(source: Source) -> bool:
    """Whether the file is one for CUDA, going by its name or its words."""
    return source.path.suffix.lower() in (".cu", ".cuh", ".py") or bool(_MENTIONS_CUDA.search(source.text))
