"""What an operand's bits mean, where its PTX type does not say.

To PTX, a matrix descriptor and a barrier's state are both a `u64`. The tables give each such meaning a name, which
a spec uses as the operand's type. There are two sorts, and neither belongs to one language:

* A `Descriptor` is packed from bit fields. `tmem_address` has a lane in bits 16 to 31 and a column in bits 0 to 15.
* A `Label` only marks a value. `copy_bytes` says that a number is a count of bytes to copy.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from .conditions import Condition
from .errors import Location

Value = TypeVar("Value")


@dataclass(frozen=True)
class Case(Generic[Value]):
    """In a list of cases, the first whose condition holds applies. Conditions speak of the descriptor's fields."""

    when: Condition
    value: Value


class Place(NamedTuple):
    """Where a field lies. A field in several `spans` has its low bits in the first."""

    spans: tuple[range, ...]
    unit: int  # a power of two; the field holds its number divided by this

    @property
    def width(self) -> int:
        return sum(map(len, self.spans))


class Values(NamedTuple):
    """What a field may be. It has either `codes` or `numbers`."""

    codes: Mapping[str, int]  # the bits for each name or number, as in `bf16=1`; the first is the default
    numbers: tuple[range, ...]  # stored as they are, in the place's unit; the default is 0


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    doc: str
    sort: str  # number, address, flag, name, tag or fixed
    places: tuple[Case[Place], ...]  # where none applies, it takes no bits
    values: tuple[Case[Values], ...]  # where none applies, it must be left out
    optional: bool = False
    changeable: bool = False  # a finished descriptor can be given another value for it
    modifier: bool = False  # it must agree with the modifier of the same name in the instruction that it is passed to
    family: str = ""  # of a tag
    choices: tuple[str, ...] = ()  # all that a name or a tag can be
    enum: str = ""  # what its names are called together
    advance: str = ""  # the name of the operation that adds to it
    fixed: int = 0


class Shortcut(NamedTuple):
    """A common way to fill in a descriptor: the field `by` is chosen, and decides the numbers in some others."""

    name: str
    summary: str
    by: Field
    sets: Mapping[str, Mapping[str, int]]


@dataclass(frozen=True, eq=False)
class Descriptor:
    name: str
    where: Location
    summary: str
    holds: str  # u32 or u64
    fields: Mapping[str, Field]
    shortcuts: tuple[Shortcut, ...]
    checked: bool  # its fields are constants, which are held to their `values`; otherwise it is built at run time
    converts: bool  # it becomes a plain integer without being asked

    @property
    def bits(self) -> int:
        return int(self.holds[1:])

    @property
    def names(self) -> list[str]:
        """Every type that it brings."""
        return [self.name, *(field.enum for field in self.fields.values() if field.enum)]


@dataclass(frozen=True, eq=False)
class Label:
    name: str
    where: Location
    summary: str
    holds: str
    exclusive: bool  # a plain value must have the type `holds`, because other types select other forms
    opposite: str = ""  # the name of the label that says the same with the condition negated
    opposite_summary: str = ""
    deprecated: tuple[str, ...] = ()  # the types of the plain values that draw a warning
    warning: str = ""
    is_error: bool = False  # whether the wrappers refuse those values instead, with the same words

    @property
    def names(self) -> list[str]:
        """Every type that it brings."""
        return [self.name, self.opposite] if self.opposite else [self.name]


Meaning = Descriptor | Label
