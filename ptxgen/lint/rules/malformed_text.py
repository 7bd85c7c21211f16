"""The text of a statement will not assemble.

A semicolon, a comma or a bracket is missing, a brace has no partner in this or any other statement of the file, or
``%%`` stands where nothing turns it into ``%``: in a C++ statement without a colon, and in Python. Always an error.

Bad:

.. code-block:: cuda

   __device__ void meet() { asm volatile("bar.sync 0" ::: "memory"); }

Good:

.. code-block:: cuda

   __device__ void meet() { asm volatile("bar.sync 0;" ::: "memory"); }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, Fault


def check(file: File) -> Iterator[Fault]:
    opens = any(analysis.block.open_braces > 0 for analysis in file.statements)
    closes = any(analysis.block.open_braces < 0 for analysis in file.statements)
    for analysis in file.statements:
        asm, block = analysis.asm, analysis.block
        for instruction in analysis.instructions:
            if instruction.flaw:
                message = f"in the operands of {instruction.statement.opcode}, {analysis.spelling(instruction.flaw)}"
                yield Fault(ERROR, instruction.offset, message, "correct the punctuation", asm)
        if block.unterminated:
            last = analysis.instructions[-1]
            yield Fault(ERROR, last.offset, f"{last.statement.opcode} has no semicolon", "end it with one", asm)
        if block.open_braces and opens != closes and not (file.unread or block.unreadable):
            message = "a brace is never closed" if opens else "a brace closes nothing"
            yield Fault(ERROR, asm.start, message, "add its partner", asm)
        if (asm.dialect != "c++" or not asm.has_colon) and "%%" in analysis.template.text:
            offset = asm.offset_of(asm.template.index("%%"), "%%")
            yield Fault(ERROR, offset, "ptxas gets both of these percent signs", "write one", asm)
