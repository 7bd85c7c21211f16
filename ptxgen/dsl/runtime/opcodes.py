"""The forms that an opcode spells, for `call("OPCODE", ...)`."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from . import forms
from .choice import Candidate, Request, modifiers
from .forms import Form, Operand
from .tables import HOLE, Facts, Instruction, Slot, Variant

Words = tuple[str, ...]
_REGISTER = re.compile(r"%[A-Za-z<][\w.<>]*")


class Equivalence(Protocol):
    """See the module `equivalence`."""

    def key(self, words: Words) -> Words: ...
    def related(self, words: Words) -> set[str]: ...
    def kind(self, word: str) -> str: ...


class Opcode(NamedTuple):
    """What the caller wrote. It may be a form's id, such as `add.cc:add.cc.u32+n=4` or `ld.global.b32+unified`."""

    instruction: str
    words: Words  # those of the opcode, then any special register
    extras: tuple[str, ...]  # what follows each `+`

    @classmethod
    def parse(cls, text: str) -> Opcode:
        named = re.match(r"([\w.]+(?:::[\w.]+)*):(?=[A-Za-z])", text)
        opcode, *extras = text[named.end() if named else 0 :].split("+")
        first, *registers = opcode.replace(",", " ").strip(" ;").split() or [""]
        return cls(named[1] if named else "", (*first.split("."), *registers), tuple(extras))


def candidates(
    opcode: Opcode, instructions: Iterable[Instruction], request: Request, facts: Facts, equivalence: Equivalence
) -> list[Candidate]:
    related, wanted = equivalence.related(opcode.words), equivalence.key(opcode.words)
    found = []
    for instruction in instructions:
        for variant in instruction.variants if opcode.instruction in ("", instruction.name) else ():
            if (allowed := _allowed(variant, opcode, related, request, facts)) is None:
                continue
            for row in forms.rows(variant, allowed, variant.rules):
                for form, words in _spellings(Form(instruction, variant, row, facts), opcode, facts):
                    if equivalence.key(words) == wanted:
                        retyped = _retype(form, words, opcode.words, facts, equivalence)
                        found.append(Candidate(form, _inputs(form), _distance(opcode.words, words, retyped)))
    return found


def _distance(written: Words, own: Words, retyped: int) -> int:
    """In words. For `ld.u8`, the `ld.b8` that is `retyped` is nearer than `ld.s8`."""
    return (Counter(written) - Counter(own)).total() + (Counter(own) - Counter(written)).total() - retyped


def _spelled(lines: Sequence[str], opcode: Opcode) -> list[str]:
    """The opcode and the special registers of a statement, or of its pattern. An id names no register."""
    return [forms.opcode_of(lines), *([] if opcode.instruction else _REGISTER.findall(lines[0]))]


def _allowed(
    variant: Variant, opcode: Opcode, related: set[str], request: Request, facts: Facts
) -> dict[str, Container[str]] | None:
    """What the words leave of each column. None if they cannot be this variant's."""
    lines = next(iter(variant.bodies.values())).lines
    if variant.snippet and not opcode.instruction:
        return None
    pattern = ".".join(_spelled([re.sub(r"<[^<>?]+\?(?=[,| ]).*?\?>", "", line) for line in lines], opcode))
    outline = HOLE.sub(r"\1?", re.sub(r"<[^<>?]+\?.*?\?>", ".?", pattern.partition("%")[0]))
    if not related.issuperset(word for word in outline.split(".") if word and "?" not in word):
        return None
    if (given := modifiers(variant, request, facts)) is None:
        return None
    text = " ".join(related)
    shown = {name for _, name, _ in HOLE.findall(pattern)}
    allowed: dict[str, Container[str]] = {}
    for name, column in variant.columns.items():
        if not isinstance(column, Slot):
            continue
        if name in shown:
            allowed[name] = [v for v in column.values if v in facts.silent or all(w in text for w in v.split("."))]
        elif (
            column.family and "" in column.values and any(f"<.{name}>" in line or f"<{name}>" in line for line in lines)
        ):
            allowed[name] = [""]  # a modifier of an operand, which only a keyword asks for
    for extra in opcode.extras:
        name, _, value = extra.partition("=")
        if name in variant.columns:
            allowed[name] = [value or name]
        elif extra != variant.label:
            return None
    return allowed | given


def _spellings(form: Form, opcode: Opcode, facts: Facts) -> Iterator[tuple[Form, Words]]:
    """The form's words. An immediate inside one takes each number that the caller's words have."""
    inside = {name for _, name, _ in HOLE.findall(" ".join(_spelled(form.lines, opcode)))}
    numbers = sorted(set(map(int, re.findall(r"\d{1,9}", " ".join(opcode.words))))) if inside else []
    choices = {operand.name: filter(operand.allows, numbers) for operand in form.operands if operand.name in inside}
    for values in itertools.product(*choices.values()):
        row = {**form.row, **dict(zip(choices, map(str, values), strict=True))}
        filled = Form(form.instruction, form.variant, row, facts) if inside else form
        first, *registers = _spelled(filled.lines, opcode)
        yield filled, (*first.split("."), *registers)


def _retype(form: Form, own: Words, written: Words, facts: Facts, equivalence: Equivalence) -> int:
    """Makes the form of `ld.b32` load the f32 that `ld.f32` asks for. Returns how many types it has changed."""
    changed = 0
    own_types, written_types = (
        [word for word in words if equivalence.kind(word) == "type"] for words in (own, written)
    )
    for old, new in zip(own_types, written_types, strict=False):
        if old == new or new not in facts.types or facts.types[old].kind != "bits":
            continue
        type_, changed = facts.types[new], changed + 1
        form.operands = [o._replace(type=type_) if o.type.name == old else o for o in form.operands]
        if type_.kind != "opaque":  # PTX moves the formats only as bits
            form.lines = [re.sub(rf"\.{old}\b", f".{new}", line, count=1) for line in form.lines]
    return changed


def _inputs(form: Form) -> list[Operand]:
    """In PTX order; the immediates inside words follow the others."""
    inputs = (operand for operand in form.operands if operand.role not in ("out", "local"))
    return sorted(inputs, key=lambda operand: (operand.role == "tie", operand.declaration.embedded))
