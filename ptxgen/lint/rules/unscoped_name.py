"""A label or a ``.reg`` stands outside braces.

The compiler copies the statement's text wherever it inlines the function or unrolls a loop, and ptxas refuses the
second definition of the name. Braces make a scope for each copy, and ``%=`` makes a name unique.

It is an error in a C++ function that may be inlined. It is a warning in a kernel, which may have one copy only, and
in Python. A name that another statement uses has to stand outside, and is not reported.

Bad:

.. code-block:: cuda

   __device__ void square_twice(unsigned& x) {
     asm(".reg .u32 t; mul.lo.u32 t, %0, %0; mul.lo.u32 %0, t, t;" : "+r"(x));
   }

Good:

.. code-block:: cuda

   __device__ void square_twice(unsigned& x) {
     asm("{ .reg .u32 t; mul.lo.u32 t, %0, %0; mul.lo.u32 %0, t, t; }" : "+r"(x));
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.source import template


def check(file: File) -> Iterator[Fault]:
    open_braces = 0  # from earlier statements
    for analysis in file.statements:
        asm, block = analysis.asm, analysis.block
        names = [(item.index, item.label) for item in block.items if item.label and item.depth <= 0]
        names += [(name.index, name.name) for name in block.declared if name.words[0] == "reg" and name.depth <= 0]
        exposed = [(index, name) for index, name in names if template.UNIQUE not in name]
        if exposed and not open_braces and analysis.instructions and not _is_shared(file, exposed):
            index, name = min(exposed)
            function = file.function_at(asm.site)
            is_single = function and (function.is_kernel or any("noinline" in word for word in function.specifiers))
            yield Fault(
                WARNING if is_single or asm.dialect != "c++" else ERROR,
                analysis.offset_of(index, analysis.template.text[index]),
                f"{name} is defined outside braces, so a second copy of the statement will not assemble",
                "put the statement's text between { and }",
                asm,
            )
        open_braces = max(open_braces + block.open_braces, 0)


def _is_shared(file: File, names: list[tuple[int, str]]) -> bool:
    return any(name in file.borrowed_names for _, name in names)
