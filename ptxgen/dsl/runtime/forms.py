"""From a variant's table to its forms."""

from __future__ import annotations

import copy
import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from .tables import (
    HOLE,
    Declaration,
    Facts,
    Instruction,
    Let,
    Row,
    Slot,
    Type,
    Variant,
    Workaround,
    fill,
    holds,
    key,
    terms,
)

VOID = Type("void", "void", 0)


class Operand(NamedTuple):
    """An operand of one form."""

    name: str
    role: str
    declaration: Declaration
    type: Type = VOID  # for an address, what it points to
    length: int = 0  # of a vector
    space: str = ""  # for an address, its window
    bits: int = 0  # the width of each of its registers
    allowed: str = ""  # the values of an immediate
    default: int | None = None

    def allows(self, value: int) -> bool:
        spans = re.findall(r"(-?\w+)(?:\.\.(-?\w+))?(?: step (\d+))?", self.allowed)
        return any(value in range(int(low, 0), int(high or low, 0) + 1, int(step or 1)) for low, high, step in spans)

    def __str__(self) -> str:
        """What it takes, for messages."""
        if self.role == "imm":
            return f"a Python int in {self.allowed}"
        if self.space:
            return f"a {self.space} address" + (f" of {self.type.name}" if self.type.bits else "")
        if self.type.meaning:
            return f"a {self.type.meaning} or a plain {self.type.name}"
        if self.bits > 64:
            return "a tuple of two 64-bit values"
        return f"a tuple of {self.length} {self.type.name}" if self.length else self.type.name


class Form:
    """A variant with every modifier chosen."""

    elements_per_register = 1  # see the module `pairs`

    def __init__(self, instruction: Instruction, variant: Variant, row: Row, facts: Facts) -> None:
        self.instruction, self.variant, self.row = instruction, variant, row
        self.body = variant.bodies[key(variant.unrolled_by, row)]
        declared = {declaration.name: declaration for declaration in variant.operands}
        optional = declared.keys() & variant.columns.keys()  # each is also the column that says whether it is there
        self.lines = [fill(line, row, facts.silent, optional) for line in self.body.lines]
        used = [name for _, name, _ in HOLE.findall(" ".join(self.lines))]
        used += [name for name, declaration in declared.items() if declaration.role == "tie"]
        self.operands = [self._resolve(declared[name], facts) for name in dict.fromkeys(used)]  # in PTX order

    def restated(self, workaround: Workaround, facts: Facts) -> Form:
        """The form with the workaround's statements. The operands that it keeps stay in their order."""
        declared = [*self.variant.operands, *workaround.locals]
        variant = self.variant._replace(operands=declared, bodies=workaround.bodies, unrolled_by=workaround.unrolled_by)
        other, result = Form(self.instruction, variant, self.row, facts), copy.copy(self)
        used = {operand.name for operand in other.operands}
        result.body, result.lines = other.body, other.lines
        result.operands = [operand for operand in self.operands if operand.name in used and operand.role != "local"]
        result.operands += [operand for operand in other.operands if operand.role == "local"]
        return result

    def _resolve(self, declaration: Declaration, facts: Facts) -> Operand:
        name, row = declaration.name, self.row
        role = "inout" if name in self.body.kept else declaration.role
        default = int(text, 0) if (text := fill(declaration.default, row)) not in ("", "none") else None
        if role in ("imm", "tie"):
            return Operand(name, role, declaration, allowed=fill(declaration.type, row), default=default)
        type_ = facts.types.get(fill(declaration.type, row), VOID)
        if declaration.space is not None:
            space, bits = facts.spaces[fill(declaration.space, row) or "generic"]
            return Operand(name, role, declaration, type_, 0, space, bits)
        length = int(re.sub(r"\D*(\d*).*", r"0\1", fill(declaration.length, row), count=1))
        if type_.kind == "bits" and (element := facts.types.get(fill(declaration.elements, row))):
            packed = Type(f"{element.name}x{type_.bits // element.bits}", "opaque", type_.bits)
            type_ = element if element.bits == type_.bits and element.kind == "opaque" else packed
        if type_.bits == 256:  # PTX has no such register, and writes it as four of 64 bits
            type_, length = facts.types["b64"], 4
        return Operand(name, role, declaration, type_, length, "", type_.bits, "", default)

    @property
    def effect(self) -> str:
        return fill(self.variant.effect, self.row)

    @property
    def is_elementwise(self) -> bool:
        return holds(self.variant.elementwise, self.row)

    @property
    def is_signless(self) -> bool:
        return holds(self.variant.signless, self.row)

    @property
    def uses_carry_flag(self) -> bool:
        return bool(fill(self.variant.carry_flag, self.row))

    @property
    def opcode(self) -> str:
        return opcode_of(self.lines)

    @property
    def outputs(self) -> list[Operand]:
        return [operand for operand in self.operands if operand.role in ("out", "inout")]


def opcode_of(lines: Sequence[str]) -> str:
    """Of the first statement that is no label."""
    first = next(line for line in lines if not line.endswith(":"))
    return next(word for word in first.removesuffix(";").split() if not word.startswith("@"))


def rows(variant: Variant, allowed: Mapping[str, Container[str]], rules: Sequence[tuple[str, str]]) -> list[Row]:
    """The rows that obey the rules, and in which each column named in `allowed` has one of the values given there."""
    places = {name: place for place, name in enumerate(variant.columns)}
    due: dict[int, list[tuple[str, str]]] = {}  # a rule is tested as soon as its last column is known
    for rule in rules:
        names = (name for condition in rule for alternative in terms(condition) for name, _, _ in alternative)
        due.setdefault(max(map(places.__getitem__, names), default=-1), []).append(rule)
    found: list[dict[str, str]] = [{}] if _obeys({}, due.get(-1, ())) else []
    for place, (name, column) in enumerate(variant.columns.items()):
        if isinstance(column, Slot):
            values = [value for value in column.values if value in allowed.get(name, column.values)]
            found = [{**row, name: value} for row in found for value in values]
        else:
            if isinstance(column, Let):
                for row in found:
                    text = next((fill(pattern, row) for when, pattern in column.cases if holds(when, row)), "")
                    row[name] = "" if text == "none" else text
            else:  # what a lookup lacks, a later rule would exclude
                found = [
                    {**row, name: column.values[at]} for row in found if (at := key(column.by, row)) in column.values
                ]
            if name in allowed:
                found = [row for row in found if row[name] in allowed[name]]
        if place in due:
            found = [row for row in found if _obeys(row, due[place])]
    return list(found)


def _obeys(row: Row, rules: Sequence[tuple[str, str]]) -> bool:
    return all(holds(then, row) for when, then in rules if holds(when, row))
