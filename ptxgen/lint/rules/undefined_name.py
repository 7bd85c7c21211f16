"""A statement uses a register or a label that nothing declares.

Most often the name is misspelled, or its ``.reg`` was lost in an edit. A name is known if the statement declares it,
or if another statement of the file does and leaves it in scope. An operand that is only read may also be a variable of
C++, so it is reported only if the code has no such word.

It is an error for a guard, a result or a branch's target that stands between the statement's own braces. Otherwise it
is a warning, since a statement in another file may declare the name.

Bad:

.. code-block:: cuda

   __device__ void stop_if(int bad) { asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @q trap; }" :: "r"(bad)); }

Good:

.. code-block:: cuda

   __device__ void stop_if(int bad) { asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p trap; }" :: "r"(bad)); }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.source.analysis import Analysis, Matched
from ptxgen.source.model import SOME_NUMBER
from ptxgen.source.tokens import COMMENT, STRING

_NO_NAME = re.compile(rf"%[0-9]+|_|WARP_SZ|true|false|.*{SOME_NUMBER}.*")


def check(file: File) -> Iterator[Fault]:
    names = {name for name in file.borrowed_names if not _NO_NAME.fullmatch(name)}
    if not names or file.unread:  # which may declare anything
        return
    lent = [analysis.block for analysis in file.statements if _lends_names(analysis)]
    names -= {item.label for block in lent for item in block.items}
    declarations = {(declared.name, declared.count): declared for block in lent for declared in block.declared}
    names = {name for name in names if not any(declared.declares(name) for declared in declarations.values())}
    in_code = set(re.findall(r"\w+", re.sub(f"{COMMENT}|{STRING}", " ", file.source.text))) if names else set()
    for analysis, instruction in file.instructions() if names else ():
        block = analysis.block
        if block.unreadable or instruction.flaw:
            continue
        for name, is_certain in _names(analysis, instruction):
            if name not in names or block.defines(name) or not (is_certain or (name[0] != "%" and name not in in_code)):
                continue
            yield Fault(
                ERROR if is_certain and instruction.item.depth > 0 and not block.open_braces else WARNING,
                instruction.offset,
                f"{instruction.statement.opcode} uses {name}, which is not declared",
                f"correct {name}, or declare it in the statement",
                analysis.asm,
            )


def _lends_names(analysis: Analysis) -> bool:
    """Whether something that it defines may still be in scope after it."""
    block = analysis.block
    depths = [declared.depth for declared in block.declared] + [item.depth for item in block.items if item.label]
    return any(depth <= max(block.open_braces, 0) for depth in depths)


def _names(analysis: Analysis, instruction: Matched) -> Iterator[tuple[str, bool]]:
    """Each with whether it can only be a register or a label."""
    statement = instruction.statement
    targets = (
        statement.operands if statement.words[:1] and statement.words[0] in analysis.matcher.spellings.jumps else ()
    )
    for name in analysis.registers(" ".join((statement.guard, *targets, *instruction.texts("out", "inout")))):
        yield name, True
    for name in analysis.registers(" ".join(instruction.texts("in"))):
        yield name, False
