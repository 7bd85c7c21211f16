"""An output is read before it is written, and its constraint is ``=``.

With ``=`` the compiler need not put the variable's value in the register, so the instruction reads whatever is there.
It is an error, except that an accumulator is only a warning, since another operand may tell the instruction to ignore
it. ``xor %0, %0, %0`` and the like, whose result does not depend on the value, are not reported. ``--fix`` writes
``+``.

Bad:

.. code-block:: cuda

   __device__ void add_to(unsigned& sum, unsigned x) { asm("add.u32 %0, %0, %1;" : "=r"(sum) : "r"(x)); }

Good:

.. code-block:: cuda

   __device__ void add_to(unsigned& sum, unsigned x) { asm("add.u32 %0, %0, %1;" : "+r"(sum) : "r"(x)); }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint import fixes
from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        if not (analysis.blank_outputs and (flow := analysis.flow)):
            continue
        for register, binding in analysis.blank_outputs.items():
            if (position := flow.first_read_of_initial_value(register)) is None:
                continue
            instruction = analysis.instruction_at(position)
            accumulates = register in analysis.registers(" ".join(instruction.texts("inout")))
            advice, fix = fixes.initialised(file, analysis, register)
            message = (
                f"{instruction.statement.opcode} reads the output {analysis.spelling(register)} before it is written"
            )
            yield Fault(WARNING if accumulates else ERROR, binding.offset, message, advice, analysis.asm, [fix])
