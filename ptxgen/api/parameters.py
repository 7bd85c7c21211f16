"""The typed parameters and the result of leaves that share a name and take the same kinds of argument.

The four leaves of `bfe` all take three values. `pos` is a u32 in each, so its type is *fixed*. The type of `a` differs,
so it *selects* the form. The result is like `a`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ptxgen.api.leaves import Leaf, kind
from ptxgen.core.classes import TypeClass
from ptxgen.core.operands import Operand
from ptxgen.core.product import Slot
from ptxgen.core.tables import Family, Tag, Type

_NUMERIC = ("unsigned", "signed", "float", "bool")


@dataclass(frozen=True)
class Parameter:
    kind: str  # tag, imm, tie, address, value, reference, array or array reference
    name: str  # as the spec has it
    operands: tuple[Operand, ...] = ()  # what it is in each leaf; none for a tag
    family: Family | None = None  # of a tag
    only_tag: Tag | None = None  # set where it takes this tag alone
    is_fixed: bool = False  # it has one type, whichever form is called
    selects: bool = False  # the caller chooses its type, or what it points to, and that selects the form
    follows: int | None = None  # the position of the address whose elements have its type
    peers: tuple[int, ...] = ()  # the positions of the parameters whose type a plain `1` takes here ...
    least_peer_bytes: int = 0  # ... if that type is an integer of at least this size
    default: int | None = None

    @property
    def doc(self) -> str:
        return self.operands[0].doc if self.operands else ""

    @property
    def types(self) -> list[Type]:
        """The PTX types that it has in some form. For an address, what it points to."""
        return list(dict.fromkeys(operand.type for operand in self.operands if operand.type))

    @property
    def classes(self) -> list[TypeClass]:
        """The arguments that it takes in some form."""
        return list(dict.fromkeys(filter(None, map(TypeClass.of, self.operands))))

    @property
    def lengths(self) -> list[int]:
        """Of an array. With more than one, the argument's length selects the form."""
        return sorted({operand.count for operand in self.operands if operand.count})

    @property
    def has_meaning(self) -> bool:
        """Whether it is the same descriptor or label in every form."""
        return self.is_fixed and bool(self.operands[0].meaning)


class Result(NamedTuple):
    """How the type of what a call returns comes about.

    * `none`: nothing is returned.
    * `fixed`: it is the type of `operand` in every form.
    * `like`: it is the type of the argument at `position`.
    * `chosen`: it is any type of the size of `operand`, and the caller may name it.
    * `varies`: it depends on the form.
    """

    kind: str
    operand: Operand | None = None
    position: int = 0


def of(leaves: Sequence[Leaf], only_tags: frozenset[int]) -> tuple[Parameter, ...]:
    """`only_tags` are the positions whose one tag tells these leaves from those of another overload."""
    columns = list(zip(*(leaf.arguments for leaf in leaves), strict=True))
    operands = [tuple(argument for argument in column if isinstance(argument, Operand)) for column in columns]
    returns_address = any(leaf.result and leaf.result.space for leaf in leaves)
    addresses = [n for n, own in enumerate(operands) if own and own[0].space]
    found = []
    for position, (first, *_) in enumerate(columns):
        own = operands[position]
        if isinstance(first, Slot):
            assert first.family
            tag = first.family.by_spelling[leaves[0].form[first.name]] if position in only_tags else None
            found.append(Parameter("tag", first.name, family=first.family, only_tag=tag))
            continue
        parameter = Parameter(kind(first), first.name, own)
        if first.role == "imm":
            parameter = replace(parameter, default=_default([one for one in own if one.default is not None] or own))
        elif first.meaning and len(parameter.types) == 1:
            parameter = replace(parameter, is_fixed=True, default=_default(own))
        elif first.space:
            is_untyped = all(one.type is None and one.space in ("generic", "global") for one in own)
            is_fixed = is_untyped and not returns_address
            parameter = replace(parameter, is_fixed=is_fixed, selects=not is_fixed)
        elif first.role != "tie":
            parameter = _register(parameter, next((n for n in addresses if _same_types(operands[n], own)), None))
        found.append(parameter)
    return tuple(_with_peers(parameter, found) for parameter in found)


def _default(operands: Sequence[Operand]) -> int | None:
    """All forms behind one overload share its default, so it has none where they disagree."""
    value, *others = {operand.default for operand in operands}
    return None if others else value


def _same_types(these: Sequence[Operand | None], those: Sequence[Operand | None]) -> bool:
    return len(these) == len(those) and all(
        a and b and a.type and a.type == b.type for a, b in zip(these, those, strict=True)
    )


def _register(parameter: Parameter, address: int | None) -> Parameter:
    type_, *others = parameter.types
    if parameter.kind != "value":
        # A variable is not converted, and a language can have several integers of 64 bits: `long` and `long long`.
        is_fixed = not others and type_.kind in _NUMERIC and (type_.bits < 64 or type_.kind == "float")
        return replace(parameter, is_fixed=is_fixed, selects=not is_fixed)
    if not others and type_.kind in (*_NUMERIC, "integer"):
        return replace(parameter, is_fixed=True, default=_default(parameter.operands))
    return replace(parameter, selects=address is None, follows=address)


def _with_peers(parameter: Parameter, parameters: Sequence[Parameter]) -> Parameter:
    """Lets a plain integer take the type of the operands that it must agree with: `subc(x, 0)` is `subc(x, 0u)`."""
    if not (parameter.selects and parameter.kind == "value"):
        return parameter
    native = (TypeClass.of(operand) for operand in parameter.operands if operand.type and operand.type.native)
    classes = {member.name for member in native if member}
    peers = tuple(
        position
        for position, other in enumerate(parameters)
        if other is not parameter and other.selects and other.kind != "address"
        if _same_types(other.operands, parameter.operands)
    )
    if not (peers and classes & {"u32", "u64", "s64", "i64", "b64"}):
        return parameter
    # Where a form takes any four bytes, the integer has no need to follow a peer of that size.
    return replace(parameter, peers=peers, least_peer_bytes=8 if classes & {"b32", "i32"} else 4)


def result(leaves: Sequence[Leaf], parameters: Sequence[Parameter]) -> Result:
    results = [leaf.result for leaf in leaves]
    is_one = len({(own.type, own.space) if own else None for own in results}) == 1
    first = results[0]
    if is_one and first is None:
        return Result("none")
    if is_one and first and (first.space or (first.type and first.type.kind in _NUMERIC)):
        return Result("fixed", first)
    for position, parameter in enumerate(parameters):
        if parameter.selects and _same_types(results, parameter.operands):
            return Result("like", first, position)
    return Result("chosen", first) if is_one else Result("varies")
