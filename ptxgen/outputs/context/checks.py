"""What a form expects and waits for, in C++, for a function whose parameters have their `c_type` and `c_name`."""

from __future__ import annotations

from ptxgen.core import expectations, model
from ptxgen.core.waits import Wait
from ptxgen.cxx import values
from ptxgen.spelling import names


def tests(form: model.Form) -> list[values.Test]:
    """Only a pointer tells where it leads, and such a function takes any other address as a number."""
    if not form.expectations:
        return []
    opcode, variables = values.short_opcode(form.variant), {name: names.variable(name) for name in form.operands}
    found, known = [], {**_values(form), expectations.TARGET: "(__CUDA_ARCH__ / 10)"}
    for own in form.expectations:
        is_about_place = any(f"{place}(" in own.test for place in expectations.PLACES)
        if not is_about_place or all(operand.space in (None, "generic", "global") for operand in own.operands):
            found.append(values.test(own, opcode, known, variables))
    return found


def watch(form: model.Form, wait: Wait) -> values.Watch:
    return values.watch(wait, values.short_opcode(form.variant), names.variable(wait.done.name), _values(form))


def _values(form: model.Form) -> dict[str, str]:
    return {
        name: f"checks::address({names.variable(name)})" if operand.space else names.variable(name)
        for name, operand in form.operands.items()
    }
