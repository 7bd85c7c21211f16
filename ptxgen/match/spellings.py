"""Reads which opcodes mean the same from the `find/` folder of a specs folder."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from ptxgen import bundled
from ptxgen.core.equivalence import Equivalence, Rule
from ptxgen.core.equivalence import Words as Words
from ptxgen.errors import InputError
from ptxgen.spec import document, schema

FOLDER = "find"


class _RuleSpec(schema.Closed):
    opcodes: schema.Words = Field([])
    unless: schema.Words = Field([])
    default: schema.Words = Field([])
    same: dict[str, schema.Words] = Field({})
    first: schema.Name | None = None
    note: schema.Text | None = None


class _FileSpec(schema.Closed):
    format: int = Field(ge=1, le=schema.FORMAT)
    ordered: dict[schema.Name, schema.Text] = Field({})
    exclusive: dict[schema.Name, schema.Text] = Field({})
    spellings: list[_RuleSpec] = Field([])
    wider_registers: schema.Words = Field([])
    narrower_registers: schema.Words = Field([])
    jumps: schema.Words = Field([])
    unwrapped: dict[str, schema.Text] = Field({})
    operators: dict[str, schema.Text] = Field({})


class Spellings(Equivalence):
    """The bundled facts, and those of the specs folders given."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        super().__init__([], {}, {})
        self.unwrapped: dict[str, str] = {}  # opcodes that have no wrapper by design, each with what to do instead
        self.jumps: set[str] = set()  # those of them whose operand is a label
        self.wider_registers: set[str] = set()  # opcodes whose registers may be wider than their type
        self.narrower_registers: set[str] = set()  # those that take a 32-bit register for a 64-bit value
        self._operators: dict[str, str] = {}
        for folder in dict.fromkeys((bundled.SPECS, *folders)):
            for path in sorted((folder / FOLDER).glob("*.y*ml")):
                self._add(document.read(path))

    def operator(self, form_id: str) -> str:
        """The C++ expression that does what the form does, such as `<a> != <b>`; empty if none is listed."""
        return next((text for pattern, text in self._operators.items() if re.fullmatch(pattern, form_id)), "")

    def _add(self, read: document.Document) -> None:
        spec = schema.validate(_FileSpec, read)
        for section, patterns in (("ordered", self.ordered), ("exclusive", self.exclusive)):
            for name, text in getattr(spec, section).items():
                try:
                    patterns[name] = re.compile("|".join(text.split())).pattern
                except re.error as error:
                    raise InputError.of(f"not a regular expression: {error}", read.at(section, name)) from None
        for pattern, text in spec.operators.items():
            try:
                self._operators[re.compile(pattern).pattern] = text
            except re.error as error:
                raise InputError.of(f"not a regular expression: {error}", read.at("operators", pattern)) from None
        self.jumps.update(schema.words(spec.jumps))
        self.wider_registers.update(schema.words(spec.wider_registers))
        self.narrower_registers.update(schema.words(spec.narrower_registers))
        self.unwrapped |= {root: advice for roots, advice in spec.unwrapped.items() for root in roots.split()}
        self.rules += [
            Rule(
                tuple(tuple(opcode.split(".")) for opcode in schema.words(entry.opcodes)),
                tuple(schema.words(entry.unless)),
                tuple(schema.words(entry.default)),
                {other: word for word, others in entry.same.items() for other in schema.words(others)},
                entry.first,
                entry.note or "",
            )
            for entry in spec.spellings
        ]
