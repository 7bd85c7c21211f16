"""What the rendered tables are made of. They state an instruction's variants much as its spec does.

A *column* is a modifier or a value derived from modifiers, and a *row* gives each column a value, which is empty where
the modifier is absent. A *condition* on a row reads `sem=relaxed|acquire and not ftz or space=none`. A *pattern* is
text in which `<type>` stands for a column's value, `<.type>` for that value after a dot if there is one, and
`<policy?...?>` for a part that is there only if the column `policy` has a value.
"""

from __future__ import annotations

import functools
import keyword
import operator
import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

Row = Mapping[str, str]

# The names that every package or every function has, whatever the specs say.
PACKAGE_NAMES = ("call", "available", "to_shared", "PtxError", "HazardWarning")
OPTIONS = ("dtype", "guard", "otherwise")
_TAKEN = (*OPTIONS, "loc", "ip")  # CuTe DSL passes those two to every operation

HOLE = re.compile(r"<(\.?)([\w:.]+)(?:\[(\d+)\])?>")
_OPTIONAL = re.compile(r"<([^<>?]+)\?(.*?)\?>")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class PtxError(ValueError):
    """A call that selects no form, or one that the target or the DSL cannot have."""


class HazardWarning(UserWarning):
    """A legal call that this toolkit drops or makes slow on this target."""


class Type(NamedTuple):
    name: str
    kind: str  # bool, unsigned, signed, integer (of either sign), float, bits or opaque
    bits: int
    meaning: str = ""  # the descriptor or label that it holds


class Slot(NamedTuple):
    """A column that the caller chooses."""

    values: tuple[str, ...]
    family: str = ""  # set where C++ has tags for it


class Let(NamedTuple):
    """A derived column: the pattern of the first condition that holds."""

    cases: tuple[tuple[str, str], ...]


class Lookup(NamedTuple):
    """A derived column that is listed for the values of the columns `by`, which a key has with spaces between."""

    by: tuple[str, ...]
    values: Mapping[str, str]


class Declaration(NamedTuple):
    """An operand. All but its name, role and flags are patterns."""

    name: str
    role: str  # in, out, inout, imm, tie or local
    type: str  # for an address, what it points to; for an immediate, its values, such as `24..256 step 8`
    doc: str = ""
    space: str | None = None  # set for an address
    length: str = ""  # of a vector: the first number in it, as in `v4`
    default: str = ""
    exact: bool = False  # the operands so marked have one type
    elements: str = ""  # the type of the numbers that are packed into its bits
    embedded: bool = False  # an immediate that is part of a word, as in `%envreg<index>`


class Body(NamedTuple):
    """The statements, as patterns in which `<a>` and `<a[2]>` are operands."""

    lines: tuple[str, ...]
    constraints: Mapping[str, str] = {}  # such as `=&` or `+`, where the operand's role does not imply it
    kept: tuple[str, ...] = ()  # outputs that the caller passes in, since the statements may not write them


class Workaround(NamedTuple):
    """What a variant has in place of its own `bodies` in the builds that a hazard hits."""

    locals: Sequence[Declaration]
    bodies: Mapping[str, Body]
    unrolled_by: tuple[str, ...] = ()


class Call(NamedTuple):
    """The functions of one way to call a variant."""

    by: tuple[str, ...]  # the columns that decide the function
    functions: Mapping[str, str]  # for each name, the values of those columns, as in `rn none f32|f64, rz ftz f32`
    when: str = ""
    unless: str = "never"
    tags: tuple[str, ...] = ()  # the slots that are absent unless a keyword gives them
    order: tuple[str, ...] | None = None  # of the operands; by default that of PTX, immediates last


class Variant(NamedTuple):
    summary: str
    effect: str  # a pattern
    columns: Mapping[str, Slot | Let | Lookup]  # each after those that it needs
    operands: Sequence[Declaration]
    bodies: Mapping[str, Body]  # by the values of the columns `unrolled_by`
    calls: Sequence[Call]
    rules: Sequence[tuple[str, str]] = ()  # where the first condition holds, so must the second
    requires: Sequence[tuple[str, str]] = ()  # a condition, and a key of the instruction's `gates`
    hazards: Sequence[tuple[str, str]] = ()  # a condition, and a key of the instruction's `hazards`
    elementwise: str = "never"  # the rows for which it is right that each thread with a copy of the inputs runs it
    carry_flag: str = ""  # a pattern, which is empty unless another statement has to set or to read the flag
    unrolled_by: tuple[str, ...] = ()
    snippet: bool = False
    label: str = ""
    signless: str = "never"  # the rows that give the same bits for either sign of their type, as a sum does
    workarounds: Mapping[str, Workaround] = {}  # by the name of the hazard


class Span(NamedTuple):
    """From PTX version `ptx` on: `target`, and unless it is `alone` the targets that it covers, below `until`."""

    target: str
    ptx: tuple[int, int]
    until: str = ""
    alone: bool = False


class Gate(NamedTuple):
    spans: Sequence[Span]
    removed: tuple[int, int] | None = None  # the first PTX version without the form


class Hazard(NamedTuple):
    message: str
    targets: str  # with spaces between
    first: tuple[int, int] = (0, 0)  # the range of CUDA toolkits
    last: tuple[int, int] = (99, 99)
    stops: bool = False  # it gives wrong results, and has no workaround
    remote: str = ""  # an address, if it hits only where that leads into another block's shared memory


