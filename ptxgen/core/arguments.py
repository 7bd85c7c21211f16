"""What a caller passes, in terms of PTX's types, and how well that fits an operand.

A fit is a cost: 0 for just what the operand asks for, more for what is merely accepted, and None for what is refused.
So `shr` of a signed value is `shr.s32` (0), although `shr.b32` (1) would take it too.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .languages import Language
from .operands import Operand
from .tables import Type

INTEGERS = ("unsigned", "signed", "integer")
OTHER_SIGN = 2  # the cost of an integer that is taken as one of the other sign
_OTHER_KIND = 16  # the cost of a literal that is taken as another kind of value, as 1 is for a float or a bool
_SHORT_FLOATS = ("f16", "bf16", "tf32")  # the formats that hold one float
# Beside its own, the windows that an address can be used in as it is.
_ALSO_IN = {"global": "generic", "generic": "global", "shared": "cluster"}


class Mark(NamedTuple):
    """What a descriptor or a label is."""

    meaning: str
    modifiers: tuple[tuple[str, str], ...] = ()  # those of the instructions that it was made for; a flag is "1" or ""
    converts: bool = False

    def fits(self, operand: Operand, opcode: str) -> bool:
        if operand.meaning != self.meaning:
            return self.converts and not operand.meaning
        words = {name: value or "1" for name, _, value in (word.partition("::") for word in opcode.split("."))}
        return all(words.get(name, "") == value for name, value in self.modifiers)

    def __str__(self) -> str:
        made_for = ", ".join(f"{name}={value or False}" for name, value in self.modifiers)
        return f"a {self.meaning}" + (f" that was made for {made_for}" if made_for else "")


class Kind(NamedTuple):
    """All that the choice of a form may depend on, but for the exact value of an int."""

    category: str  # register, pointer, dtype, int, float, word (a str, a bool or None), other or unknown
    detail: Any = ""  # the PTX type of a register, a dtype or a pointer's elements; an int's size; the word; a name
    space: str = ""  # a pointer's window
    mark: Mark | None = None


class Value(NamedTuple):
    kind: Kind
    position: int  # among all values of the call, tuples flattened; -1 for a default
    number: int | None = None  # an int or a bool

    def __str__(self) -> str:
        category, detail, space, mark = self.kind
        if mark:
            return str(mark)
        if category == "pointer":
            return f"a {space} pointer" + (f" to {detail}" if detail else "")
        if category == "word":
            return repr(detail)
        if category in ("int", "float"):
            return f"the Python {category}" + ("" if self.number is None else f" {self.number}")
        return f"the type {detail}" if category == "dtype" else str(detail)


Argument = Value | list["Argument"]
UNKNOWN = Value(Kind("unknown"), -1)  # where source text does not tell what is passed; it fits any operand


def constant_kind(value: object) -> Kind | None:
    """Of a literal, or of a Python value that a call is given."""
    if value is None or isinstance(value, bool | str):
        return Kind("word", value)
    if isinstance(value, int):
        return Kind("int", value.bit_length() if value >= 0 else ~(~value).bit_length())
    return Kind("float") if isinstance(value, float) else None


def flatten(argument: Argument) -> list[Value]:
    return [value for part in argument for value in flatten(part)] if isinstance(argument, list) else [argument]


def describe(argument: Argument) -> str:
    if not isinstance(argument, list):
        return str(argument)
    return f"a tuple of {len(argument)} {' and '.join(dict.fromkeys(map(describe, argument)))}".rstrip()


def taken_by(operand: Operand) -> str:
    """What the operand takes, for messages."""
    name = operand.value_type.name
    if operand.role == "imm":
        return f"a Python int in {'|'.join(map(_range_words, operand.allowed))}"
    if operand.space:
        return f"a {operand.space} address" + (f" of {name}" if operand.type else "")
    if operand.meaning:
        return f"a {operand.meaning} or a plain {name}"
    if operand.bits == 128:
        return "a tuple of two 64-bit values"
    return f"a tuple of {operand.length} {name}" if operand.length else name


def _range_words(span: range) -> str:
    if len(span) == 1:
        return str(span[0])
    return f"{span[0]}..{span[-1]}" + (f" step {span.step}" if span.step > 1 else "")


def type_fit(wanted: Type, given: Type, either_sign: bool) -> int | None:
    if given.name == wanted.name or (given.name, wanted.name) == ("f32", "tf32"):
        return 0
    if given.bits != wanted.bits or "bool" in (given.kind, wanted.kind):
        return None
    if wanted.kind == "bits" or (given.kind in INTEGERS and wanted.kind in ("integer", "opaque")):
        return 1
    return OTHER_SIGN if either_sign and given.kind in INTEGERS and wanted.kind in INTEGERS else None


def literal_fit(wanted: Type, value: Value, language: Language) -> int | None:
    """A whole number is first of all an s32, and any other has the language's own floating type."""
    width = {32: 0, 64: 4}.get(wanted.bits, 8)
    if value.kind.category == "float":
        width = 0 if wanted.bits == language.float_bits else width or 4
        if wanted.kind == "float" or wanted.name in _SHORT_FLOATS:
            return width
        return width + 2 if wanted.kind == "bits" else None
    if value.number is None:
        return None
    if wanted.kind == "bool":
        return (0 if value.kind.category == "word" else _OTHER_KIND) if value.number in (0, 1) else None
    if wanted.kind == "float":
        return width + _OTHER_KIND if language.int_is_float else None
    if wanted.name in _SHORT_FLOATS and value.number:  # it could be meant as a number or as bits
        return None
    if not -(2 ** (wanted.bits - 1)) <= value.number < 2**wanted.bits:
        return None
    # As in C++, a literal is signed if that holds it, and else unsigned. So `shr(1, n)` is `shr.s32`, not `shr.b32`.
    order = ("bits", "unsigned") if value.number < 2 ** (wanted.bits - 1) else ("unsigned", "bits")
    sign = order.index(wanted.kind) + 1 if wanted.kind in order else 0
    return width + sign + (_OTHER_KIND if value.kind.category == "word" else 0)


def wraps(wanted: Type, value: Value) -> bool:
    """Whether a Python int would become another number, as 0xFFFFFFFF becomes -1 in an s32."""
    if value.kind.category != "int" or value.number is None:
        return False
    if wanted.kind == "signed":
        return bool(value.number >= 2 ** (wanted.bits - 1))
    return wanted.kind == "unsigned" and value.number < 0


def space_fit(operand: Operand, value: Value, types: Mapping[str, Type], language: Language) -> int | None:
    """An integer is an address in any window whose addresses are as wide."""
    category, detail, space, _ = value.kind
    if category == "pointer":
        return (
            0
            if space == operand.space or not language.typed_spaces
            else 1
            if _ALSO_IN.get(space) == operand.space
            else None
        )
    if category == "register":
        return 0 if types[detail].kind in INTEGERS and types[detail].bits == operand.bits else None
    return 0 if category == "int" and 0 <= (value.number or 0) < 2**operand.bits else None


def element_fit(wanted: Type, element: Type, selects: bool, pinned: bool) -> int | None:
    """How a pointer's elements fit what the operand points to.

    They may be what `selects` the form. Where the caller has `pinned` the type, they only must not be another format.
    """
    if wanted.kind == "void":
        return 0
    if wanted.name.startswith(element.name + "x"):  # f16 for f16x2
        return 1
    if (cost := type_fit(wanted, element, not selects)) is not None:
        return cost
    if wanted.kind in ("float", "opaque") and element.kind in ("float", "opaque"):
        return None
    return 2 if pinned or (wanted.kind == "opaque" and not selects) else None
