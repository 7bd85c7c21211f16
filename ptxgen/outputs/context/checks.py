"""What a form expects and waits for, in C++, for a function whose parameters have their `c_type` and `c_name`."""

from __future__ import annotations

from ptxgen.core import expectations, model
from ptxgen.core.expects_syntax import PLACES, TARGET
from ptxgen.core.waits import Wait
from ptxgen.cxx import values
from ptxgen.spelling import names


def tests(form: model.Form) -> list[values.Test]:
    """Only a pointer tells where it leads, and such a function takes any other address as a number."""
    if not form.expectations:
        return []
    opcode = values.short_opcode(form.variant)
    found, known = [], {**_values(form), TARGET: "(__CUDA_ARCH__ / 10)"}
    for own in form.expectations:
        is_about_place = any(f"{place}(" in own.test for place in PLACES)
        if not is_about_place or all(operand.space in (None, "generic", "global") for operand in own.operands):
            found.append(values.test(own, opcode, known))
    return found


def watch(form: model.Form, wait: Wait) -> values.Watch:
    return values.watch(wait, values.short_opcode(form.variant), names.variable(wait.done.name), _values(form))


def _values(form: model.Form) -> dict[str, str]:
    found, vectors = {}, {}
    for name, operand in form.operands.items():
        variable = names.variable(name)
        found[name] = f"checks::address({variable})" if operand.space else variable
        vectors[name] = [f"{variable}[{index}]" for index in range(operand.count or 0)]
    return found | expectations.elements(vectors)
