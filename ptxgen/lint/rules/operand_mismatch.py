"""An instruction's operands fit none of its forms.

There are too few or too many, a vector has another length, an address lacks its brackets, or a constant is outside
the values that the instruction takes. ptxas refuses the statement once a build reaches it. Always an error.

Bad:

.. code-block:: cuda

   __device__ void put(uint4* to, uint4 v) {
     asm volatile("st.global.v4.u32 [%0], {%1, %2, %3};" :: "l"(to), "r"(v.x), "r"(v.y), "r"(v.z) : "memory");
   }

Good:

.. code-block:: cuda

   __device__ void put(uint4* to, uint4 v) {
     asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                  :: "l"(to), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w) : "memory");
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, Fault


def check(file: File) -> Iterator[Fault]:
    for analysis, instruction in file.instructions():
        meaning, statement = instruction.meaning, instruction.statement
        if not (meaning and instruction.is_exact) or instruction.flaw:  # which has a rule of its own
            continue
        if instruction.lines_up and not meaning.fit.misfits:
            continue
        misfits = meaning.fit.misfits or ("it has none",)
        message = f"the operands do not fit {statement.opcode}: {analysis.spelling(misfits[0])}"
        yield Fault(ERROR, instruction.offset, message, f"the nearest form is {meaning.spelled.ptx}", analysis.asm)
