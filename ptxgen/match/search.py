"""Finds the specs that may have an opcode, and loads as few of the others as it can."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ptxgen import bundled
from ptxgen.core import syntax
from ptxgen.core.model import Instruction, Variant
from ptxgen.core.shapes import Shape
from ptxgen.match.spellings import Words
from ptxgen.spec import document
from ptxgen.spec.catalog import Catalog

_SECTION = bundled.SPECS / "registers"


class Index:
    """Knows which specs have an opcode. It looks further only when those named after the opcode are not enough."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._shapes: dict[str, list[Shape]] = {}
        self._instructions: dict[str, Instruction] = {}
        self._texts: dict[str, bytes] = {}

    @cached_property
    def roots(self) -> dict[str, list[str]]:
        """The first word of each opcode and of each spec's name, with the specs that have it."""
        found: dict[str, list[str]] = {}
        for stem in self.catalog.stems:
            for root in {stem.split("_")[0], *(shape.root for shape in self.shapes(stem))} - {""}:
                found.setdefault(root, []).append(stem)
        return found

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """The first word of each spec's name, with the specs that have it."""
        found: dict[str, list[str]] = {}
        for stem in self.catalog.stems:
            found.setdefault(stem.split("_")[0], []).append(stem)
        return found

    def has_root(self, root: str) -> bool:
        return root in self.families or root in self.roots

    def tiers(self, words: Words) -> Iterator[list[str]]:
        """The specs that are named after the opcode, the closest first and each alone, then the rest with its root."""
        parts = set(re.split(r"[_:.]+", ".".join(words)))
        family = self.families.get(words[0], [])
        named = sorted((stem for stem in family if parts.issuperset(stem.split("_"))), key=len, reverse=True)
        yield from ([stem] for stem in named)
        yield [stem for stem in family if stem not in named]
        others = (stem for stem in self.catalog.stems if stem not in family and words[0].encode() in self._text(stem))
        yield [stem for stem in others if any(shape.root == words[0] for shape in self.shapes(stem))]

    def _text(self, stem: str) -> bytes:
        """To search it is far quicker than to load it. Without its zeros, UTF-16 is searched like UTF-8."""
        if stem not in self._texts:
            self._texts[stem] = document.content_of(self.catalog.path(stem)).replace(b"\0", b"")
        return self._texts[stem]

    @cached_property
    def register_shapes(self) -> list[Shape]:
        """What reads special registers. The bundled specs keep those in one section, so the others stay unloaded."""
        paths = {stem: self.catalog.path(stem) for stem in self.catalog.stems}
        stems = (stem for stem, path in paths.items() if bundled.SPECS not in path.parents or path.parent == _SECTION)
        return [shape for stem in stems for shape in self.shapes(stem) if shape.names_register]

    @property
    def read_so_far(self) -> list[Path]:
        """The folders, for the names of their specs, and the specs that have been loaded or searched."""
        return [*self.catalog.folders, *map(self.catalog.path, {*self._instructions, *self._texts})]

    def instruction(self, stem: str) -> Instruction:
        if stem not in self._instructions:
            # The bundled specs are known to pass the checks.
            is_checked = not self.catalog.path(stem).is_relative_to(bundled.SPECS)
            self._instructions[stem] = self.catalog.instruction(stem, is_checked)
        return self._instructions[stem]

    def shapes(self, stem: str) -> list[Shape]:
        if stem not in self._shapes:
            instruction = self.instruction(stem)
            self._shapes[stem] = [
                Shape(instruction, variant, statement)
                for variant in instruction.variants
                if (statement := _subject(variant))
            ]
        return self._shapes[stem]


def _subject(variant: Variant) -> syntax.Statement | None:
    """The statement that a variant is about. A loop, a carry chain or the like has none."""
    if any(statement.label or statement.repeat or statement.guard for statement in variant.statements):
        return None
    root = variant.instruction.split(".")[0]
    own = [statement for statement in variant.statements if str(statement.opcode[0]).split(".")[0] == root]
    candidates = variant.statements if len(variant.statements) == 1 else own
    return candidates[0] if len(candidates) == 1 else None