class Instruction(NamedTuple):
    name: str
    gates: Mapping[str, Gate]  # by their description
    hazards: Mapping[str, Hazard]  # by their name
    variants: Sequence[Variant]


class Target(NamedTuple):
    first: tuple[int, int]  # the first PTX version that has it
    covers: str  # the targets that have whatever this one has, with spaces between


class Place(NamedTuple):
    spans: Sequence[tuple[int, int]]  # each a first bit and a width; the value's low bits come first
    unit: int = 1  # the field holds its number divided by this


class Values(NamedTuple):
    codes: Mapping[str, int]  # the bits for each name; the first is the default
    numbers: Sequence[tuple[int, int, int]]  # ranges


class Field(NamedTuple):
    """In `places` and `values`, the first entry whose condition on the descriptor's fields holds applies."""

    name: str
    sort: str  # number, address, flag, name, tag or fixed
    places: Sequence[tuple[str, Place]]
    values: Sequence[tuple[str, Values]]
    optional: bool = False
    changeable: bool = False
    modifier: bool = False  # it must agree with the instruction that the descriptor is passed to
    choices: tuple[str, ...] = ()
    advance: str = ""  # the method that adds to it
    fixed: int = 0


class Descriptor(NamedTuple):
    summary: str
    fields: Sequence[Field]
    shortcuts: Mapping[str, tuple[str, str, Mapping[str, Mapping[str, int]]]]  # a summary, a field, and what it sets
    checked: bool = False  # its fields are constants
    converts: bool = False  # it also fits an operand that is a plain integer


class Label(NamedTuple):
    summary: str
    opposite: str = ""
    opposite_summary: str = ""
    deprecated: tuple[str, ...] = ()  # the types of the plain values that draw the `warning`
    warning: str = ""


class Facts(NamedTuple):
    """What all instructions share."""

    types: Mapping[str, Type]
    spaces: Mapping[str, tuple[str, int]]  # for each state space, its window and the width of an address
    tags: Mapping[str, Mapping[str, tuple[str, ...]]]  # for each family and short name, the spellings in PTX
    silent: tuple[str, ...]  # values of tags that add nothing to an opcode, such as `generic`
    targets: Mapping[str, Target]
    toolkits: Mapping[tuple[int, int], tuple[int, int]]  # the PTX version of each published CUDA release


def function_name(name: str) -> str:
    """The C++ name, with an underscore after it if Python or the package has taken it."""
    return name + "_" if keyword.iskeyword(name) or name in PACKAGE_NAMES else name


def module_name(stem: str) -> str:
    """Of an instruction's table and stub. `and` could not be imported by that name."""
    return stem + "_" if keyword.iskeyword(stem) else stem


def first_word(name: str) -> str:
    """Of a function or an opcode."""
    return re.split(r"[._:]+(?![^<]*>)", name.lstrip("_"), maxsplit=1)[0]


@functools.cache
def parameter_name(name: str) -> str:
    """The keyword for a column or an operand: `L2_cache_hint` for `L2::cache_hint`, and `from_` for `from`."""
    plain = re.sub(r"\W+", "_", name)
    if plain[0].isdigit():
        return "_" + plain
    return plain + "_" if keyword.iskeyword(plain) or plain in _TAKEN else plain


class _Bounded:
    """The values whose first number is within a bound, such as `<=24`."""

    def __init__(self, comparison: str, limit: int) -> None:
        self._compare, self._limit = _COMPARISONS[comparison], limit

    def __contains__(self, value: object) -> bool:
        number = re.search(r"-?\d+", str(value))
        return number is not None and bool(self._compare(int(number[0]), self._limit))


@functools.cache
def terms(condition: str) -> list[list[tuple[str, Container[str], bool]]]:
    """The alternatives. A term is a column, some values, and whether the column must have one of them or none."""

    def term(text: str) -> tuple[str, Container[str], bool]:
        if bound := re.fullmatch(r"(not )?(.+?)([<>]=?)(\d+)", text):
            return bound[2], _Bounded(bound[3], int(bound[4])), not bound[1]
        name, equals, values = text.partition("=")
        if not equals:
            return name.removeprefix("not "), frozenset([""]), name.startswith("not ")
        return name.removesuffix("!"), alternatives(values), not name.endswith("!")

    if condition == "never":
        return []
    return [[term(text) for text in part.split(" and ") if text] for part in condition.split(" or ")]


def alternatives(text: str) -> frozenset[str]:
    """The values in `none|f32|f64`."""
    return frozenset("" if value == "none" else value for value in text.split("|"))


def holds(condition: str, row: Row) -> bool:
    """The empty condition always holds."""
    for alternative in terms(condition):
        for name, values, wanted in alternative:
            if (row[name] in values) != wanted:
                break
        else:
            return True
    return False


def fill(pattern: str, row: Row, silent: Sequence[str] = (), operands: Container[str] = ()) -> str:
    """The pattern with the row's values. The operands stay, and so does whatever else names no column."""
    if "<" not in pattern:
        return pattern

    def optional(part: re.Match[str]) -> str:
        return part[2] if any(row[name] for name in part[1].split(",")) else ""

    def hole(part: re.Match[str]) -> str:
        if (value := row.get(part[2])) is None or part[2] in operands:
            return part[0]
        return part[1] + value if value and value not in silent else ""

    return HOLE.sub(hole, _OPTIONAL.sub(optional, pattern) if "?" in pattern else pattern)


def key(columns: Sequence[str], row: Row) -> str:
    return " ".join(row[name] or "none" for name in columns)
