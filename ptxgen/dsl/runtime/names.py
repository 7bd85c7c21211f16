"""The forms that a function's name and its keywords leave open."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from . import forms
from .choice import Candidate, Request, close_to, listed, modifiers
from .forms import Form, Operand
from .tables import Call, Facts, Instruction, PtxError, Row, Slot, Variant, alternatives, holds, parameter_name
from .values import describe


class Entry(NamedTuple):
    """A part of a variant that one function reaches."""

    instruction: Instruction
    variant: Variant
    call: Call
    named: Mapping[str, frozenset[str]]  # the values that the name allows

    def rows(self, given: Mapping[str, Container[str]], rules: Sequence[tuple[str, str]] | None = None) -> list[Row]:
        allowed = {**given, **self.named}
        for name in given.keys() & self.named.keys():
            allowed[name] = {value for value in self.named[name] if value in given[name]}
        found = forms.rows(self.variant, allowed, self.variant.rules if rules is None else rules)
        return [row for row in found if holds(self.call.when, row) and not holds(self.call.unless, row)]

    def tag(self, name: str) -> Slot:
        column = self.variant.columns[name]
        assert isinstance(column, Slot)
        return column


def entries(instruction: Instruction, function: str) -> Iterator[Entry]:
    for variant in instruction.variants:
        for call in variant.calls:
            for values in call.functions[function].split(", ") if function in call.functions else ():
                named = dict(zip(call.by, map(alternatives, values.split()), strict=True))
                yield Entry(instruction, variant, call, named)


def parameters(form: Form, call: Call) -> list[Operand]:
    """The inputs, in the order that C++ has them."""
    inputs = [operand for operand in form.operands if operand.role not in ("out", "local")]
    if call.order is None:
        return sorted(inputs, key=lambda operand: (operand.role == "tie", operand.role == "imm"))
    return [operand for name in call.order for operand in inputs if operand.name == name]


def candidates(reached: Sequence[Entry], request: Request, facts: Facts) -> list[Candidate]:
    """A tag that is left out is absent. A state space may also follow from the addresses."""
    found = []
    for entry in reached:
        if (given := modifiers(entry.variant, request, facts)) is None:
            continue
        omitted = [name for name in entry.call.tags if name not in given]
        spaces = [name for name in omitted if entry.tag(name).family == "space"]
        absent = {name: [""] for name in omitted if name not in spaces}
        for row in entry.rows({**absent, **given}):
            form = Form(entry.instruction, entry.variant, row, facts)
            found.append(Candidate(form, parameters(form, entry.call), 0, sum(1 for name in spaces if row[name])))
    if not found:
        raise PtxError(_why_none(reached, request, facts))
    return found


def _why_none(reached: Sequence[Entry], request: Request, facts: Facts) -> str:
    known: dict[str, list[str]] = {}
    for entry in reached:
        for name, column in entry.variant.columns.items():
            known.setdefault(parameter_name(name), []).extend(column.values if isinstance(column, Slot) else ())
        for declaration in entry.variant.operands:
            known.setdefault(parameter_name(declaration.name), [])
    for word, argument in request.keywords.items():
        if word not in known:
            close = close_to(word, known, 1)
            return f"has no keyword `{word}`" + (f"; did you mean `{close[0]}`?" if close else "")
        alone = Request((), {word: argument})
        if not any(e.rows(given) for e in reached if (given := modifiers(e.variant, alone, facts)) is not None):
            name = next(name for entry in reached for name in entry.variant.columns if parameter_name(name) == word)
            values = [row[name] for entry in reached for row in entry.rows({}) if name in row]
            return f"`{word}` takes {listed(repr(value or None) for value in values)}, not {describe(argument)}"
    usable = [(e, given) for e in reached if (given := modifiers(e.variant, request, facts)) is not None]
    if missing := _missing_tags(usable):
        return "needs " + "; and ".join(f"{parameter_name(name)}={listed(map(repr, v))}" for name, v in missing.items())
    for entry, given in usable:
        rules = entry.variant.rules
        for number, (when, then) in enumerate(rules):
            if entry.rows(given, [*rules[:number], *rules[number + 1 :]]):
                return f"PTX has no form with {when}" + ("" if then == "never" else f" unless {then}")
    return f"has no form with these {' and '.join(f'`{word}`' for word in request.keywords)} together"


def _missing_tags(usable: Sequence[tuple[Entry, Mapping[str, Container[str]]]]) -> dict[str, list[str]]:
    """The fewest further tags with which there is a form, each with the values that it can have."""
    further = [
        {
            name: row[name]
            for name in entry.call.tags
            if row[name] and name not in given and entry.tag(name).family != "space"
        }
        for entry, given in usable
        for row in entry.rows(given)
    ]
    fewest = min(further, key=len, default={})
    return {name: [tags[name] for tags in further if tags.keys() == fewest.keys()] for name in fewest}


def docstring(reached: Sequence[Entry]) -> str:
    """From the table alone, since listing the forms of a large instruction would take too long."""
    summaries = dict.fromkeys(entry.variant.summary for entry in reached)
    described: dict[str, str] = {}
    for declaration in (declaration for entry in reached for declaration in entry.variant.operands):
        if declaration.role != "local":
            returned = "(returned) " if declaration.role == "out" else ""
            described.setdefault(parameter_name(declaration.name), returned + declaration.doc)
    tags: dict[str, list[str]] = {}
    for entry in reached:
        for name in entry.call.tags:
            tags.setdefault(parameter_name(name), []).extend(filter(None, entry.tag(name).values))
    described |= {name: "One of " + ", ".join(dict.fromkeys(map(repr, values))) + "." for name, values in tags.items()}
    return "\n".join([*summaries, "", *(f"{name}: {doc}".rstrip() for name, doc in described.items())])
