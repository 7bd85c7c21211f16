"""From one instruction of an asm statement to the form that does the same, and to what stands for each operand.

This is the same in every language. For `ld.global.v2.f32 {%0, %1}, [%2+8];` it gives the form `ld.global.v2.b32`, with
`%0` and `%1` for `d`, and `%2+8` for `addr`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ptxgen.core import registers
from ptxgen.core.lines import Line
from ptxgen.core.model import Form
from ptxgen.core.operands import Operand
from ptxgen.core.shapes import Shape, Spelled
from ptxgen.match import operands, ptx_text
from ptxgen.match.matcher import SPECIAL_REGISTER, Matcher
from ptxgen.match.ptx_text import Statement
from ptxgen.migrate.model import Left

DISCARDED = "_"


@dataclass(frozen=True)
class Bound:
    """A form, and the text of each element of each of its operands."""

    statement: Statement
    spelled: Spelled
    given: Mapping[str, tuple[str, ...]]

    @property
    def form(self) -> Form:
        return self.spelled.form

    def texts(self, *roles: str) -> list[str]:
        """What stands for the operands that have one of these roles."""
        own = self.form.operands
        return [text for name, texts in self.given.items() if own[name].role in roles for text in texts]


def bind(statement: Statement, types: Mapping[str, str], matcher: Matcher) -> Bound:
    """`types` has the type of each register, such as `b32` for a `%0` with the constraint `r`."""
    words, found = _candidates(statement, types, matcher)
    return _first_that_fits(statement, matcher.best(words, statement.operands, found, types))


def as_loop(polling: Bound, types: Mapping[str, str], matcher: Matcher) -> Bound | None:
    """The snippet of the same spec that repeats this instruction until its predicate is true, if there is one."""
    instruction, words, spellings = polling.spelled.instruction, polling.statement.words, matcher.spellings
    shapes = [
        Shape(instruction, variant, variant.statements[1])
        for variant in instruction.variants
        if len(variant.statements) == 3 and variant.statements[0].label and variant.statements[2].guard[:1] == ("@!",)
    ]
    spelled = (option for shape in shapes for option in shape.spelled(spellings.related(words)))
    found = [option for option in spelled if spellings.key(option.words) == spellings.key(words)]
    try:
        best = matcher.best(words, polling.statement.operands, found, types) if found else []
        return _first_that_fits(polling.statement, best) if best else None
    except Left:
        return None


def _candidates(
    statement: Statement, types: Mapping[str, str], matcher: Matcher
) -> tuple[tuple[str, ...], Sequence[Spelled]]:
    if re.search("[%$]", statement.opcode):
        raise Left("an operand is part of its opcode")
    special = [text for text in statement.operands if SPECIAL_REGISTER.fullmatch(text) and text not in types]
    if special and (readers := matcher.readers(special[0])):
        words = (*statement.words, special[0])
        key = matcher.spellings.key(words)
        if same := [reader for reader in readers if matcher.spellings.key(reader.words) == key]:
            return words, same
        raise Left(f"the wrapper reads {special[0]} with {readers[0].form.opcode}, not with {statement.opcode}")
    if not statement.opcode or not (found := matcher.forms(statement.words)):
        raise Left(f"no form is spelled {statement.opcode or statement}; `ptxgen find` names the nearest")
    return statement.words, found


def _first_that_fits(statement: Statement, best: Sequence[tuple[Spelled, operands.Fit]]) -> Bound:
    fitting: dict[tuple[int, int], list[Bound]] = defaultdict(list)
    refusals = []
    for spelled, fit in best:
        try:
            bound = Bound(statement, spelled, dict(_given(statement, spelled, fit)))
            fitting[_oddities(bound, fit)].append(bound)
        except Left as refusal:
            refusals.append(refusal)
    if not fitting:
        raise refusals[0]
    first, *rivals = fitting[min(fitting)]
    if others := [rival.form.id for rival in rivals if rival.given.keys() != first.given.keys()]:
        raise Left(f"it fits both {first.form.id} and {others[0]}")
    own_block = (first.form.operands[name] for fact in first.form.facts("own_block") for name in fact.operands)
    if DISCARDED in first.texts("out") and any(address.space == "generic" for address in own_block):
        raise Left(f"without a result, {statement.opcode} may reach another block, and its wrapper may not")
    for hazard in first.form.evident_hazards:
        # The code around it may make up for the fault already, as by dividing a stride.
        if hazard.harm == "miscompiled" and not hazard.is_rare:
            action = "stops those builds" if hazard.stops else "emits other code in those builds"
            raise Left(f"some toolchains get {statement.opcode} wrong ({hazard.name}), and its wrapper {action}")
    return first


def _oddities(bound: Bound, fit: operands.Fit) -> tuple[int, int]:
    """What speaks against a form that fits.

    PTX tells a vector of one from a scalar by its braces. A number fits both a count and a predicate, and is a count.
    """
    own = bound.form.operands
    unlike = sum(text.startswith("{") != bool(own[name].count) for name, text in fit.given.items())
    return unlike, sum(operand.register == "pred" for operand in own.values())


def _given(statement: Statement, spelled: Spelled, fit: operands.Fit) -> Iterator[tuple[str, tuple[str, ...]]]:
    if fit.misfits:
        raise Left(f"the operands do not fit {statement.opcode}: {fit.misfits[0]}")
    if fit.wrong_registers:
        text, operand = fit.wrong_registers[0]
        raise Left(f"{text} is not the kind of register that `{operand.name}` of {statement.opcode} takes")
    # Each sign and each `_` counts as loose. Anything more is a fixed part of the form that was written otherwise.
    if fit.loose > sum(text[0] in "_-!" for text in fit.given.values()):
        raise Left(f"no form of {statement.opcode} has exactly these operands")
    given = {name: str(value) for name, value in spelled.immediates.items()} | _listed(statement, spelled) | fit.given
    for name, operand in spelled.form.operands.items():
        if operand.role in ("local", "tie"):
            continue
        if name not in given and operand.default is None:
            raise Left(f"the wrapper of {statement.opcode} wraps it in other instructions")
        yield name, _elements(given.get(name, str(operand.default)), operand)


def _listed(statement: Statement, spelled: Spelled) -> dict[str, str]:
    """The operands of which the spec puts a list together, as in `{x, y}`."""
    form = spelled.form
    parts = form.fill(spelled.statement.operands, form.variant.product.lookup(form.row))
    found: dict[str, str] = {}
    for references, text in zip(
        registers.by_position(Line("", (), (), tuple(parts))), statement.operands, strict=False
    ):
        elements = ptx_text.split_operands(text[1:]) if text.startswith("{") else ()
        if len(elements) == len(references) and not any(reference.operand.count for reference in references):
            found |= {reference.operand.name: element for reference, element in zip(references, elements, strict=True)}
    return found


def _elements(text: str, operand: Operand) -> tuple[str, ...]:
    elements = ptx_text.split_operands(text.removeprefix("{"))
    if len(elements) != (operand.count or 1):
        raise Left(f"`{operand.name}` is {operands.describe(operand)} in the wrapper, and {text} here")
    return elements


def with_constants(statement: Statement, constants: Mapping[str, str]) -> Statement:
    """The statement with numbers in the place of those operands whose value is written out, as in `"n"(128)`."""

    def filled(text: str) -> str:
        return re.sub(r"%[0-9]+", lambda found: constants.get(found[0], found[0]), text)

    return replace(statement, opcode=filled(statement.opcode), operands=tuple(map(filled, statement.operands)))
