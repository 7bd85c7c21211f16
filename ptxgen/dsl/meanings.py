"""Descriptors and labels as the tables that the Python packages read."""

from __future__ import annotations

from ptxgen.core.meanings import Field, Label, Meaning
from ptxgen.dsl.patterns import plain_condition
from ptxgen.dsl.runtime import tables


def table(meaning: Meaning) -> tables.Descriptor | tables.Label:
    if isinstance(meaning, Label):
        return tables.Label(
            meaning.summary, meaning.opposite, meaning.opposite_summary, meaning.deprecated, meaning.warning
        )
    shortcuts = {
        shortcut.name: (shortcut.summary, shortcut.by.name, {name: dict(own) for name, own in shortcut.sets.items()})
        for shortcut in meaning.shortcuts
    }
    fields = [_field(field) for field in meaning.fields.values()]
    return tables.Descriptor(meaning.summary, fields, shortcuts, meaning.checked, meaning.converts)


def _field(field: Field) -> tables.Field:
    places = [
        (plain_condition(case.when), tables.Place([(span[0], len(span)) for span in case.value.spans], case.value.unit))
        for case in field.places
    ]
    values = [
        (
            plain_condition(case.when),
            tables.Values(dict(case.value.codes), [(span[0], span[-1] + 1, span.step) for span in case.value.numbers]),
        )
        for case in field.values
    ]
    return tables.Field(
        field.name,
        field.sort,
        places,
        values,
        field.optional,
        field.changeable,
        field.modifier,
        field.choices,
        field.advance,
        field.fixed,
    )
