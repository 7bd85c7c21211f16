"""The combinations of modifiers that a spec leaves out, which ptxas must refuse.

A spec has two ways to leave one out. A rule, such as `sat: type=s32`, says so. A `let` in the opcode, such as
`type: {vec=v4: b64, else: b32}`, does it in passing: it leaves out `.v4.b32`.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from ptxgen.core import syntax
from ptxgen.core.conditions import ALWAYS, Row
from ptxgen.core.derived import Pattern
from ptxgen.core.model import Form, Instruction, Variant
from ptxgen.core.product import FAILED, Let, Product
from ptxgen.core.tables import Tables
from ptxgen.errors import InputError, Invalid, Location
from ptxgen.verify.probes import probe

SAMPLE = 1000  # of the combinations that one rule or `let` leaves out
PER_CHOICE = 2  # of the combinations in which a `let` makes the same choice for the same reason


@dataclass(frozen=True)
class Exclusion:
    """The rule or `let` that leaves a combination out."""

    description: str
    where: Location

    def __str__(self) -> str:
        return self.description


def left_out(instruction: Instruction, legal: set[str], thorough: bool) -> Iterator[tuple[Form, str, Exclusion]]:
    """Each combination that one thing alone excludes, with its probe. `legal` has the probes of the spec's forms."""
    for variant in instruction.variants:
        for exclusion, rows in (*_by_rules(variant), *_by_lets(instruction, variant, thorough)):
            if not thorough and len(rows) > SAMPLE:
                rows = random.Random(0).sample(rows, SAMPLE)
            for form in (Form(variant, row) for row in rows):
                try:
                    text = probe(form)
                except (Invalid, InputError):
                    continue  # its operands have no shape, so there is no such PTX to write
                if text not in legal:
                    yield form, text, exclusion


def _by_rules(variant: Variant) -> Iterator[tuple[Exclusion, list[Row]]]:
    for rule in variant.product.rules:
        yield Exclusion(f"the rule '{rule}'", rule.where), variant.product.rows(broken=rule)


def _by_lets(instruction: Instruction, variant: Variant, thorough: bool) -> Iterator[tuple[Exclusion, list[Row]]]:
    """Gives each `let` of the opcode the values that it has in other forms."""
    if variant.is_snippet:
        return
    pieces = list(syntax.walk(variant.lead.opcode))
    spelled = {piece.name for piece in pieces if isinstance(piece, syntax.Hole)}
    spelled |= {name for piece in pieces if isinstance(piece, syntax.Optional) for name in piece.switches}
    for let in (let for let in variant.product.lets.values() if let.name in spelled):
        legal, deciding = _meanings(instruction), variant.reads({let.name, *let.names})
        groups: dict[Row, list[Row]] = {}
        for value in _values(instruction, let):
            for row in _rows_with(variant.product, let, value):
                with suppress(Invalid, InputError):
                    if _meaning(Form(variant, row)) not in legal:
                        groups.setdefault(deciding(row), []).append(row)
        rng = random.Random(0)
        rows = [
            row
            for group in groups.values()
            for row in (group if thorough else rng.sample(group, min(len(group), PER_CHOICE)))
        ]
        yield Exclusion(f"the 'let' of {let.name}", let.where), rows


def _values(instruction: Instruction, let: Let) -> list[str]:
    sharing = [variant for variant in instruction.variants if variant.product.lets.get(let.name) is let]
    found = {row[variant.product.columns[let.name]] for variant in sharing for row in variant.rows}
    return sorted(value for value in found if not value.startswith(FAILED))


def _meaning(form: Form) -> tuple[str, ...]:
    """The opcode's words, in which two spellings of one tag, such as `shared` and `shared::cta`, are the same."""
    spellings = _spellings(form.variant.tables)
    return tuple(spellings.get(word, word) for word in form.opcode.split("."))


@lru_cache(maxsize=1)
def _meanings(instruction: Instruction) -> set[tuple[str, ...]]:
    return set(map(_meaning, instruction.forms))


@lru_cache(maxsize=1)
def _spellings(tables: Tables) -> dict[str, str]:
    return {word: tag.text for family in tables.families.values() for word, tag in family.by_spelling.items()}


def _rows_with(product: Product, let: Let, value: str) -> list[Row]:
    """The product's rows if the `let` always had this value."""
    constant = Let(let.name, ((ALWAYS, Pattern(value)),), let.where)
    lets = [constant if other is let else other for other in product.lets.values()]
    changed = Product(list(product.slots.values()), lets, product.rules, product.fixed, product.types)
    order = [changed.columns[name] for name in product.columns]
    return [tuple(row[column] for column in order) for row in changed.rows()]
