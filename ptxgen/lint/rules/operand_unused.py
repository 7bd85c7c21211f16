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

from ptxgen.errors import listing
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
        unused = {
            register: binding
            for register, binding in analysis.bindings.items()
            if int(register[1:]) not in analysis.template.references and register not in analysis.ties
        }
        is_dummy = asm.dialect == "triton" and len(analysis.outputs) == 1 and asm.volatile
        outputs = [] if is_dummy else [register for register in unused if register in analysis.blank_outputs]
        inputs = [name for name, given in unused.items() if not given.is_output and given.offset not in used[asm.start]]
        for severity, words, names in ((ERROR, "writes the output", outputs), (WARNING, "reads the input", inputs)):
            if names:
                message = f"nothing {words}{'s' if names[1:] else ''} {listing(map(analysis.spelling, names), 'and')}"
                yield Fault(severity, unused[names[0]].offset, message, "use it in the text, or remove it", asm)
