"""An instruction writes an operand that is declared as an input.

The compiler believes that an input's register still holds its value afterwards, and goes on using it for that
variable and for any other that is equal to it. The result never reaches the variable on purpose. Always an error.

Bad:

.. code-block:: cuda

   __device__ unsigned next_square(unsigned x) {
     unsigned square;
     asm("add.u32 %1, %1, 1; mul.lo.u32 %0, %1, %1;" : "=r"(square) : "r"(x));
     return square;
   }

Good:

.. code-block:: cuda

   __device__ unsigned next_square(unsigned x) {
     unsigned square;
     asm("{ .reg .u32 t; add.u32 t, %1, 1; mul.lo.u32 %0, t, t; }" : "=r"(square) : "r"(x));
     return square;
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.errors import listing
from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, Fault


def check(file: File) -> Iterator[Fault]:
    for analysis, instruction in file.instructions():
        written = analysis.registers(" ".join(instruction.texts("out", "inout")))
        if inputs := [register for register in dict.fromkeys(written) if register in analysis.inputs]:
            names = listing(map(analysis.spelling, inputs[:8]), "and")
            yield Fault(
                ERROR,
                analysis.inputs[inputs[0]].offset,
                f"{instruction.statement.opcode} writes the input{'s' if inputs[1:] else ''} {names}",
                "make it an output, or write a register that the statement declares with .reg",
                analysis.asm,
            )
