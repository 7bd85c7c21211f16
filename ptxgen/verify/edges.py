"""Holds what specs expect of their numbers against ptxas, with constants at the edges of each test.

A constant that ptxas refuses must break an expectation. The reverse is no fault: ptxas overlooks some of what the
manual forbids, such as a position of 32 in `fns`.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ptxgen.core import expectations
from ptxgen.core.expectations import Expectation
from ptxgen.core.expects_syntax import TARGET
from ptxgen.core.lines import Ref
from ptxgen.core.model import Form, Instruction
from ptxgen.outputs.environment import Templates
from ptxgen.toolchain.ptxas import Ptxas
from ptxgen.verify.probes import Oracle, probe
from ptxgen.verify.report import Failure, Report


class Trial(NamedTuple):
    """A form with constants for the operands of one expectation."""

    form: Form
    expectation: Expectation
    constants: dict[str, int | float]
    is_broken: bool  # by the spec: this expectation, or another of the form's
    refusal: str = ""  # ptxas's words


def check(
    instructions: Sequence[Instruction], ptxas: Ptxas, templates: Templates, only: Sequence[str], report: Report
) -> None:
    """`only` limits the targets."""
    for instruction in instructions:
        tried = trials(instruction, ptxas, templates, only)
        report.checks += len(tried)
        if missed := [trial for trial in tried if trial.refusal and not trial.is_broken]:
            form, constants = missed[0].form, ", ".join(f"{name} = {n}" for name, n in missed[0].constants.items())
            message = f"the spec's 'expects' allows {constants}"
            report.failures.append(
                Failure("value refused", form.variant.where, form.id, message, str(ptxas), missed[0].refusal)
            )


def trials(instruction: Instruction, ptxas: Ptxas, templates: Templates, only: Sequence[str] = ()) -> list[Trial]:
    """Each with what ptxas says of it. Those of an operand that takes no constant at all are left out."""
    found: list[Trial] = []
    for form in _samples(instruction):
        targets = form.variant.tables.targets.by_name
        known = (name for name in only or targets if name in ptxas.targets and form.gate.allows(name, ptxas.newest_ptx))
        if target := next(known, None):
            planned = list(_planned(form, targets[target].number))
            oracle = Oracle(ptxas, target, ptxas.newest_ptx, templates)
            refusals = oracle.refusals([probe(form, trial.constants) for trial in planned], expected=True)
            taken = {tuple(trial.constants) for number, trial in enumerate(planned) if number not in refusals}
            answered = (trial._replace(refusal=refusals.get(number, "")) for number, trial in enumerate(planned))
            found += (trial for trial in answered if tuple(trial.constants) in taken)
    return found


def _samples(instruction: Instruction) -> Iterator[Form]:
    """For each variant that is one instruction, a form with each set of tests about numbers."""
    for variant in instruction.variants:
        if variant.expects and variant.is_one_line:
            forms = {
                tuple(one.test for one in form.expectations if one.is_about_numbers): form for form in variant.forms
            }
            yield from (form for tests, form in forms.items() if tests)


def _planned(form: Form, target_number: int) -> Iterator[Trial]:
    immediates = {name: operand.allowed[-1][-1] for name, operand in form.operands.items() if operand.allowed}
    for expectation in (one for one in form.expectations if one.is_about_numbers):
        inputs = expectation.inputs
        if not inputs or not in_brackets(form).isdisjoint(operand.name for operand in inputs):
            continue
        columns = [map(float if operand.register.startswith("f") else int, expectation.edges) for operand in inputs]
        for numbers in itertools.product(*columns):
            constants = {operand.name: number for operand, number in zip(inputs, numbers, strict=True)}
            known = {**immediates, **constants, TARGET: target_number}
            yield Trial(form, expectation, constants, bool(expectations.broken(form.expectations, known)))


def in_brackets(form: Form) -> set[str]:
    """The operands that are part of an address, where PTX has no place for a constant."""
    found, before = set(), ""
    for part in form.lines()[0].operands:
        if not isinstance(part, Ref):
            before += str(part)
        elif before.count("[") > before.count("]"):
            found.add(part.operand.name)
    return found
