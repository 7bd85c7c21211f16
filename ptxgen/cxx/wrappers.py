"""One C++ function template, and the overloads that share its name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ptxgen.api.functions import Overload
from ptxgen.api.leaves import Leaf
from ptxgen.core.gates import Gate
from ptxgen.core.model import Variant
from ptxgen.cxx import (
    adapters,
    availability,
    body,
    forwarders,
    merge,
    names,
    needs,
    printing,
    sharing,
    splicing,
    stand_ins,
    typed,
)
from ptxgen.cxx import signature as signatures
from ptxgen.cxx.cases import Dispatch
from ptxgen.cxx.names import Style
from ptxgen.cxx.signature import Signature
from ptxgen.spec.synopsis import Synopsis, synopsis

_LAZY = "detail::lazy Lazy = detail::on_call"  # a warning mentions it, and so waits for a call
_ANY_TEMPLATE = "class = void"  # the cheapest way to make a function a template
_SHORT_BODY = 150  # tokens; hiding no more than this saves nothing


class Printed(NamedTuple):
    """What stands between a wrapper's braces."""

    lines: list[str]


class Wrapper:
    """One C++ function template."""

    function: Function  # set by the function that it is an overload of
    helper_prefix = ""  # starts the names of its functions in `detail`

    def __init__(self, overload: Overload, style: Style) -> None:
        self.overload, self.name, self.leaves, self.style = overload, overload.name, overload.leaves, style
        self.signature = signatures.build(overload)
        self.dispatch = Dispatch(self.leaves, self.signature)
        self.checks_addresses = True  # whether its addresses must refuse other types, for another overload's sake
        self.checks_integers = False  # the same for integers, where another overload has a value in an address's place
        self.core: Wrapper | None = None  # the overload that it forwards to
        self.absorbed: list[Leaf] = []  # its own leaves and those of the overloads that forward to it

    @property
    def namespace(self) -> str:
        return self.style.namespace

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
        """The gate of the forms in `synopses`, in words."""
        return self.dispatch.tables.targets.describe(self._full_dispatch.gate)

    @cached_property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(leaf.variant for leaf in self.absorbed or self.leaves))

    @cached_property
    def synopses(self) -> list[Synopsis]:
        """Its forms, with those of the overloads that forward to it."""
        leaves = self.absorbed or self.leaves
        rows = ((v, [row for leaf in leaves if leaf.variant is v for row in leaf.rows]) for v in self.variants)
        return list(dict.fromkeys(synopsis(variant, found) for variant, found in rows))

    @cached_property
    def _full_dispatch(self) -> Dispatch:
        if self.absorbed:
            return Dispatch(merge.merged(self.absorbed, self.leaves[0].arguments), self.signature)
        return self.dispatch

    @cached_property
    def logic(self) -> body.Body:
        """What it checks and emits. An overload with a `core` leaves that to its core."""
        whole = body.build(self._full_dispatch, self.style.macro, self.function.guard)
        return whole.for_lengths(self.function.called_lengths) if self.function.called_lengths else whole

    @cached_property
    def shorter(self) -> dict[Wrapper, forwarders.Forwarder]:
        """The overloads that forward to it, without those that another of them serves."""
        members = [wrapper for wrapper in self.function.wrappers if wrapper.core is self]
        arguments = self.leaves[0].arguments
        places = (tuple(merge.places(member.leaves[0].arguments, arguments) or ()) for member in members)
        shorts = [forwarders.Short(member.signature, own) for member, own in zip(members, places, strict=True)]
        built = forwarders.build(self.signature, shorts) if shorts else []
        return {member: forwarder for member, forwarder in zip(members, built, strict=True) if forwarder}

    @cached_property
    def shared(self) -> sharing.Shared | None:
        return self.function.find_shared().get(self.logic) if self.may_share else None

    @property
    def may_share(self) -> bool:
        is_whole = not self.core and not self.function.called_lengths
        return is_whole and len(self._full_dispatch.cases) >= sharing.FEWEST_BRANCHES

    @cached_property
    def is_written_out(self) -> bool:
        """Whether compilers that cannot splice get its branches from `detail/literal/`."""
        return not self.core and (bool(self.shared) or splicing.has_everyday_splices(self.logic))

    @cached_property
    def _splices(self) -> bool:
        return any(map(splicing.is_spliced, self.logic.branches))

    @cached_property
    def _hides_body(self) -> bool:
        """Whether a build that lacks it reads a refusal in place of its body. See `stand_ins`."""
        dispatch = self._full_dispatch
        is_possible = self.signature.result != "auto" and not self.function.has_stand_in
        return is_possible and stand_ins.is_late(dispatch.gate, dispatch.tables) and self.logic.size > _SHORT_BODY

    @property
    def read_where(self) -> Gate | None:
        """The builds that read its body; None for all."""
        if self.function.has_stand_in:
            return self.function.gate
        return self._full_dispatch.gate if self._hides_body else None

    @property
    def own_supports(self) -> set[str]:
        """The headers in `detail/` that its signature and its branches use."""
        operands = [operand for leaf in self.leaves for operand in leaf.operands.values()]
        return {*self.signature.supports, *typed.supports(operands), *self.logic.supports}

    @property
    def supports(self) -> set[str]:
        found = self.own_supports
        if self._splices:
            found |= {"refusal", "splicing"}
        if self.shared:
            found.add(self.shared.support)
        if any(forwarder.is_generic for forwarder in self.shorter.values()):
            found.add("optional_tags")
        return found

    def template(self, signature: Signature) -> list[str]:
        """The template parameters of its own signature, or of one made from it."""
        group = [other for other in self.function.wrappers if other.core is self.core] if self.core else [self]
        served = [self] if signature is self.signature else group
        is_checked = any(wrapper.checks_addresses for wrapper in served)
        template = [entry for entry in signature.template if is_checked or entry not in signature.address_guards]
        if any(wrapper.checks_integers for wrapper in served):
            template += signature.integer_guards
        return template

    @property
    def definition(self) -> list[str]:
        """The lines before its opening brace."""
        signature = self.core.shorter[self].signature if self.core else self.signature
        template = self.template(signature)
        if not self.core and self.logic.has_warnings:
            template.append(_LAZY)
        elif not (template or self._needs_no_template):
            template.append(_ANY_TEMPLATE)
        return self._head(names.before_call(self.name), template, signature)

    @property
    def _needs_no_template(self) -> bool:
        """Only a template waits for a call before it checks anything. A plain function costs a compiler less."""
        return len(self.function.wrappers) == 1 and not self.logic.checks

    def _head(self, name: str, template: Sequence[str], signature: Signature) -> list[str]:
        head = printing.listed(
            f"{self.style.macro}_DEVICE {signature.return_type} {name}(", signature.declarations, ")"
        )
        return [*printing.listed("template <", template, ">"), *head] if template else head

    @property
    def body(self) -> Printed:
        if self.core:
            callee, guard = self.function.qualified(self.name), self.signature.guard
            arguments = self.core.shorter[self].arguments
            return Printed(printing.listed(f"return {callee}(", [guard.name, *arguments] if guard else arguments, ");"))
        macro, logic = self.style.macro, self.logic
        if self.shared:
            branches = [self._call(self.shared.name, f"detail::{self.shared.name}_words::{self.name}")]
        else:
            branches = splicing.spliced(logic, macro)
        if self.is_written_out:
            branches = [f"#if {macro}_CAN_SPLICE", *branches, "#else", self._call(self._written_out_name), "#endif"]
        lines = [*logic.hints, *logic.checks, *branches]
        if self._hides_body:
            is_open = availability.condition(logic.dispatch.gate, logic.dispatch.tables, macro)
            given = ", ".join(self.signature.arguments)
            refusal = [logic.refusal, f"return detail::refused<{self.signature.return_type}>({given});"]
            lines = [f"#if {macro}_HOST_PASS || ({is_open})", *lines, "#else", *refusal, "#endif"]
        return Printed(printing.fitted(lines))

    def written_out(self, writer: splicing.WrittenOut) -> list[str]:
        """The function that has its branches for compilers that cannot splice."""
        return self._helper(self._written_out_name, [], writer.lines(self.logic))

    def shared_definition(self, shared: sharing.Shared) -> list[str]:
        lines = printing.fitted(shared.lines(self.style.macro))
        return self._helper(shared.name, [f"{shared.name}_words {sharing.WORDS}"], lines)

    @property
    def _written_out_name(self) -> str:
        return f"{self.helper_prefix}{self.name.rstrip('_')}_written_out_{self.function.wrappers.index(self) + 1}"

    def _helper(self, name: str, leading: list[str], lines: list[str]) -> list[str]:
        """A function in `detail` with the wrapper's parameters."""
        template = [*leading, *self.template(self.signature)]
        if self.logic.has_warnings:
            template.append(_LAZY)
        head = self._head(name, template or [_ANY_TEMPLATE], self.signature)
        hints = [f"[[maybe_unused]] {line}" for line in self.logic.hints]
        return [*head[:-1], f"{head[-1]} {{", *printing.indented([*hints, *lines]), "}"]

    def _call(self, helper: str, *leading: str) -> str:
        explicit = ", ".join([*leading, *self.signature.explicit])
        return f"return detail::{helper}{f'<{explicit}>' if explicit else ''}({', '.join(self.signature.arguments)});"


