"""One C++ function template, and the overloads that share its name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ptxgen.cxx import adapters, merge, signature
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
        return template + _list(f"{macro}_DEVICE {found.result} {self.name}(", found.declarations, ")")

    @cached_property
    def body(self) -> Body:
        if self.core:
            return Body([], [Branch("", self._forwarding(self.core))])
        if self.absorbed:
            merged = merge.merged(self.absorbed, self.leaves[0].arguments)
            return build_body(Dispatch(merged, self.signature), self.style.macro)
        return build_body(self.dispatch, self.style.macro)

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
        return _list(f"return ::{self.style.namespace}::{self.name}(", arguments, ");")


@dataclass(frozen=True, eq=False)
class Function:
    """The wrappers that share a name."""

    name: str
    wrappers: tuple[Wrapper, ...]
    header: str  # as written in #include <...>
    macro: str
    gate: Gate
    available: str  # the macro's value

    @property
    def in_order_of_definition(self) -> list[Wrapper]:
        return sorted(self.wrappers, key=lambda wrapper: wrapper.core is not None)

    @cached_property
    def adapters(self) -> list[str]:
        """The lines of the overloads that take vector types, array classes and other libraries' constants."""
        style, lines = self.wrappers[0].style, []
        for adapter in adapters.build([adapters.Overload(found.signature, found.leaves) for found in self.wrappers]):
            call = f"::{style.namespace}::{self.name}{adapter.explicit}({', '.join(adapter.arguments)})"
            lines += _list("template <", adapter.template, ">")
            lines += _list(f"{style.macro}_DEVICE auto {self.name}(", adapter.parameters, ")")
            lines.append(f"  {style.macro}_CALLS({call})")
        for template, parameters in filter(None, (adapters.variable_trap(found.signature) for found in self.wrappers)):
            lines += _list("template <", template, ">")
            lines += _list(f"{style.macro}_DEVICE detail::cast_the_int_variable {self.name}(", parameters, ");")
        return lines

    @cached_property
    def result(self) -> str:
        """A result type that serves for every call."""
        first, *others = {wrapper.signature.result for wrapper in self.wrappers}
        return first if not others and re.fullmatch(r"void|bool|float|double|u?int\d+_t", first) else "detail::any"

    @property
    def stand_in(self) -> str:
        """A signature that takes every call of every overload."""
        macro = self.wrappers[0].style.macro
        signatures = [wrapper.signature for wrapper in self.wrappers]
        # A pack cannot take a braced list, so the parameters up to the last array are spelled out.
        arrays = [n + 1 for each in signatures for n, p in enumerate(each.parameters) if p.kind == "array"]
        parameters = ", ".join(["detail::any = {}"] * max(arrays, default=0) + ["Others&&..."])
        template = f"template <int..., class... Others, {_LAZY}>"
        return f"{template} {macro}_DEVICE {self.result} {self.name}({parameters})"
