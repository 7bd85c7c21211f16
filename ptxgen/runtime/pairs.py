"""Lets a language whose values are whole tensors give two neighbouring elements to one `f16x2` register.

There `tanh_approx_f16x2(x)` takes a tensor of f16 and returns one, with half as many instructions as `tanh_approx_f16`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.arguments import flatten
from ..core.choice import Candidate, Request
from ..core.model import Form
from ..core.operands import Operand
from ..core.tables import Type


def candidates(found: Sequence[Candidate], request: Request) -> Iterator[Candidate]:
    """For each form that computes on pairs alone, the same with operands that take the pairs' elements."""
    arguments = flatten([*request.positional, *request.keywords.values()])
    given = {value.kind.detail for value in arguments if value.kind.category == "register"}
    for candidate in found if request.guard is None else ():
        form, whole = candidate.form, candidate.statement.operands
        halves = {name: half for name, operand in whole.items() if (half := _half(operand, form))}
        if len(halves) == len(whole) and given & {half.name for half in halves.values()} and _treats_halves_alike(form):
            operands = {name: replace(operand, type=halves[name], elements=None) for name, operand in whole.items()}
            statement = replace(candidate.statement, operands=operands)
            yield candidate._replace(
                statement=statement, respelled=candidate.respelled + 1, inferred=0, elements_per_register=2
            )


def _treats_halves_alike(form: Form) -> bool:
    """PTX's own instructions do. A snippet might swap the halves, or add them."""
    return form.effect == "pure" and form.variant.is_one_line


def _half(operand: Operand, form: Form) -> Type | None:
    name = operand.value_type.name
    is_pair = name.endswith("x2") and operand.bits == 32 and not (operand.length or operand.space)
    return form.variant.tables.types.get(name.removesuffix("x2")) if is_pair else None
