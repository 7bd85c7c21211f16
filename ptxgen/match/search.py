"""Finds the forms that could be spelled with given words, without spelling out all the others."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ptxgen import bundled
from ptxgen.core import syntax
from ptxgen.core.conditions import Row
from ptxgen.core.lines import Part, Ref
from ptxgen.core.model import Form, Instruction, Variant
from ptxgen.core.product import Product, Slot
from ptxgen.match.spellings import Words
from ptxgen.spec import document
from ptxgen.spec.catalog import Catalog

_REGISTER = re.compile(r"%[A-Za-z][\w.]*")
_SECTION = bundled.SPECS / "registers"


class Spelled(NamedTuple):
    """A form with its words: those of the opcode, then any special register that it names."""

    instruction: Instruction
    form: Form
    statement: syntax.Statement
    words: Words
    immediates: Mapping[str, int]  # those that are part of a word

    @property
    def ptx(self) -> str:
        """The statements with the operands' names. An immediate inside a word shows as its value, or as `<name>`."""
        text = ""
        for line in self.form.lines():
            for part in line.parts:
                if not isinstance(part, Ref):
                    text += str(part)
                elif part.operand.role == "imm" and re.match(r"[\w.>]", text[-1:]):
                    text += str(self.immediates.get(part.operand.name, f"<{part.operand.name}>"))
                else:
                    text += part.operand.name + f"[{part.index}]" * (part.index is not None)
            text += " "
        return text.rstrip()

    def __str__(self) -> str:
        return ".".join(self.words).replace(".%", " %")


class Shape:
    """A variant that stands for one PTX statement, perhaps with others that prepare its operands."""

    def __init__(self, instruction: Instruction, variant: Variant, statement: syntax.Statement) -> None:
        self.instruction, self.variant, self.statement = instruction, variant, statement
        self.names_register = any(isinstance(piece, str) and "%" in piece for piece in statement.operands)
        self._pieces = statement.opcode + ((" ", *statement.operands) if self.names_register else ())
        outline = "".join(p if isinstance(p, str) else "." * getattr(p, "dotted", True) + "?" for p in statement.opcode)
        self.fixed = {word for word in outline.split(".") if "?" not in word}
        self.root = re.split(r"[.?]", outline)[0]

    @cached_property
    def shown(self) -> list[Slot]:
        """The slots whose value, if they have one, always stands in the opcode as it is."""
        slots = self.variant.product.slots
        names = [piece.name for piece in self.statement.opcode if isinstance(piece, syntax.Hole)]
        names += [name for piece in self.statement.opcode for name in getattr(piece, "switches", ())]
        return [slots[name] for name in dict.fromkeys(names) if name in slots]

    def spelled(self, words: Collection[str]) -> Iterator[Spelled]:
        """The forms whose slots hold nothing but the words, wherever that is possible."""
        return self._spell_rows(self._rows(words), words)

    def around(self, words: Collection[str]) -> Iterator[Spelled]:
        """Those, and the forms in which one slot holds something else."""
        rows = (row for free in ("", *(slot.name for slot in self.shown)) for row in self._rows(words, free))
        return self._spell_rows(dict.fromkeys(rows), words)

    def _rows(self, words: Collection[str], free: str = "") -> list[Row]:
        text, product = " ".join(words), self.variant.product
        slots = dict(product.slots)
        for slot in self.shown:
            silent = slot.family.silent if slot.family else ()
            values = tuple(v for v in slot.values if v in silent or all(part in text for part in v.split(".")))
            if values and slot.name != free:
                slots[slot.name] = replace(slot, values=values)
        lets = list(product.lets.values())
        return Product(list(slots.values()), lets, product.rules, product.fixed, product.types).rows()

    def _spell_rows(self, rows: Iterable[Row], words: Collection[str]) -> Iterator[Spelled]:
        numbers = sorted(set(map(int, re.findall(r"[0-9]{1,9}", " ".join(words)))))
        for row in rows:
            form = Form(self.variant, row)
            yield from self._spell(form, form.fill(self._pieces, self.variant.product.lookup(row)), numbers)

    def _spell(self, form: Form, parts: list[Part], numbers: list[int]) -> Iterator[Spelled]:
        choices = {
            part.operand.name: [n for n in numbers if any(n in span for span in part.operand.allowed)]
            or [part.operand.sample]
            for part in parts
            if isinstance(part, Ref) and part.operand.role == "imm"
        }
        for values in itertools.product(*choices.values()):
            chosen = dict(zip(choices, values, strict=True))
            text = "".join(str(chosen.get(p.operand.name, "") if isinstance(p, Ref) else p) for p in parts)
            opcode, _, operands = text.partition(" ")
            words = (*opcode.split("."), *_REGISTER.findall(operands))
            yield Spelled(self.instruction, form, self.statement, words, chosen)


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
