"""An output is written while an input is still to be read, and its constraint has no ``&``.

Without ``&`` the compiler may give the output the register of an input. nvcc and clang both do: for ``x = f(x)`` in a
loop with ``=``, and with ``+`` wherever the input is known to equal the output's initial value, as in ``a += a``. The
later instruction then reads the new value.

It is an error with ``=``, and with ``+`` if the same expression is that input. Otherwise ``+`` gets a warning, since
callers may never pass equal values. Inputs of another width cannot share the register, and do not count. ``--fix``
adds ``&``.

Bad:

.. code-block:: cuda

   __device__ unsigned times_next(unsigned x) {
     unsigned product;
     asm("add.u32 %0, %1, 1; mul.lo.u32 %0, %0, %1;" : "=r"(product) : "r"(x));
     return product;
   }

Good:

.. code-block:: cuda

   __device__ unsigned times_next(unsigned x) {
     unsigned product;
     asm("add.u32 %0, %1, 1; mul.lo.u32 %0, %0, %1;" : "=&r"(product) : "r"(x));
     return product;
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint import fixes
from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        if len(analysis.instructions) < 2 or not (analysis.inputs and analysis.outputs and (flow := analysis.flow)):
            continue
        types = analysis.register_types
        for register, binding in analysis.outputs.items():
            if "&" in binding.constraint:
                continue
            rivals = [name for name in analysis.inputs if types[name][1:] == types[register][1:]]
            if not (rivals and flow.is_written_early(register, rivals)):
                continue
            late = [name for name in rivals if flow.is_written_early(register, [name])]
            same = [
                name for name in late if binding.expression and analysis.inputs[name].expression == binding.expression
            ]
            severity = WARNING if analysis.has_initial_value(register) and not same else ERROR
            message = (
                f"the output {analysis.spelling(register)} is written before the input "
                f"{analysis.spelling((same or late)[0])} is read, and the two may share a register"
            )
            wanted = f"{binding.constraint[:1]}&{binding.constraint[1:]}"
            fix = fixes.constraint(binding, wanted)
            yield Fault(severity, binding.offset, message, f'write "{wanted}"', analysis.asm, fix)
