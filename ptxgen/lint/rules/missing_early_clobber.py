"""An output is written while an input is still to be read, and its constraint has no ``&``.

Without ``&`` the compiler may give the output the register of an input, and the later instruction then reads the new
value. With ``=``, nvcc and clang both do so for ``x = f(x)`` in a loop. With ``+`` they do wherever the input is known
to equal the output's initial value, as in ``a += a``.

It is an error with ``=``, and with ``+`` if the same expression is that input. It is a warning where sharing takes
unusual callers: for any other ``+``, for an output whose variable is passed as an input too, for an input that is a
constant, and between a float and an integer register. Inputs of another width cannot share the register, and do not
count. ``--fix`` adds ``&``.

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

from ptxgen.core.flow import Flow
from ptxgen.errors import listing
from ptxgen.lint import fixes
from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.source.analysis import Analysis
from ptxgen.source.model import Asm, Binding


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        if len(analysis.instructions) < 2 or not (analysis.inputs and analysis.outputs and (flow := analysis.flow)):
            continue
        early = {
            output: late
            for output, binding in analysis.outputs.items()
            if "&" not in binding.constraint and (late := _read_after(output, analysis, flow))
        }
        if not early:
            continue
        pairs = [(output, input_) for output, late in early.items() for input_ in late]
        likely = next((pair for pair in pairs if _is_likely_shared(*pair, analysis, file)), None)
        output, input_ = likely or pairs[0]
        wanted = {name: _with_ampersand(analysis.outputs[name].constraint) for name in early}
        others = [analysis.spelling(name) for name in early if name != output]
        yield Fault(
            ERROR if likely else WARNING,
            analysis.outputs[output].offset,
            f"the output {analysis.spelling(output)} is written before the input {analysis.spelling(input_)} is read, "
            "and the two may share a register",
            f'write "{wanted[output]}"' + (f", and add & for {listing(others, 'and')} too" if others else ""),
            analysis.asm,
            [fixes.constraint(analysis.outputs[name], constraint) for name, constraint in wanted.items()],
        )


def _read_after(output: str, analysis: Analysis, flow: Flow) -> list[str]:
    """The inputs of the output's width that may be read after it is written."""
    types, later = analysis.register_types, flow.read_after_write(output)
    return [name for name in analysis.inputs if name in later and types[name][1:] == types[output][1:]]


def _is_likely_shared(output: str, input_: str, analysis: Analysis, file: File) -> bool:
    variable = analysis.outputs[output].expression
    if variable and analysis.inputs[input_].expression == variable:
        return True
    if _is_constant(analysis.inputs[input_], analysis.asm, file):
        return False
    is_passed_in = variable and variable in analysis.input_expressions
    if analysis.has_initial_value(output) or is_passed_in:
        return False
    return analysis.register_types[output] == analysis.register_types[input_]


def _is_constant(binding: Binding, asm: Asm, file: File) -> bool:
    """A name in capitals is taken for one, since its definition is often out of sight."""
    if asm.dialect != "c++":
        return False
    is_capitals = len(binding.text) > 2 and binding.text.isidentifier() and binding.text.isupper()
    return is_capitals or file.model.expression(binding.text, asm.site).facts.is_compile_time


def _with_ampersand(constraint: str) -> str:
    return f"{constraint[:1]}&{constraint[1:]}"
