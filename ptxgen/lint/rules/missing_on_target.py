"""An instruction does not exist on a target that the code is built for.

The rule needs ``--target`` or the ``targets`` setting. It follows ``#if`` on ``__CUDA_ARCH__`` and its kin, and is
silent under a condition that rests on macros of your own.

It is an error in a kernel or a plain ``__device__`` function, and where an ``#if`` on the architecture lets the
target in. In an inline function or a template it is a warning, since a build that never calls the helper is fine.
This example is for ``--target sm_80``.

Bad:

.. code-block:: cuda

   __global__ void follow() { asm volatile("griddepcontrol.launch_dependents;" ::: "memory"); }

Good:

.. code-block:: cuda

   __global__ void follow() {
   #if __CUDA_ARCH__ >= 900
     asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
   #endif
   }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ptxgen.errors import listing
from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.scan import functions

_CHOICE_IN_CXX = re.compile(r"NV_IF_|NV_DISPATCH_|if\s*(?:constexpr\s*)?\([^)]*__CUDA_ARCH__")


def check(file: File) -> Iterator[Fault]:
    for analysis, instruction in file.instructions() if file.build.targets else ():
        if not (instruction.meaning and instruction.is_exact):
            continue
        asm, forms = analysis.asm, instruction.meaning.forms
        table = forms[0].variant.tables.targets
        # Forms that fit as well may differ in their gates, and ptxas takes the statement if it has any of them.
        gate = table.meet((table.join(instruction.meaning.gates), *(form.gate for form in forms[1:])))
        lacking = [
            target.name for target in file.build.reaching(asm.conditions, True) if target.name not in gate.versions
        ]
        if not lacking:
            continue
        function = file.function_at(asm.site)
        if function and _CHOICE_IN_CXX.search(functions.text(function.node)):
            continue
        is_let_in = any(
            re.search(r"__CUDA_ARCH__\)?[<>=]", condition.text) and condition.holds for condition in asm.conditions
        )
        name = " of ".join((instruction.statement.opcode, *instruction.statement.operands[-1:][: len(forms) - 1]))
        yield Fault(
            ERROR if is_let_in or (function and function.is_always_compiled) else WARNING,
            instruction.offset,
            f"{name} does not exist on {listing(lacking)}",
            f"it needs {table.describe(gate)}; keep other targets from reaching it",
            asm,
        )
