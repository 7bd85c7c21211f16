"""The forms that wait for something by trying again and again, so that a checked build can put a limit on it.

A spec marks them with the protocol fact `tries addr phase`. The instruction writes a predicate that says whether the
wait is over, and the operands say what it waits for. A snippet may also be the loop itself:

    retry:
    mbarrier.try_wait.parity.shared::cta.b64 over, [addr], phase;
    @!over bra retry;
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from .errors import Invalid, located
from .lines import Ref
from .model import Form, Variant
from .operands import Operand
from .statement import jump_target


class Wait(NamedTuple):
    done: Operand  # the predicate
    address: Operand  # where it waits
    values: tuple[Operand, ...]  # what it waits for there
    time_limit: Operand | None  # of one try, in nanoseconds
    one_try: Variant | None  # for a loop: the instruction inside it, with `done` as its output


def of(form: Form) -> Wait | None:
    if not (facts := form.facts("tries")):
        return None
    operands, lines = form.operands, form.lines()
    named = [operands[name] for name in facts[0].operands if name in operands]
    is_loop = len(lines) == 3 and bool(jump_target(lines[2], [lines[0].label]))  # a label, a try, and a jump back
    first = next((part.operand for line in lines for part in line.operands if isinstance(part, Ref)), None)
    with located(facts[0].where):
        if not (first and first.register == "pred" and first.role != "in" and (is_loop or len(lines) == 1)):
            raise Invalid("'tries' is for one instruction that writes a predicate first, or for a loop around one")
        if not (named and named[0].space) or any(operand.role != "in" or operand.length for operand in named):
            raise Invalid("after 'tries', name the address that it waits at, and then the values that it waits for")
        limits = (name for fact in form.facts("sleeps") for name in fact.operands)
        limit = next((operands[name] for name in limits if name in operands), None)
        if limit and not (limit.role == "in" and limit.type and limit.type.name == "u32" and not limit.length):
            raise Invalid(f"{limit.name}, the time limit of a try, must be a u32 input")
    return Wait(first, named[0], tuple(named[1:]), limit, _one_try(form.variant, first.name) if is_loop else None)


def new_barrier(form: Form) -> Operand | None:
    """The address of the barrier that the form sets up, if it does. What earlier tries found there no longer counts."""
    named = (form.operands.get(name) for fact in form.facts("initializes") for name in fact.operands)
    return next((operand for operand in named if operand and operand.space), None)


@lru_cache(maxsize=64)
def _one_try(loop: Variant, done: str) -> Variant:
    declarations = {**loop.declarations, done: replace(loop.declarations[done], role="out")}
    return replace(loop, statements=(loop.lead,), declarations=declarations)
