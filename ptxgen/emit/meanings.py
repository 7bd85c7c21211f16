"""The headers of the operand types in the tables, and their bit fields in words for the reference and for `show`."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Iterator
from typing import NamedTuple, Protocol

from ptxgen.core.meanings import Case, Descriptor, Field, Label, Meaning, Place, Value
from ptxgen.core.model import Instruction
from ptxgen.core.tables import Tables
from ptxgen.cxx import descriptors, names, typed
from ptxgen.cxx.names import Style
from ptxgen.emit.tree import File
from ptxgen.errors import InputError, listing

# Every output has these builders, whatever its instructions. Each has a template that a project can replace alone.
_OWN_TEMPLATES = {"matrix_descriptor": "cuda/matrix_descriptor.cuh.j2"}


class HeaderRenderer(Protocol):
    tables: Tables
    style: Style

    def header(self, template: str, header: str, source: str = "", **context: object) -> File: ...


def _rendered(taken: Container[str], tables: Tables) -> list[Meaning]:
    return [meaning for name, meaning in tables.meanings.items() if name in _OWN_TEMPLATES or name in taken]


def _is_public(meaning: Meaning, ceded: Collection[str]) -> bool:
    """A type whose name a project has taken for something else has no builder. Wrappers take its plain bits."""
    return set(meaning.names).isdisjoint(ceded)


def builder_headers(taken: Container[str], tables: Tables, ceded: Collection[str]) -> list[str]:
    public = (meaning for meaning in _rendered(taken, tables) if _is_public(meaning, ceded))
    return [f"{meaning.name}.cuh" for meaning in public if isinstance(meaning, Descriptor)]


def headers(renderer: HeaderRenderer, taken: Container[str], ceded: Collection[str]) -> Iterator[File]:
    """The headers of the operand types of these names."""
    tables, prefix = renderer.tables, renderer.style.prefix
    yield renderer.header("cuda/meanings.cuh.j2", f"{prefix}/detail/meanings.cuh")
    yield renderer.header("cuda/formats.cuh.j2", f"{prefix}/detail/formats.cuh", formats=tables.formats)
    aliases = typed.result_aliases(tables)
    yield renderer.header("cuda/format_bits.cuh.j2", f"{prefix}/detail/format_bits.cuh", aliases=aliases)
    for meaning in tables.meanings.values():
        for name in meaning.names:
            if name != names.identifier(name):
                raise InputError.of(f"{name!r} cannot be the name of a C++ type", meaning.where)
    for meaning in _rendered(taken, tables):
        name = meaning.name
        builder = descriptors.builder(meaning, tables.families) if isinstance(meaning, Descriptor) else None
        operand = f"{prefix}/detail/operands/{name}.cuh"
        is_public = _is_public(meaning, ceded)
        yield renderer.header("cuda/operand.cuh.j2", operand, meaning=meaning, builder=builder, is_public=is_public)
        if is_public and isinstance(meaning, Descriptor):
            template = "cuda/checked_descriptor.cuh.j2" if meaning.checked else "cuda/descriptor.cuh.j2"
            template = template if meaning.checked else _OWN_TEMPLATES.get(name, template)
            yield renderer.header(template, f"{prefix}/{name}.cuh", meaning=meaning, builder=builder)


def named(name: str, tables: Tables) -> Meaning | None:
    """The descriptor or label of this name. A label is also found under the name of its opposite."""
    opposites = {
        label.opposite: label for label in tables.meanings.values() if isinstance(label, Label) and label.opposite
    }
    return tables.meanings.get(name) or opposites.get(name)


def used_by(instructions: Iterable[Instruction], tables: Tables) -> list[Meaning]:
    """The meanings that operands of these instructions have, in the tables' order."""
    spelled = set()
    for variant in (variant for instruction in instructions for variant in instruction.variants):
        for declaration in variant.declarations.values():
            # A `let` can choose an operand's type.
            lets = (variant.product.lets[name] for name in declaration.body.names if name in variant.product.lets)
            spelled |= {declaration.body.text, *(value.text for let in lets for _, value in let.cases)}
    return [meaning for name, meaning in tables.meanings.items() if name in spelled]


class Row(NamedTuple):
    """One field. In its prose, backquotes mark code."""

    name: str
    bits: list[str]  # a line for each case
    meaning: str
    values: list[str]


class Entry(NamedTuple):
    name: str
    summary: str
    header: str  # empty where it comes with the instruction's
    usage: list[str]  # C++ declarations
    notes: list[str]
    rows: list[Row]


def entry(meaning: Meaning, tables: Tables, style: Style) -> Entry:
    if isinstance(meaning, Label):
        notes = [f"`{meaning.opposite}`: {meaning.opposite_summary}"] if meaning.opposite else []
        if meaning.deprecated:
            plain = listing(name.replace("pred", "bool") for name in meaning.deprecated)
            outcome = "is refused in C++, and draws a warning in Python" if meaning.is_error else "draws a warning"
            notes.append(f"A plain {plain} {outcome}. {meaning.warning}")
        usage = [f"{name}(value)" for name in (meaning.name, meaning.opposite) if name]
        return Entry(meaning.name, meaning.summary, "", usage, notes, [])
    notes = [f"`{shortcut.name}`: {shortcut.summary}" for shortcut in meaning.shortcuts]
    if meaning.checked:
        notes.append("Where a field has several lines of bits or values, the first that applies counts.")
    usage = descriptors.builder(meaning, tables.families).usage()
    rows = [_row(field, meaning.checked) for field in meaning.fields.values()]
    return Entry(meaning.name, meaning.summary, f"{style.prefix}/{meaning.name}.cuh", usage, notes, rows)


def _row(field: Field, checked: bool) -> Row:
    bits = [_under(case, _place(case.value), field.places) for case in field.places]
    if field.sort == "fixed":
        values = [f"always {field.fixed}"]
    elif field.sort == "tag":
        values = [listing(f"`{field.family}_{choice}`" for choice in field.choices)]
    else:
        values = []
        for case in field.values:
            codes = [f"`{value}` ({code})" for value, code in case.value.codes.items()]
            values.append(_under(case, listing(codes) or descriptors.values_in_words(field, case.value), field.values))
    default = "the first value" if checked and field.sort != "flag" else "false" if field.sort == "flag" else "0"
    return Row(field.name, bits, field.doc + (f" By default {default}." if field.optional else ""), values)


def _place(place: Place) -> str:
    spans = (f"{span[0]} to {span[-1]}" if len(span) > 1 else str(span[0]) for span in place.spans)
    return ", then ".join(spans) + (f" (divided by {place.unit})" if place.unit > 1 else "")


def _under(case: Case[Value], text: str, cases: tuple[Case[Value], ...]) -> str:
    if when := descriptors.condition_in_words(case.when):
        return f"with {when}: {text}"
    return f"otherwise: {text}" if len(cases) > 1 else text
