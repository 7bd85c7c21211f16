"""Lets wrappers share their branches, where those differ only in some words of the opcode.

Each function of `wgmma.mma_async` has a branch for 32 shapes, with up to 128 registers. Those of `..._f32_f16_f16` and
`..._f32_bf16_bf16` are the same but for the types in the opcode. So both call one function in `detail/shared/`, which
splices the words in. A compiler then reads the registers once, and not once for each function.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeVar

from ptxgen.core.lines import Open
from ptxgen.cxx import asm, splicing
from ptxgen.cxx.body import Body, Branch
from ptxgen.cxx.signature import TemplateParameter
from ptxgen.cxx.splicing import WORDS

_T = TypeVar("_T")

# A shorter body costs a compiler little, and reads better with its asm in place.
FEWEST_BRANCHES = 4
# What sharing costs a compiler, in tokens of a body: the shared function with its header, and each wrapper's words.
_COST_OF_FUNCTION = 600
_COST_OF_MEMBER = 200
# `.m64n8k16` has three, so that `k16` can differ between functions while `n8` differs between branches.
_WORD = re.compile(r"\.?[A-Za-z_:]*[0-9]*")


@dataclass(frozen=True, eq=False)
class Shared:
    """The branches that several wrappers have in common."""

    name: str
    body: Body  # of the first wrapper, with the slot `WORDS` open in each opcode
    words: dict[str, str]  # what fills that slot, by the name of the function

    @property
    def support(self) -> str:
        return f"shared/{self.name}"

    @property
    def chain(self) -> splicing.Chain:
        return splicing.chain(self.body, partial(splicing.with_splices, words=list(self.words.values())))

    @property
    def parameter(self) -> TemplateParameter:
        return TemplateParameter(f"{self.name}_words", WORDS)


def find(bodies: Sequence[tuple[str, Body]], name_prefix: str = "") -> dict[Body, Shared]:
    """Takes the bodies of one instruction, each with the name of its function."""
    alike: dict[object, list[tuple[str, Body]]] = {}
    for function, body in bodies:
        if not any(
            branch.staged or branch.watch or branch.workarounds or len(branch.case.leaf.lines) > 1
            for branch in body.branches
        ):
            key = (body.dispatch.signature, body.otherwise, *map(_without_opcode, body.branches))
            alike.setdefault(key, []).append((function, body))
    found: dict[Body, Shared] = {}
    for members in alike.values():
        saved = (len(members) - 1) * members[0][1].size
        pays = saved > _COST_OF_FUNCTION + len(members) * _COST_OF_MEMBER
        if pays and (shared := _shared(dict(members), len(set(found.values())) + 1)):
            shared = replace(shared, name=name_prefix + shared.name)
            found |= {body: shared for _, body in members}
    return found


def _without_opcode(branch: Branch) -> object:
    statement = branch.statement
    around = (branch.assertions, branch.alarms, branch.value_checks, statement.locals, statement.tied, statement.copies)
    lists: list[Sequence[object]] = [*around, statement.outputs, statement.inputs, *statement.text_with([])]
    return branch.condition, statement.effect, statement.returned, branch.new_barrier, *map(tuple, lists)


def _shared(members: dict[str, Body], number: int) -> Shared | None:
    """None unless each function's own words are the same in all of its branches."""
    first = next(iter(members.values()))
    branches, own_words = [], set()
    for parallel in zip(*(body.branches for body in members.values()), strict=True):
        opcodes = [_words(branch.statement.opcode) for branch in parallel]
        start = _common_length(opcodes)
        end = _common_length([opcode[start:][::-1] for opcode in opcodes])
        differing = [opcode[start : len(opcode) - end] for opcode in opcodes]
        if any(isinstance(word, Open) for words in differing for word in words):
            return None
        own_words.add(tuple("".join(map(str, words)) for words in differing))
        opcode = [*opcodes[0][:start], Open(WORDS), *opcodes[0][len(opcodes[0]) - end :]]
        branches.append(replace(parallel[0], statement=parallel[0].statement.with_opcode(opcode)))
    if len(own_words) > 1:
        return None
    stem = first.branches[0].case.leaf.variant.instruction
    name_words = [function.split("_") for function in members]
    name = max("_".join(name_words[0][: _common_length(name_words)]), re.sub(r"\W+", "_", stem), key=len)
    return Shared(
        f"{name}_body_{number}", replace(first, branches=branches), dict(zip(members, own_words.pop(), strict=True))
    )


def _words(opcode: Sequence[asm.Text]) -> list[asm.Text]:
    return [word for part in opcode for word in _words_of(part)]


@cache
def _words_of(part: asm.Text) -> list[asm.Text]:
    is_plain = isinstance(part, str) and re.fullmatch(r"[\w.:]*", part)
    return list(filter(None, _WORD.findall(str(part)))) if is_plain else [part]


def _common_length(lists: Sequence[Sequence[_T]]) -> int:
    """How many items at the start are the same in all."""
    columns = enumerate(zip(*lists, strict=False))
    return next((n for n, column in columns if len(set(column)) > 1), min(map(len, lists)))
