"""What makes a workaround wrong: it has to fit each form that its hazard concerns."""

from __future__ import annotations

from ptxgen.core import syntax
from ptxgen.core.hazards import Hazard
from ptxgen.core.model import Form, Variant
from ptxgen.errors import InputError, Invalid, located, unknown


def check(variant: Variant) -> None:
    if not variant.hazards:
        return
    # Forms that agree in their hazards and operands stand for each other.
    shape = variant.reads(variant.shaping)
    for row in {(variant.hazards_of(row), shape(row)): row for row in variant.rows}.values():
        form = Form(variant, row)
        mended = [hazard for hazard in form.hazards if hazard.has_workaround]
        if len(mended) > 1:
            message = f"{form.opcode} has a workaround for {mended[0].name!r} too; a form can have only one"
            raise InputError.of(message, mended[1].where)
        for hazard in form.hazards:
            with located(hazard.where):
                _check_remote(form, hazard)
        for hazard in mended:
            if hazard not in variant.worked_around:
                message = f"{form.opcode} has no workaround for {hazard.name!r}, and other forms have one"
                raise InputError.of(message, variant.where)
            with located(variant.worked_around[hazard].where):
                _check_operands(form, variant.worked_around[hazard])


def _check_remote(form: Form, hazard: Hazard) -> None:
    if not hazard.remote:
        return
    if not hazard.has_workaround:
        raise Invalid("'remote' needs a workaround, since only the running kernel knows where a pointer leads")
    if not (address := form.operands.get(hazard.remote)) or address.space not in ("generic", "cluster"):
        raise Invalid(f"{form.opcode} has no address {hazard.remote!r} that can lead into another block")


def _check_operands(form: Form, workaround: Variant) -> None:
    pieces = tuple(syntax.everything(workaround.statements))
    repeats = [statement.repeat for statement in workaround.statements if statement.repeat]
    known = {*workaround.product.columns, *workaround.declarations, *(repeat.variable for repeat in repeats)}
    for name in sorted({*syntax.names(pieces), *workaround.shaping} - known):
        raise Invalid(f"{unknown('modifier or operand', name, known)} (for {form.opcode})")
    own, used = form.operands, Form(workaround, form.row).operands
    for name, operand in used.items():
        if operand.role != "local" and name not in own:
            raise Invalid(f"the workaround uses {name!r}, which {form.opcode} does not have")
    for name, operand in own.items():
        if operand.role in ("out", "inout") and name not in used:
            raise Invalid(f"the workaround leaves out {name!r}, which is a result of {form.opcode}")
