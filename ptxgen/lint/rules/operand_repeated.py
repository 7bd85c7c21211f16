"""A vector names the same operand twice.

In a destination it is an error, since one result overwrites another. A source may repeat a value on purpose, so it is
reported, as a warning, only if the statement also has an operand that it never uses. Two outputs with the same
variable get a warning too.

Bad:

.. code-block:: cuda

   __device__ void split(unsigned& low, unsigned& high, unsigned long long x) {
     asm("mov.b64 {%0, %0}, %2;" : "=r"(low), "+r"(high) : "l"(x));
   }

Good:

.. code-block:: cuda

   __device__ void split(unsigned& low, unsigned& high, unsigned long long x) {
     asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(x));
   }
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.source.model import Binding

_ON_PURPOSE = re.compile(r"\+\+|--|^_+$|dummy|unused|ignore|discard|sink", re.IGNORECASE)


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        firsts: dict[str, Binding] = {}
        for binding in analysis.outputs.values():
            is_repeated = firsts.setdefault(binding.expression, binding) is not binding
            if is_repeated and binding.expression and not _ON_PURPOSE.search(binding.expression):
                message = f"two outputs go to {binding.expression}, so one result is lost"
                yield Fault(WARNING, binding.offset, message, "give each output a variable of its own", analysis.asm)
                break
    for analysis, instruction in file.instructions():
        destinations = instruction.texts("out", "inout")
        has_unused = len(analysis.template.references) + len(analysis.ties) < len(analysis.bindings)
        for operand in instruction.statement.operands if has_unused else destinations:
            for vector in re.findall(r"\{([^{}]*)\}", operand):
                counts = Counter(analysis.registers(vector))
                if repeated := [name for name, count in counts.items() if count > 1 and name in analysis.bindings]:
                    kind = "destination" if operand in destinations else "source"
                    yield Fault(
                        ERROR if operand in destinations else WARNING,
                        instruction.offset,
                        f"a {kind} vector of {instruction.statement.opcode} has {analysis.spelling(repeated[0])} twice",
                        "give each element an operand of its own",
                        analysis.asm,
                    )
