"""The forms that the text of `call("OPCODE", ...)` leaves open."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from . import by_name, shapes, syntax
from .choice import Candidate, Request, listed
from .equivalence import Equivalence, Words
from .errors import PtxError
from .lines import Line, Part
from .model import Instruction, Variant
from .shapes import Shape, Spelled
from .statement import Statement


class Opcode(NamedTuple):
    """What the caller wrote. It may be a form's id, such as `add.cc:add.cc.u32+n=4` or `ld.global.b32+unified`."""

    instruction: str
    words: Words  # those of the opcode, then any special register
    extras: tuple[str, ...]  # what follows each `+`

    @classmethod
    def parse(cls, text: str) -> Opcode:
        named = re.match(r"([\w.]+(?:::[\w.]+)*):(?=[A-Za-z])", text) if ":" in text else None
        opcode, *extras = text[named.end() if named else 0 :].split("+")
        first, *registers = opcode.replace(",", " ").strip(" ;").split() or [""]
        return cls(named[1] if named else "", (*first.split("."), *registers), tuple(extras))


def candidates(
    text: str,
    request: Request,
    equivalence: Equivalence,
    instructions: Callable[[str], Iterable[Instruction]],
    entries: Callable[[str], Sequence[by_name.Entry]],
) -> list[Candidate]:
    """`instructions` gives those that may have an opcode, the likeliest first, and `entries` those of a function."""
    opcode, problem = Opcode.parse(text), "there is no such instruction"
    for instruction in instructions(opcode.instruction or ".".join(opcode.words)):
        problem = "no form has this opcode"
        if found := shapes.equivalent(opcode.words, _shapes(instruction, opcode, request), equivalence):
            return [_candidate(spelled, opcode.words, equivalence) for spelled in found]
    if request.keywords and candidates(text, Request(request.language), equivalence, instructions, entries):
        raise PtxError(f"has no form with {listed(f'that `{word}`' for word in request.keywords)}")
    # A snippet has a name, and no opcode.
    if snippets := [entry for entry in entries(re.sub(r"[.:]+", "_", text)) if not entry.variant.is_one_line]:
        return by_name.candidates(snippets, request)
    raise PtxError(f"{problem}; `ptxgen find {text!r}` names the nearest")


def _shapes(instruction: Instruction, opcode: Opcode, request: Request) -> Iterator[Shape]:
    """Only an id reaches a snippet, and an id names no special register."""
    is_id = bool(opcode.instruction)
    for variant in instruction.variants if opcode.instruction in ("", instruction.name) else ():
        if (is_id or variant.is_one_line) and (allowed := _allowed(variant, opcode, request)) is not None:
            shape = Shape(instruction, variant, variant.lead, allowed, with_registers=not is_id)
            if shape.names_register == opcode.words[-1].startswith("%"):
                yield shape


def _allowed(variant: Variant, opcode: Opcode, request: Request) -> by_name.Allowed | None:
    """What the extras and the keywords leave of the columns. None if they cannot be this variant's."""
    if (given := by_name.modifiers(variant, request.keywords)) is None:
        return None
    allowed = {}
    for name in _holes(variant.statements) - _holes([replace(variant.lead, operands=())]):
        if (slot := variant.product.slots.get(name)) and slot.family and "" in slot.values:
            allowed[name] = [""]  # a modifier of an operand, which only a keyword asks for
    for name, _, value in (extra.partition("=") for extra in opcode.extras if extra != variant.label):
        if name not in variant.product.columns:
            return None
        allowed[name] = [value or name]
    return {**allowed, **given}


def _holes(statements: Sequence[syntax.Statement]) -> set[str]:
    return {piece.name for piece in syntax.everything(tuple(statements)) if isinstance(piece, syntax.Hole)}


def _candidate(spelled: Spelled, written: Words, equivalence: Equivalence) -> Candidate:
    """Its inputs are in the order of the PTX. The immediates inside words follow the others."""
    form, inside_words = spelled.form, _holes(spelled.form.variant.statements)
    statement, retyped = _retyped(spelled, written, equivalence)
    constants = {name: value for name, value in spelled.immediates.items() if name in inside_words}
    roles = {name: operand.role for name, operand in statement.operands.items() if name not in constants}
    inputs = [name for name, role in roles.items() if role not in ("out", "local")]
    inputs.sort(key=lambda name: (roles[name] == "tie", name in inside_words))
    # For `ld.u8`, the `ld.b8` that is retyped is nearer than `ld.s8`.
    given, own = Counter(written), Counter(spelled.words)
    return Candidate(form, statement, inputs, (given - own).total() + (own - given).total() - retyped, 0, constants)


def _retyped(spelled: Spelled, written: Words, equivalence: Equivalence) -> tuple[Statement, int]:
    """Makes the form of `ld.b32` load the f32 that `ld.f32` asks for. Also says how many types it has changed."""
    statement, types, changed = spelled.form.statement(), spelled.form.variant.tables.types, 0
    if spelled.words == written:
        return statement, 0
    own, wanted = ([word for word in words if equivalence.kind(word) == "type"] for words in (spelled.words, written))
    for old, new in zip(own, wanted, strict=False):
        if old == new or new not in types or types[old].kind != "bits":
            continue
        operands = dict(statement.operands)
        for name, operand in statement.operands.items():
            if operand.value_type.name == old:  # 256 bits, too, are four values of that type
                operands[name] = replace(operand, type=types[new], count=operand.length or None)
        is_format = types[new].kind == "opaque"  # which PTX moves only as bits
        lines = statement.lines if is_format else [_with_type(line, old, new) for line in statement.lines]
        statement, changed = replace(statement, lines=lines, operands=operands), changed + 1
    return statement, changed


def _with_type(line: Line, old: str, new: str) -> Line:
    opcode: list[Part] = []
    for is_text, group in itertools.groupby(line.opcode, lambda part: isinstance(part, str)):
        parts = list(group)
        opcode += [re.sub(rf"\.{old}\b", f".{new}", "".join(map(str, parts)), count=1)] if is_text else parts
    return replace(line, opcode=tuple(opcode))
