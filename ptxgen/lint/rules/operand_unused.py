"""An operand is declared, and no instruction uses it.

Most often a number in the text is wrong. An ``=`` output that nothing writes is an error, since its variable ends up
with garbage. An unused input is a warning, since it may be there to keep a value alive, or be shared by the branches
of a macro. An unused ``+`` operand is the usual way to pin a register to a wait, and is not reported. Nor is the
dummy output that Triton demands.

Bad:

.. code-block:: cuda

   __device__ void add(unsigned& sum, unsigned a, unsigned b) {
     asm("add.u32 %0, %1, %1;" : "=r"(sum) : "r"(a), "r"(b));
   }

Good:

.. code-block:: cuda

   __device__ void add(unsigned& sum, unsigned a, unsigned b) {
     asm("add.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault


def check(file: File) -> Iterator[Fault]:
    # An operand counts as used if any reading of the statement uses it.
    used: dict[int, set[int]] = {}
    for analysis in file.statements:
        offsets = (analysis.asm.bindings[n].offset for n in analysis.template.references if n < len(analysis.bindings))
        used.setdefault(analysis.asm.start, set()).update(offsets)
    for analysis in file.statements:
        asm = analysis.asm
        for register, binding in analysis.bindings.items():
            if int(register[1:]) in analysis.template.references or register in analysis.ties:
                continue
            if register in analysis.blank_outputs:
                if asm.dialect == "triton" and len(analysis.outputs) == 1 and asm.volatile:
                    continue
                message = f"nothing writes the output {analysis.spelling(register)}"
                yield Fault(ERROR, binding.offset, message, "use it in the text, or remove it", asm)
            elif not binding.is_output and binding.offset not in used[asm.start]:
                message = f"nothing reads the input {analysis.spelling(register)}"
                yield Fault(WARNING, binding.offset, message, "use it in the text, or remove it", asm)
