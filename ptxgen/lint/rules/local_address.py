"""The address of a local copy is given for an operand that must not be in local memory, such as a tensor map.

Taking the address of a by-value parameter makes the compiler copy it to the thread's stack, unless it is a kernel's
``__grid_constant__`` parameter. The copy engine cannot read it there. It is an error for a kernel's parameter and for
a local variable, and a warning for a parameter of another function, whose copy inlining may remove.

Bad:

.. code-block:: cuda

   __global__ void warm(const CUtensorMap map, int x, int y) {
     asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" :: "l"(&map), "r"(x), "r"(y));
   }

Good:

.. code-block:: cuda

   __global__ void warm(const __grid_constant__ CUtensorMap map, int x, int y) {
     asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" :: "l"(&map), "r"(x), "r"(y));
   }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.scan import functions

_ELSEWHERE = re.compile(r"grid_?const|__shared__|__constant__|\bstatic\b|\bextern\b", re.IGNORECASE)


def check(file: File) -> Iterator[Fault]:
    for operation, fact, function in file.with_fact("not_local"):
        for name in fact.operands:
            span = operation.expression(name)
            address = function.expression(*span) if span else None
            taken = (
                (re.fullmatch(r"&\s*(\w+)(?:\.\w+)*", functions.text(n)) for n in function.origins(address))
                if address
                else ()
            )
            variable = next((function.variables.get(found[1]) for found in taken if found), None)
            if not variable or variable.is_indirect or _ELSEWHERE.search(variable.declaration):
                continue
            if variable.is_parameter and function.is_kernel:
                severity, advice = ERROR, f"declare {variable.name} as const __grid_constant__"
            else:
                severity = WARNING if variable.is_parameter else ERROR
                advice = "refer to the original, in global or constant memory or a __grid_constant__ parameter"
            message = f"{operation.name} cannot read its {name} in local memory, and {variable.name} is a copy there"
            yield Fault(severity, operation.offset, message, advice, operation.asm)
