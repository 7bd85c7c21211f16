"""An output is written only under a guard or past a branch, and its constraint is ``=``.

``=`` says that the statement overwrites the variable, so the compiler drops what was stored in it before. Where the
guard is false, the variable then holds garbage and not its old value.

It is an error if the function gives the variable a value first, since that value is lost. Otherwise it is a warning,
as it is where another output tells the guard's value: callers may never look at the result in that case. ``--fix``
writes ``+``.

Bad:

.. code-block:: cuda

   __device__ float load_or_zero(const float* from, int wanted) {
     float value = 0;
     asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.f32 %0, [%1]; }"
                  : "=f"(value) : "l"(from), "r"(wanted) : "memory");
     return value;
   }

Good:

.. code-block:: cuda

   __device__ float load_or_zero(const float* from, int wanted) {
     float value = 0;
     asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.f32 %0, [%1]; }"
                  : "+f"(value) : "l"(from), "r"(wanted) : "memory");
     return value;
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint import fixes
from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.source.analysis import Analysis
from ptxgen.source.model import Binding


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        if not (analysis.blank_outputs and (flow := analysis.flow)):
            continue
        for register, binding in analysis.blank_outputs.items():
            if register not in flow.written or not flow.may_stay_unwritten(register):
                continue
            if flow.first_read_of_initial_value(register) is not None:  # which has a rule of its own
                continue
            is_lost = _has_value(file, binding, analysis.asm.site)
            outcome = f"the value that {binding.expression} had is lost" if is_lost else "it holds garbage"
            advice, fix = fixes.initialised(file, analysis, register)
            message = f"the output {analysis.spelling(register)} is not always written, and then {outcome}"
            yield Fault(
                ERROR if is_lost and not _tells_outcome(analysis) else WARNING,
                binding.offset,
                message,
                advice,
                analysis.asm,
                [fix],
            )


def _tells_outcome(analysis: Analysis) -> bool:
    """Whether an output is made from a guard, so that the caller can know what was written."""
    guards = {instruction.statement.guard.lstrip("@!") for instruction in analysis.instructions}
    return any(
        not guards.isdisjoint(instruction.texts("in"))
        and not analysis.outputs.keys().isdisjoint(instruction.texts("out"))
        for instruction in analysis.instructions
    )


def _has_value(file: File, binding: Binding, site: int) -> bool:
    if not (function := file.function_at(site)):
        return False
    storage = file.model.expression(binding.text, site).facts.storage
    variable = storage.variable if storage and not storage.is_indirect else None
    is_initialised = variable and variable.scope.is_local and variable.initialiser and not variable.is_parameter
    return bool(is_initialised) or function.first_assignments.get(binding.expression, site + 1) <= site
