"""The text names an operand that the statement does not have.

Operands count from 0, outputs first, and a ``+`` operand counts once. The compiler refuses the statement, but in a
template or under an ``#if`` only once some build uses it. Always an error.

Bad:

.. code-block:: cuda

   __device__ void twice(unsigned& y, unsigned x) { asm("add.u32 %0, %1, %2;" : "=r"(y) : "r"(x)); }

Good:

.. code-block:: cuda

   __device__ void twice(unsigned& y, unsigned x) { asm("add.u32 %0, %1, %1;" : "=r"(y) : "r"(x)); }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, Fault


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        asm, count = analysis.asm, len(analysis.bindings)
        last = f"the last is {analysis.spelling(f'%{count - 1}')}" if count else "the statement has none"
        missing = [(f"%{number}", index) for number, index in analysis.template.references.items() if number >= count]
        missing += [(f"%[{name}]", index) for name, index in analysis.template.unknown_names.items()]
        for name, index in missing:
            yield Fault(
                ERROR,
                asm.offset_of(index, asm.template[index]),
                f"there is no operand {analysis.spelling(name)}; {last}",
                "add the operand, or correct its number",
                asm,
            )
