"""A statement could not be read, so it was not checked.

Its text may come from a macro that is defined on the command line, or from a Python value that is known only at run
time. This is a warning and says nothing against the code. The summary counts such statements even when the rule is
ignored.

Bad:

.. code-block:: cuda

   __device__ void order() { asm volatile("fence.acq_rel." SCOPE ";" ::: "memory"); }

Good:

.. code-block:: cuda

   #define SCOPE "gpu"
   __device__ void order() { asm volatile("fence.acq_rel." SCOPE ";" ::: "memory"); }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault


def check(file: File) -> Iterator[Fault]:
    parts = [(part, None) for part in file.unread] + [(part, a.asm) for a in file.statements for part in a.unread]
    for part, asm in parts:
        yield Fault(WARNING, part.offset, f"the statement was not checked: {part.reason}", "check it yourself", asm)
