"""Declines a statement whose constants break what its form expects, or may.

ptxas refuses `bar.sync 1, 48;`. A wrapper passes the 48 in a register, and only some compilers can still refuse it
then. So such a statement stays, and goes on failing to build.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping

from ptxgen.core import expectations
from ptxgen.migrate import literals
from ptxgen.migrate.model import Left
from ptxgen.migrate.steps import Step


def check(row: Iterable[Step], numbers: Mapping[str, int], unknown: Container[str] = ()) -> None:
    """`numbers` has the operands of the statement whose value is known, and `unknown` its other constants."""
    for bound in (step.bound for step in row):
        expected = [expectation for expectation in bound.form.expectations if expectation.is_about_numbers]
        texts = {operand.name: bound.given[operand.name][0] for one in expected for operand in one.operands}
        values = {name: numbers[text] if text in numbers else _number(text) for name, text in texts.items()}
        known = {name: value for name, value in values.items() if value is not None}
        for expectation in expectations.broken(expected, known):
            raise Left(f"in {bound.statement.opcode}, {expectation.complaint(known)}")
        for expectation in (one for one in expected if one.holds(known) is None):
            inputs = [texts[operand.name] for operand in expectation.inputs]
            if inputs and all(text in unknown or text in numbers or _number(text) is not None for text in inputs):
                raise Left(
                    f"ptxas checks its constant ({expectation.sentence}), and not every compiler would in a call"
                )


def _number(text: str) -> int | float | None:
    if not (found := literals.literal(text)):
        return None
    return float(found.text.removesuffix("f")) if found.is_float else found.printed
