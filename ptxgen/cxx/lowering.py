"""Lowers an instruction: sorts its leaves into overloads, and settles how those relate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from ptxgen.core.conditions import Row
from ptxgen.core.model import Form, Instruction, Variant
from ptxgen.core.product import Slot
from ptxgen.cxx import availability, merge, sharing, typed
from ptxgen.cxx.body import Body
from ptxgen.cxx.leaves import Leaf, kind, leaves
from ptxgen.cxx.names import Style
from ptxgen.cxx.signature import Parameter
from ptxgen.cxx.wrappers import Function, Wrapper
from ptxgen.errors import Location, Problems

_SINGLE = ("value", "reference")  # the kinds of parameter that take one number
Called = Mapping[str, tuple[int, ...]]  # the names of some functions, each with its `called_lengths`


@dataclass(frozen=True)
class Site:
    """One way to call one form: the overload to call, and the leaf that says which arguments that form takes.

    A form can have several sites. `ld.global.L1::evict_first.b32` is both `ld(space_global, p, L1_evict_first)` and, as
    `cuda::ptx` has it, `ld_L1_evict_first(space_global, p)`.
    """

    form: Form
    wrapper: Wrapper
    leaf: Leaf
    header: str


@dataclass(frozen=True, eq=False)
class Lowered:
    instruction: Instruction
    header: str
    functions: tuple[Function, ...]

    @property
    def wrappers(self) -> list[Wrapper]:
        return [wrapper for function in self.functions for wrapper in function.wrappers]

    def all_sites(self) -> Iterator[Site]:
        """Every call of every form, those kept for compatibility too."""
        for function in self.functions:
            for wrapper in function.wrappers:
                for leaf in wrapper.leaves:
                    yield from (Site(Form(leaf.variant, row), wrapper, leaf, function.header) for row in leaf.rows)

    @cached_property
    def _first_sites(self) -> dict[tuple[Variant, Row], Site]:
        def rank(site: Site) -> int:
            calls = site.leaf.variant.calls
            return calls.index(site.leaf.call) if len(calls) > 1 and site.leaf.call in calls else 0

        return {(site.form.variant, site.form.row): site for site in sorted(self.all_sites(), key=rank, reverse=True)}

    def site(self, form: Form) -> Site:
        """The form's first call."""
        return self._first_sites[form.variant, form.row]


def lower(instruction: Instruction, style: Style, only: Called | None = None) -> Lowered:
    """With `only`, it has these functions and no others."""
    groups: dict[tuple[str, ...], list[Leaf]] = {}
    for variant in instruction.variants:
        for leaf in leaves(variant):
            groups.setdefault((leaf.function, *map(kind, leaf.arguments), *typed.exclusive_labels(leaf)), []).append(
                leaf
            )
    by_name: dict[str, list[Wrapper]] = {}
    for (name, *_), group in groups.items():
        if only is None or name in only:
            by_name.setdefault(name, []).extend(Wrapper(part, fixed, style) for part, fixed in _by_result(group))
    for overloads in by_name.values():
        _forward(overloads)
        for wrapper in overloads:
            wrapper.checks_addresses = any(_could_take(wrapper, other) for other in overloads)
            wrapper.checks_integers = any(_could_take_integer(wrapper, other) for other in overloads)
    tables, stem = instruction.variants[0].tables, f"{style.prefix}/{instruction.stem}"

    @cache
    def find_shared() -> dict[Body, sharing.Shared]:
        wrappers = [wrapper for overloads in by_name.values() for wrapper in overloads if wrapper.may_share]
        return sharing.find([(wrapper.name, wrapper.logic) for wrapper in wrappers])

    functions = [
        Function(
            name,
            tuple(found),
            f"{stem}/{name}.cuh" if instruction.header == "split" else f"{stem}.cuh",
            has_macro(name, style),
            gate,
            availability.condition(gate, tables, style.macro),
            find_shared,
            only[name] if only else (),
        )
        for name, found in by_name.items()
        for gate in [tables.targets.join(wrapper.gate for wrapper in found)]
    ]
    return Lowered(instruction, f"{stem}.cuh", tuple(functions))


def has_macro(function: str, style: Style) -> str:
    return f"{style.macro}_HAS_{function.upper().rstrip('_')}"


