"""One C++ function template, and the overloads that share its name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ptxgen.cxx import adapters, availability, merge, names, needs, signature
from ptxgen.cxx.body import Body, Branch
from ptxgen.cxx.body import build as build_body
from ptxgen.cxx.cases import Dispatch
from ptxgen.cxx.leaves import Leaf
from ptxgen.cxx.names import Style
from ptxgen.spec.gates import Gate
from ptxgen.spec.model import Variant
from ptxgen.spec.synopsis import Synopsis, synopsis

_WIDTH = 116
_LAZY = "detail::lazy Lazy = detail::on_call"


def _list(head: str, items: Sequence[str], tail: str) -> list[str]:
    """A bracketed list on one line, or filled over several."""
    if len(line := f"{head}{', '.join(items)}{tail}") <= _WIDTH:
        return [line]
    lines = [head.rstrip(), " "]
    for item in items:
        if len(lines[-1]) + len(item) > _WIDTH - 2:
            lines.append(" ")
        lines[-1] += f" {item},"
    return [*lines[:-1], lines[-1][:-1] + tail]


class Wrapper:
    """One C++ function template."""

    function: Function  # set by the function that it is an overload of

    def __init__(self, members: Sequence[Leaf], fixed_tags: frozenset[int], style: Style) -> None:
        self.name, self.leaves, self.style = members[0].function, members, style
        self.signature = signature.build(members, fixed_tags)
        self.dispatch = Dispatch(members, self.signature)
        self.guarded = True  # whether its address parameters must refuse other types, for another overload's sake
        self.core: Wrapper | None = None  # the overload that it forwards to
        self.absorbed: list[Leaf] = []  # its own leaves and those of the overloads that forward to it

    @cached_property
    def interface(self) -> object:
        """What two overloads must share for one to forward to the other; None if it cannot take part."""
        found = self.signature
        if found.ties or found.chosen_result or any(p.family and not p.constant for p in found.parameters):
            return None
        return found.result, set(found.hints), [p.declaration for p in found.parameters if not p.family]

    @property
    def gate(self) -> Gate:
        """Where at least one of its forms exists."""
        return self.dispatch.gate

    @property
    def needs(self) -> str:
        return self.leaves[0].variant.tables.targets.describe(self.gate)

    @cached_property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(leaf.variant for leaf in self.leaves))

    @cached_property
    def synopses(self) -> list[Synopsis]:
        rows = ((v, [row for leaf in self.leaves if leaf.variant is v for row in leaf.rows]) for v in self.variants)
        return list(dict.fromkeys(synopsis(variant, found) for variant, found in rows))

    @property
    def definition(self) -> list[str]:
        macro, found = self.style.macro, self.signature
        kept = [each for each in found.template if self.guarded or not each.startswith("detail::if_address")]
        template = _list("template <", [*kept, _LAZY], ">")
        return template + _list(
            f"{macro}_DEVICE {found.result} {names.before_call(self.name)}(", found.declarations, ")"
        )

    @cached_property
    def body(self) -> Body:
        if self.core:
            return Body([], [Branch("", self._forwarding(self.core))])
        if self.absorbed:
            merged = merge.merged(self.absorbed, self.leaves[0].arguments)
            return build_body(Dispatch(merged, self.signature), self.style.macro, self.function.guard)
        return build_body(self.dispatch, self.style.macro, self.function.guard)

    def _forwarding(self, core: Wrapper) -> list[str]:
        positions = merge.places(self.leaves[0].arguments, core.leaves[0].arguments) or []
        own = dict(zip(positions, self.signature.parameters, strict=True))
        arguments = []
        for position, parameter in enumerate(core.signature.parameters):
            if family := parameter.family:
                arguments.append(
                    f"{family.template}<{own[position].constant if position in own else f'{family.enum}::none'}>{{}}"
                )
            else:
                arguments.append(f"n32_t<{parameter.constant}>{{}}" if parameter.kind == "imm" else parameter.name)
        arguments += ["Hints{}..."] if core.signature.hints else []
        return _list(f"return {names.before_call(f'::{self.style.namespace}::{self.name}')}(", arguments, ");")


@dataclass(frozen=True, eq=False)
class Function:
    """The wrappers that share a name."""

    name: str
    wrappers: tuple[Wrapper, ...]
    header: str  # as written in #include <...>
    macro: str
    gate: Gate
    available: str  # the macro's value

    def __post_init__(self) -> None:
        for wrapper in self.wrappers:
            wrapper.function = self

    @cached_property
    def _narrower(self) -> dict[str, Gate]:
        """The tags and operand types with which the function exists in fewer builds."""
        dispatches = [wrapper.dispatch for wrapper in self.wrappers]
        if all(group.gate == self.gate for found in dispatches for case in found.cases for group in case.groups):
            return {}
        return {name: gate for name, gate in needs.features(dispatches).items() if gate != self.gate}

    def _macro_with(self, feature: str) -> str:
        return f"{self.macro}_WITH_{feature.upper()}"

    @property
    def finer_macros(self) -> dict[str, str]:
        """Such as `PTXGEN_HAS_FENCE_WITH_SCOPE_CLUSTER`, each with its value."""
        return {self._macro_with(name): self._check(gate).condition for name, gate in self._narrower.items()}

    def guard(self, need: needs.Need) -> str:
        """The most telling macro that is true exactly where the need is met."""
        if need.gate == self.gate:
            return self.macro
        fitting = (self._macro_with(name) for name in need.features if self._narrower.get(name) == need.gate)
        return next(fitting, self._check(need.gate).test)

    def _check(self, gate: Gate) -> availability.Check:
        first = self.wrappers[0]
        return availability.check(gate, first.leaves[0].variant.tables, first.style.macro)

    @property
    def in_order_of_definition(self) -> list[Wrapper]:
        return sorted(self.wrappers, key=lambda wrapper: wrapper.core is not None)

    @cached_property
    def adapters(self) -> list[str]:
        """The lines of the overloads that take vector types, array classes and other libraries' constants."""
        style, name, lines = self.wrappers[0].style, names.before_call(self.name), []
        for adapter in adapters.build([adapters.Overload(found.signature, found.leaves) for found in self.wrappers]):
            callee = names.before_call(f"::{style.namespace}::{self.name}{adapter.explicit}")
            call = f"{callee}({', '.join(adapter.arguments)})"
            lines += _list("template <", adapter.template, ">")
            lines += _list(f"{style.macro}_DEVICE auto {name}(", adapter.parameters, ")")
            lines.append(f"  {style.macro}_CALLS({call})")
        for template, parameters in filter(None, (adapters.variable_trap(found.signature) for found in self.wrappers)):
            lines += _list("template <", template, ">")
            lines += _list(f"{style.macro}_DEVICE detail::cast_the_int_variable {name}(", parameters, ");")
        return lines

    @cached_property
    def result(self) -> str:
        """The result type of every call; empty if it depends on the arguments."""
        first, *others = {wrapper.signature.result for wrapper in self.wrappers}
        return first if not others and re.fullmatch(r"void|bool|float|double|u?int\d+_t", first) else ""

    @property
    def stand_in(self) -> str:
        """A signature that takes every call of every overload, for a function that has one `result`."""
        macro = self.wrappers[0].style.macro
        parameters = [(n, p) for wrapper in self.wrappers for n, p in enumerate(wrapper.signature.parameters)]
        # A pack cannot take a braced list, so the parameters up to the last array are spelled out.
        spelled_out = max((n + 1 for n, parameter in parameters if parameter.kind == "array"), default=0)
        declarations = ", ".join(["detail::any = {}"] * spelled_out + ["Others..."])
        immediates = "int..., " if any(parameter.kind == "imm" for _, parameter in parameters) else ""
        template = f"template <{immediates}class... Others, {_LAZY}>"
        return f"{template} {macro}_DEVICE {self.result} {names.before_call(self.name)}({declarations})"
