"""From one PTX statement to the forms that it spells, and to what it does with its operands."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ptxgen.asm import registers
from ptxgen.match import operands
from ptxgen.match.ptx_text import Statement
from ptxgen.match.search import Index, Shape, Spelled
from ptxgen.match.spellings import Spellings, Words
from ptxgen.spec.catalog import Catalog
from ptxgen.spec.model import Line, Ref, strongest
from ptxgen.spec.syntax import Uses

# Special registers are words; compilers number their own as %r1 or %rd12, and asm operands are %0, %1 and so on.
_SPECIAL_REGISTER = re.compile(r"%(?![a-z]{1,2}[0-9]+$)[A-Za-z][\w.]*|%pm[0-9]")


@dataclass(frozen=True)
class Meaning:
    """What the catalogue knows of a statement. Positions count its comma-separated operands from 0."""

    spelled: Spelled  # the form that fits best
    fit: operands.Fit
    effect: str  # that of the form, or of a special register that the statement reads, whichever is stronger
    uses: Uses
    operands: tuple[tuple[Ref, ...], ...]  # the form's own operands at each position
    stores_through: frozenset[int]  # the positions of addresses whose memory is written


class Matcher:
    """Asks the catalogues in order, and the first that has an opcode answers for it."""

    def __init__(self, *catalogs: Catalog) -> None:
        self.indexes = [Index(catalog) for catalog in catalogs]
        self.spellings = Spellings(folder for catalog in catalogs for folder in catalog.folders)
        self._forms: dict[Words, list[Spelled]] = {}
        self._readers: dict[str, list[Spelled]] = {}

    def forms(self, words: Words) -> list[Spelled]:
        """The forms whose opcode means the same as these words, whatever their operands."""
        if words not in self._forms:
            tiers = (self.shapes(index, tier) for index in self.indexes for tier in index.tiers(words))
            self._forms[words] = next(filter(None, (self._equivalent(words, shapes) for shapes in tiers)), [])
        return self._forms[words]

    @staticmethod
    def shapes(index: Index, stems: Iterable[str]) -> list[Shape]:
        return [shape for stem in stems for shape in index.shapes(stem) if not shape.names_register]

    def readers(self, register: str) -> list[Spelled]:
        """The forms that read this special register."""
        if register not in self._readers:
            shapes = (shape for index in self.indexes for shape in index.register_shapes)
            spelled = (found for shape in shapes for found in shape.spelled((register,)))
            self._readers[register] = [found for found in spelled if found.words[-1] == register]
        return self._readers[register]

    def best(
        self, words: Words, written: Sequence[str], found: Sequence[Spelled]
    ) -> list[tuple[Spelled, operands.Fit]]:
        """Keeps the forms that fit the written operands best, and of those the ones spelled most like the words."""
        fits = [operands.fit(spelled, written) for spelled in found]

        def rank(spelled: Spelled, fit: operands.Fit) -> tuple[int, ...]:
            given, own = Counter(words), Counter(spelled.words)
            several = len(spelled.form.variant.statements) > 1
            unusual = sum(usual != word and word not in given for usual, word in self.spellings.plain(spelled.words))
            shape = bool(fit.misfits), bool(fit.misfits and not fit.given), len(fit.misfits)
            return *shape, several, (given - own).total(), (own - given).total(), unusual, fit.loose

        ranks = list(map(rank, found, fits))
        least = min(ranks)
        return [(spelled, fit) for spelled, fit, own in zip(found, fits, ranks, strict=True) if own == least]

    def meaning(self, statement: Statement) -> Meaning | None:
        """None if no form has the statement's opcode."""
        if not statement.opcode or not (found := self.forms(statement.words)):
            return None
        spelled, fit = self.best(statement.words, statement.operands, found)[0]
        form = spelled.form
        parts = form.fill(spelled.statement.operands, form.variant.product.lookup(form.row))
        positions = registers.by_position(Line("", (), (), tuple(parts)))
        effects = [form.effect]
        for text in filter(_SPECIAL_REGISTER.fullmatch, statement.operands):
            effects += [reader.form.effect for reader in self.readers(text)[:1]]
        stores = frozenset(
            position
            for position, references in enumerate(positions)
            if form.effect == "memory" and any(r.operand.space and not r.operand.const for r in references)
        )
        uses = Uses(tuple(map(_role, positions)), form.carry_flag)
        return Meaning(spelled, fit, strongest(effects), uses, tuple(map(tuple, positions)), stores)

    def _equivalent(self, words: Words, shapes: Iterable[Shape]) -> list[Spelled]:
        related, key = self.spellings.related(words), self.spellings.key(words)
        found = (spelled for shape in shapes if shape.fixed <= related for spelled in shape.spelled(related))
        return [spelled for spelled in found if self.spellings.key(spelled.words) == key]


def _role(references: Sequence[Ref]) -> str:
    roles = {reference.operand.role for reference in references}
    return next((role for role in ("inout", "out") if role in roles), "in")
