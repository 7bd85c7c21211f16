"""Data is read through a ``const __restrict__`` pointer after waiting for the previous grid.

Such a pointer, like ``__ldg``, promises that the data does not change while the kernel runs. The compiler then loads
it where it likes, and nvcc does lift such loads above ``griddepcontrol.wait``, memory clobber or not. It is a
warning, since the earlier grid may not write that data.

Bad:

.. code-block:: cuda

   __global__ void follow(const float* __restrict__ from, float* to) {
     ptxgen::griddepcontrol_wait();
     to[threadIdx.x] = from[threadIdx.x];
   }

Good:

.. code-block:: cuda

   __global__ void follow(const float* from, float* to) {
     ptxgen::griddepcontrol_wait();
     to[threadIdx.x] = from[threadIdx.x];
   }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ptxgen.errors import listing
from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.scan import functions

_READ_ONLY = re.compile(r"\bconst\b.*\*.*\b__restrict", re.DOTALL)


def check(file: File) -> Iterator[Fault]:
    for operation, _, function in file.with_fact("awaits_grid"):
        names = [
            name
            for name, variable in function.variables.items()
            if variable.is_parameter
            and _READ_ONLY.search(variable.declaration)
            and any(access.offset > operation.site for access in function.accesses(name))
        ]
        later = (call for call in function.nodes("call_expression") if call.start_byte > operation.site)
        if any(functions.callee(call) == "__ldg" for call in later):
            names.append("__ldg")
        if names:
            yield Fault(
                WARNING,
                operation.offset,
                f"{operation.name} does not hold back the read-only loads through {listing(names, 'and')}",
                "drop __restrict__ and __ldg for whatever the earlier grid writes",
                operation.asm,
            )
