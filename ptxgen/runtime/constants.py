"""Holds the Python numbers of a call to what its form expects, while the kernel is traced."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..core import expectations
from ..core.arguments import Value, flatten
from ..core.choice import Choice, Request, is_off
from ..core.errors import PtxError
from ..core.expectations import Expectation
from ..core.expects_syntax import TARGET
from .builds import Build

_SWITCH = "PTXGEN_ALLOW_BAD_CONSTANTS"  # tracing also visits the branches that no thread takes


class Constants(NamedTuple):
    """Calls with the same kinds of argument share a statement, so this is ready to check the numbers of each."""

    expected: Sequence[Expectation]
    positions: Mapping[str, int]  # of the operands, among the values of a call
    fixed: Mapping[str, int]  # what all the calls have in common

    def check(self, values: Sequence[Any]) -> None:
        # A value such as CuTe DSL's `Int32(48)` keeps its Python number.
        given = {
            name: getattr(values[position], "value", values[position]) for name, position in self.positions.items()
        }
        known = {**self.fixed, **{name: number for name, number in given.items() if isinstance(number, int | float)}}
        if (broken := expectations.broken(self.expected, known)) and _SWITCH not in os.environ:
            way_out = f"If no thread makes this call, set {_SWITCH} in the environment"
            raise PtxError(f"{broken[0].complaint(known)}. {way_out}")


def of(choice: Choice, request: Request, build: Build) -> Constants | None:
    """None if the call has nothing to check."""
    form = choice.candidate.form
    expected = [expectation for expectation in form.expectations if expectation.reads_a_number]
    if not expected or (request.guard is not None and is_off(request.guard)):
        return None
    read = {operand.name for expectation in expected for operand in expectation.operands}
    vectors = {name: flatten(argument) for name, argument in choice.given.items()}  # one of length 1 may be a scalar
    arguments = {**choice.given, **expectations.elements(vectors)}
    given = {name: value for name, value in arguments.items() if name in read and isinstance(value, Value)}
    defaults = {name: value.number for name, value in given.items() if value.position < 0 and value.number is not None}
    target = form.variant.tables.targets.by_name[build.target].number
    positions = {name: value.position for name, value in given.items() if value.position >= 0}
    return Constants(expected, positions, {**choice.candidate.constants, **defaults, TARGET: target})
