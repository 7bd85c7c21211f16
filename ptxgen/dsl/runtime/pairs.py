"""Lets a language whose values are whole tensors give two neighbouring elements to one `f16x2` register.

There `tanh_approx_f16x2(x)` takes a tensor of f16 and returns one, with half as many instructions as `tanh_approx_f16`.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence

from .choice import Candidate, Request
from .forms import Form, Operand
from .tables import Facts, Type
from .values import flatten


def candidates(found: Sequence[Candidate], request: Request, facts: Facts) -> Iterator[Candidate]:
    """For each form that computes on pairs alone, the same with operands that take the pairs' elements."""
    arguments = flatten([*request.positional, *request.keywords.values()])
    given = {value.kind.detail for value in arguments if value.kind.category == "register"}
    for candidate in found if request.guard is None else ():
        form = candidate.form
        halves = {operand.name: half for operand in form.operands if (half := _half(operand, facts))}
        if (
            _treats_halves_alike(form)
            and len(halves) == len(form.operands)
            and given & {t.name for t in halves.values()}
        ):
            paired = copy.copy(form)
            paired.elements_per_register = 2
            paired.operands = [operand._replace(type=halves[operand.name], bits=16) for operand in form.operands]
            parameters = [operand._replace(type=halves[operand.name], bits=16) for operand in candidate.parameters]
            yield Candidate(paired, parameters, candidate.respelled + 1)


def _treats_halves_alike(form: Form) -> bool:
    """PTX's own instructions do. A snippet might swap the halves, or add them."""
    return form.effect == "pure" and not form.variant.snippet


def _half(operand: Operand, facts: Facts) -> Type | None:
    is_pair = operand.type.name.endswith("x2") and operand.bits == 32 and not (operand.length or operand.space)
    return facts.types.get(operand.type.name.removesuffix("x2")) if is_pair else None
