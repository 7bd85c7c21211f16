"""Calls that pass a function's arguments on, and the overloads that only leave out tags and make such a call.

`atom` takes any of its three optional tags, which would be seven such overloads. Where every choice of some number of
tags is allowed, one overload serves them all, and finds each tag's place from its type:

    template <class Kind1, Kind1 Tag1, dot_op Op, class AddrPtr, detail::if_in_order<...> = 0>
    auto atom(constant<Kind1, Tag1>, op_t<Op>, AddrPtr addr, ...)
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ptxgen.cxx.signature import Parameter, Signature, TemplateParameter, only_if


class Call(NamedTuple):
    name: str  # without a namespace
    explicit: list[str]  # the template arguments
    arguments: list[str]


def call(name: str, signature: Signature, *leading: str, changed: Mapping[int, str] = {}) -> Call:
    """Passes each parameter of the signature on, such as `a` as `a`, and `n32_t<N>` as `n32_t<N>{}`.

    `changed` has other arguments for some positions. `leading` are the callee's first template arguments.
    """
    explicit, arguments = [*leading], [signature.guard.name] if signature.guard else []
    for position, parameter in enumerate(signature.parameters):
        if parameter.kind == "imm" and (signature.ties or signature.chosen_result):
            explicit.append(parameter.constant)
        if position in changed:
            arguments.append(changed[position])
        elif parameter.kind == "tag":
            arguments.append(f"{parameter.declaration}{{}}")
        elif parameter.kind != "imm":
            arguments.append(f"{parameter.name}..." if parameter.kind in ("tie", "pack") else parameter.name)
        elif not signature.ties:
            arguments.append(f"n32_t<{parameter.constant}>{{}}")
    if signature.chosen_result:
        explicit.append("Result")
    if signature.hints:
        arguments.append("Hints{}...")
    return Call(name, explicit, arguments)


class Short(NamedTuple):
    """An overload that leaves out tags."""

    signature: Signature
    places: tuple[int, ...]  # where each of its parameters stands in the full overload


class Forwarder(NamedTuple):
    """An overload whose whole body is one call of another."""

    signature: Signature
    call: Call
    is_generic: bool = False  # whether it serves several overloads


def build(name: str, full: Signature, shorts: Sequence[Short]) -> list[Forwarder | None]:
    """One for each of `shorts`; None where an earlier one serves that overload too."""
    optional = [n for n in range(len(full.parameters)) if any(n not in short.places for short in shorts)]
    is_one_run = optional == list(range(optional[0], optional[-1] + 1))
    # The type of a descriptor can depend on a tag, which then needs its name.
    may_merge = is_one_run and not any(parameter.member for parameter in full.parameters)
    lengths = [len(short.places) for short in shorts]
    found: list[Forwarder | None] = []
    for number, short in enumerate(shorts):
        given = len(short.places) - (len(full.parameters) - len(optional))
        if not (may_merge and 1 < lengths.count(len(short.places)) == math.comb(len(optional), given)):
            found.append(Forwarder(short.signature, call(name, full, changed=_tags(full, short))))
        elif lengths.index(len(short.places)) == number:
            found.append(_generic(name, full, short, optional, given))
        else:
            found.append(None)
    return found


def _generic(name: str, full: Signature, short: Short, optional: list[int], given: int) -> Forwarder:
    signature, first = short.signature, optional[0]
    pairs = [(f"Kind{n}", f"Tag{n}") for n in range(1, given + 1)]
    kinds, tags = (", ".join(column) for column in zip(*pairs, strict=True))
    replaced = {parameter.constant for parameter in signature.parameters[first : first + given]}
    enums = {n: family.enum for n in optional if (family := full.parameters[n].family)}
    template = [entry for entry in signature.template if entry.name not in replaced]
    for kind, tag in pairs:
        template += [TemplateParameter("class", kind), TemplateParameter(kind, tag)]
    template.append(only_if("in_order", f"detail::kinds<{kinds}>", *enums.values()))
    generic = [Parameter("tag", tag.lower(), f"constant<{kind}, {tag}>") for kind, tag in pairs]
    parameters = (*signature.parameters[:first], *generic, *signature.parameters[first + given :])
    changed = _tags(full, short) | {n: f"detail::tag_of<{enum}, {tags}>{{}}" for n, enum in enums.items()}
    signature = replace(signature, template=tuple(template), parameters=parameters)
    return Forwarder(signature, call(name, full, changed=changed), is_generic=True)


def _tags(full: Signature, short: Short) -> dict[int, str]:
    """The argument for each tag of the full overload: the short one's own tag, or else `none`."""
    own = {place: found.constant for place, found in zip(short.places, short.signature.parameters, strict=True)}
    return {
        place: f"{family.template}<{own.get(place, f'{family.enum}::none')}>{{}}"
        for place, parameter in enumerate(full.parameters)
        if (family := parameter.family)
    }