@dataclass(frozen=True, eq=False)
class Function:
    """The wrappers that share a name."""

    name: str
    wrappers: tuple[Wrapper, ...]
    header: str  # as written in #include <...>
    macro: str
    gate: Gate
    available: str  # the macro's value
    # Finds the bodies that the functions of its instruction share. Most uses of a function never ask.
    find_shared: Callable[[], dict[body.Body, sharing.Shared]] = field(default=dict)
    # The lengths of the arrays that a project passes to it first, where `--used-by` could tell them all.
    called_lengths: tuple[int, ...] = ()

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
        """Each overload with a body of its own, followed by those that forward to it."""
        return [found for wrapper in self._cores for found in (wrapper, *wrapper.shorter)]

    @property
    def _cores(self) -> list[Wrapper]:
        return [wrapper for wrapper in self.wrappers if not wrapper.core]

    @property
    def gates(self) -> list[Gate]:
        """Those whose macros its definition, or its stand-in, uses."""
        own = [] if self.gate == self.wrappers[0].dispatch.tables.targets.everywhere else [self.gate]
        return own + [gate for wrapper in self._cores for gate in wrapper.logic.gates]

    @property
    def supports(self) -> set[str]:
        """The headers in `detail/` that its definition uses."""
        found = {name for wrapper in self._cores for name in wrapper.supports}
        if any(wrapper.checks_integers for wrapper in self.wrappers):
            found.add("peers")
        if self.adapters:
            found.add("holders")
        return found

    @cached_property
    def adapters(self) -> list[str]:
        """The lines of the overloads that take vector types, array classes and other libraries' constants."""
        style, name, lines = self.wrappers[0].style, names.before_call(self.name), []
        for adapter in adapters.build([adapters.Overload(found.signature, found.leaves) for found in self.wrappers]):
            callee = self.qualified(f"{self.name}{adapter.explicit}")
            call = f"{callee}({', '.join(adapter.arguments)})"
            lines += printing.listed("template <", adapter.template, ">")
            head = f"{style.macro}_DEVICE {adapter.result or 'auto'} {name}("
            if adapter.result:
                lines += [*printing.listed(head, adapter.parameters, ") {"), f"  return {call};", "}"]
            else:
                lines += [*printing.listed(head, adapter.parameters, ")"), f"  {style.macro}_CALLS({call})"]
        for template, parameters in filter(None, (adapters.variable_trap(found.signature) for found in self.wrappers)):
            lines += printing.listed("template <", template, ">")
            lines += printing.listed(f"{style.macro}_DEVICE detail::cast_the_int_variable {name}(", parameters, ");")
        return printing.fitted(lines, margin=0)

    @cached_property
    def result(self) -> str:
        """The result type of every call; empty if it depends on the arguments."""
        return stand_ins.common_result([wrapper.signature for wrapper in self.wrappers])

    @property
    def size(self) -> int:
        """About how many tokens a compiler reads for it."""
        return 150 * len(self.wrappers) + sum(wrapper.logic.size for wrapper in self._cores if not wrapper.shared)

    @property
    def has_stand_in(self) -> bool:
        return stand_ins.is_late(self.gate, self.wrappers[0].dispatch.tables) and bool(self.result)

    @property
    def stand_in(self) -> str:
        return stand_ins.head(self.name, [wrapper.signature for wrapper in self.wrappers], self.wrappers[0].style.macro)

    def qualified(self, sibling: str) -> str:
        """How its body names a function of the same namespace."""
        return names.before_call(f"::{self.wrappers[0].namespace}::{sibling}")
