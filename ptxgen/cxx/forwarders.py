"""The overloads that only leave out tags, and pass their call on to the overload that has them all.

`atom` takes any of its three optional tags, which would be seven such overloads. Where every choice of some number of
tags is allowed, one overload serves them all, and finds each tag's place from its type:

    template <class Kind1, Kind1 Tag1, dot_op Op, class AddrPtr, detail::if_in_order<...> = 0>
    auto atom(constant<Kind1, Tag1>, op_t<Op>, AddrPtr addr, ...)
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ptxgen.cxx.signature import Parameter, Signature


@dataclass(frozen=True)
class Short:
    """An overload that leaves out tags."""

    signature: Signature
    places: tuple[int, ...]  # where each of its parameters stands in the full overload


@dataclass(frozen=True)
class Forwarder:
    signature: Signature
    arguments: list[str]  # of the full overload
    is_generic: bool = False  # whether it serves several overloads


def build(full: Signature, shorts: Sequence[Short]) -> list[Forwarder | None]:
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
            own = dict(zip(short.places, short.signature.parameters, strict=True))
            found.append(Forwarder(short.signature, _arguments(full, own)))
        elif lengths.index(len(short.places)) == number:
            found.append(_generic(full, short, optional, given))
        else:
            found.append(None)
    return found


def _generic(full: Signature, short: Short, optional: list[int], given: int) -> Forwarder:
    signature, first = short.signature, optional[0]
    numbers = range(1, given + 1)
    replaced = signature.parameters[first : first + given]
    declared = {f"{parameter.family.enum} {parameter.constant}" for parameter in replaced if parameter.family}
    enums = [family.enum for n in optional if (family := full.parameters[n].family)]
    order = f"detail::kinds<{', '.join(f'Kind{n}' for n in numbers)}>, {', '.join(enums)}"
    template = (
        *(entry for entry in signature.template if entry not in declared),
        *(f"class Kind{n}, Kind{n} Tag{n}" for n in numbers),
        f"detail::if_in_order<{order}> = 0",
    )
    generic = [Parameter("tag", f"tag{n}", f"constant<Kind{n}, Tag{n}>") for n in numbers]
    parameters = (*signature.parameters[:first], *generic, *signature.parameters[first + given :])
    arguments = _arguments(full, dict(zip(short.places, signature.parameters, strict=True)))
    tags = ", ".join(f"Tag{n}" for n in numbers)
    arguments[first : first + len(optional)] = [f"detail::tag_of<{enum}, {tags}>{{}}" for enum in enums]
    return Forwarder(replace(signature, template=template, parameters=parameters), arguments, is_generic=True)


def _arguments(full: Signature, own: dict[int, Parameter]) -> list[str]:
    arguments = []
    for place, parameter in enumerate(full.parameters):
        if family := parameter.family:
            tag = own[place].constant if place in own else f"{family.enum}::none"
            arguments.append(f"{family.template}<{tag}>{{}}")
        else:
            arguments.append(parameter.passed_on)
    return [*arguments, "Hints{}..."] if full.hints else arguments