def lower_all(instructions: Iterable[Instruction], style: Style, only: Called | None = None) -> list[Lowered]:
    """Lowers each instruction, and refuses a name that two of them claim."""
    problems, lowered = Problems(), []
    for instruction in instructions:
        with problems.at(instruction.where):
            lowered.append(lower(instruction, style, only))
            tag_names = {tag.name for family in instruction.variants[0].tables.families.values() for tag in family.tags}
            for claim in claims(lowered[-1]):
                if claim.function in tag_names:
                    problems.add(claim.where, f"{claim.function} is already the name of a tag")
    with problems.at():
        refuse_rival_claims(claim for one in lowered for claim in claims(one))
    problems.raise_any()
    return lowered


class Claim(NamedTuple):
    """A name that a spec takes for a function."""

    function: str
    macro: str  # names that differ only in case have the same
    instruction: str
    where: Location


def claims(lowered: Lowered) -> Iterator[Claim]:
    for function in lowered.functions:
        where = function.wrappers[0].leaves[0].call.where
        yield Claim(function.name, function.macro, lowered.instruction.name, where)


def refuse_rival_claims(all_claims: Iterable[Claim]) -> None:
    problems, owners = Problems(), dict[str, Claim]()
    for claim in all_claims:
        if (owner := owners.setdefault(claim.macro, claim)) is not claim:
            other = f"{owner.instruction} ({owner.where})"
            problems.add(claim.where, f"the C++ signatures of {claim.function} are also claimed by {other}")
    problems.raise_any()


def _by_result(group: list[Leaf]) -> list[tuple[list[Leaf], frozenset[int]]]:
    """Parts the leaves that return nothing from the others, if one tag of theirs can tell the overloads apart."""
    void, valued = ([leaf for leaf in group if (leaf.result is None) == wanted] for wanted in (True, False))
    for n, argument in enumerate(group[0].arguments if void and valued else ()):
        if isinstance(argument, Slot) and (family := argument.family):
            own, others = (
                {
                    family.by_spelling[Form(leaf.variant, row)[leaf.arguments[n].name]]
                    for leaf in part
                    for row in leaf.rows
                }
                for part in (void, valued)
            )
            if len(own) == 1 and own.isdisjoint(others):
                return [(valued, frozenset()), (void, frozenset([n]))]
    return [(group, frozenset())]


def _could_take(wrapper: Wrapper, other: Wrapper) -> bool:
    """Whether a call of `other` could also match `wrapper`, were its address parameters to take any type."""
    own, theirs = wrapper.signature.parameters, other.signature.parameters
    flexible = any(
        side.signature.hints or side.signature.parameters[-1].default for side in (wrapper, other) if own and theirs
    )
    pairs = list(zip(own, theirs, strict=False))
    return (
        (len(own) == len(theirs) or flexible)
        and all(a.family is b.family for a, b in pairs if a.family)
        and (len(own) > len(theirs) or any(a.kind == "address" and b.kind != "address" for a, b in pairs))
    )


def _could_take_integer(wrapper: Wrapper, other: Wrapper) -> bool:
    """Whether a call of `other` could also match `wrapper`, with an integer where `wrapper` has an address."""
    own, theirs = wrapper.signature, other.signature
    pairs = list(zip(own.parameters, theirs.parameters, strict=False))
    return (
        any(a.kind == "address" and b.kind in _SINGLE for a, b in pairs)
        and max(own.fewest_arguments, theirs.fewest_arguments) <= len(pairs)
        and all(_could_receive(a, b) for a, b in pairs)
    )


def _could_receive(own: Parameter, other: Parameter) -> bool:
    """Whether `own` could take an argument that is meant for `other`."""
    if own.kind in _SINGLE and not own.concrete:
        return True
    if own.family or other.family:
        return own.family is other.family
    if own.kind in ("array", "array reference"):
        return other.kind not in _SINGLE
    return own.kind != "reference" or other.kind in _SINGLE


def _forward(overloads: Sequence[Wrapper]) -> None:
    """Makes each overload that only leaves out tags of a longer one forward to it."""
    pending = sorted(overloads, key=lambda overload: -len(overload.signature.parameters))
    while pending:
        core, *others = pending
        arguments = core.leaves[0].arguments
        short = [
            overload
            for overload in others
            if overload.interface == core.interface
            and all(merge.places(leaf.arguments, arguments) is not None for leaf in (*overload.leaves, *core.leaves))
        ]
        pending = [overload for overload in others if overload not in short]
        members = [leaf for overload in (core, *short) for leaf in overload.leaves]
        if core.interface and short and len(members) >= merge.LEAST_WORTH_MERGING:
            core.absorbed = members
            for overload in short:
                overload.core = core
