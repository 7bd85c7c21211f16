"""Whether a statement is `volatile` so that it runs as often as it is written, as in a benchmark.

The wrapper of an instruction such as `fma` is not volatile, so the compiler may drop a call, merge two, or lift one out
of a loop. Most code says `volatile` from habit and loses nothing by that. The signs of the rest are here.
"""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from tree_sitter import Node

from ptxgen.source import conditions, tree
from ptxgen.source.cxx_model import SourceModel
from ptxgen.source.functions import Function
from ptxgen.source.model import Asm

_CLOCK = re.compile("clock|timer")  # in any word of a function, those of its asm statements included
_AROUND_A_NAME = ("subscript_expression", "field_expression", "parenthesized_expression", "cast_expression")


class Repetition:
    def __init__(self, model: SourceModel, readings: Iterable[Asm]) -> None:
        self._model = model
        self._alike: dict[str, list[Asm]] = defaultdict(list)
        for asm in sorted(readings, key=lambda asm: asm.site):
            self._alike[asm.template].append(asm)
        self._uses: dict[Function, _Uses] = {}
        self._callers: dict[Function, str] = {}

    def reason(self, asm: Asm) -> str:
        """Why the repetition or the timing of this reading may be the point; empty if nothing suggests that."""
        if not (function := self._model.function_at(asm.site)):
            return ""
        if function in self._timed:
            return "it may run between two readings of a clock"
        site = _Site(self, asm, function)
        if site.is_unused():
            return "nothing uses its result"
        if any(map(site.repeats, self._neighbours(asm))):
            return "the statement next to it computes the same, or overwrites its result"
        if site.is_idle_in_a_loop():
            return "a loop repeats it with the same operands, or without using its result"
        return "" if site.updates_lasting_state() else self._of_callers(function)

    @cached_property
    def _timed(self) -> set[Function]:
        """The functions that read a clock, themselves or through a helper that returns it, and all that they call."""
        functions = self._model.functions
        readers = [own for own in functions if any(map(_CLOCK.search, _words(own)))]
        helpers = (own.name for own in readers if "void" not in own.specifiers)
        pending = [*readers, *(caller for name in helpers for caller, _ in self._calls.get(name, ()))]
        timed, by_name = set(pending), defaultdict(list)
        for own in functions:
            by_name[own.name].append(own)
        for caller in pending:
            called = {own for call in caller.nodes("call_expression") for own in by_name.get(_called(call), ())}
            pending += called - timed
            timed |= called
        return timed

    def uses(self, function: Function) -> _Uses:
        if function not in self._uses:
            self._uses[function] = _Uses(function)
        return self._uses[function]

    def names(self, code: Iterable[str], offset: int) -> set[str]:
        return {name for own in code for name in self._model.expression(own, offset).names}

    def is_private(self, code: str, offset: int) -> bool:
        storage = self._model.expression(code, offset).facts.storage
        return bool(storage and storage.is_private)

    def _neighbours(self, asm: Asm) -> list[Asm]:
        """The statements with the same text right before and after it, if they run whenever it does."""
        alike, top = self._alike[asm.template], self._model.names.top
        first, last = (find(alike, asm.site, key=lambda own: own.site) for find in (bisect.bisect_left, bisect.bisect))
        nearest = [other for other in alike[max(first - 1, 0) : last + 1] if other is not asm]
        together = (other for other in nearest if top.at(other.site) is top.at(asm.site))
        in_a_block = top.at(asm.site).node.type == "compound_statement"
        return [
            other for other in together if in_a_block and not conditions.contradict(other.conditions, asm.conditions)
        ]

    @cached_property
    def _calls(self) -> dict[str, list[tuple[Function, Node]]]:
        found = defaultdict(list)
        for function in self._model.functions:
            for call in function.nodes("call_expression"):
                found[_called(call)].append((function, call))
        return found

    def _of_callers(self, helper: Function) -> str:
        if helper not in self._callers:
            is_idle = any(self._is_repeated(caller, call) for caller, call in self._calls.get(helper.name, ()))
            self._callers[helper] = f"a loop calls {helper.name} with the same arguments" if is_idle else ""
        return self._callers[helper]

    def _is_repeated(self, caller: Function, call: Node) -> bool:
        """Whether a loop makes the call with the same arguments."""
        loops = caller.loops_around(call.start_byte)
        arguments = self.names(map(tree.text, tree.arguments(call)), call.start_byte) if loops else set()
        return not self.uses(caller).varies(arguments, loops, (call.start_byte, call.end_byte))


def _called(call: Node) -> str:
    return re.split(r"::|\.|->", tree.callee(call))[-1]


def _words(function: Function) -> Iterable[str]:
    """Its names and strings, and those of its macros."""
    return (*function.mentions, *map(tree.text, function.nodes("string_content")), *function.names_in_macros)


class _Uses:
    """Where a function may change each name, and where it may read it, as sorted offsets."""

    def __init__(self, function: Function) -> None:
        self._changes: dict[str, list[int]] = defaultdict(list)
        self._reads: dict[str, list[int]] = defaultdict(list)
        for name, mentions in function.mentions.items():
            for mention in mentions:
                changes, reads = _roles(mention)
                self._changes[name] += [mention.start_byte] if changes else []
                self._reads[name] += [mention.start_byte] if reads else []

    def is_changed(self, names: Iterable[str], start: int, end: int) -> bool:
        return any(_has(self._changes[name], start, end) for name in names)

    def is_read(self, names: Iterable[str], start: int, end: int) -> bool:
        return any(_has(self._reads[name], start, end) for name in names)

    def varies(self, names: set[str], loops: Sequence[Node], own: tuple[int, int]) -> bool:
        """Whether, in each of the loops, code outside the span `own` changes one of the names."""
        for loop in loops:
            if not (self.is_changed(names, loop.start_byte, own[0]) or self.is_changed(names, own[1], loop.end_byte)):
                return False
            header = tree.field(loop, "initializer")  # its counter starts anew in each round of the loop around it
            names = names - {tree.text(tree.field(part, "declarator")) for part in tree.children(header)}
        return True


def _has(offsets: list[int], start: int, end: int) -> bool:
    return bisect.bisect_left(offsets, start) < bisect.bisect_left(offsets, end)


def _roles(node: Node) -> tuple[bool, bool]:
    """Whether a mention of a variable may change it, and whether it may read it."""
    while (outer := node.parent) and (outer.type in _AROUND_A_NAME or outer.type == "pointer_expression"):
        if tree.operator(outer) == "&":
            return True, True
        node = outer
    if outer is None:
        return False, True
    if outer.type == "assignment_expression" and node == tree.field(outer, "left"):
        return True, tree.operator(outer) != "="
    if outer.type == "gnu_asm_output_operand":
        return True, "+" in tree.text(tree.field(outer, "constraint"))
    if outer.type.endswith("_declarator") or outer.type in ("declaration", "for_range_loop"):
        is_declared = node not in map(outer.child_by_field_name, ("value", "size", "right"))
        return is_declared, not is_declared
    return outer.type in ("update_expression", "argument_list", "call_expression"), True


class _Site:
    """One reading of a statement, in the function where it runs."""

    def __init__(self, repetition: Repetition, asm: Asm, function: Function) -> None:
        self._repetition, self._asm, self._function = repetition, asm, function
        self._uses, self._loops = repetition.uses(function), function.loops_around(asm.site)
        self._span = _span(asm, function)
        self._results = [binding.text for binding in asm.bindings if binding.is_output]
        self._outputs = repetition.names(self._results, asm.site)
        given = (binding.text for binding in asm.bindings if not binding.is_output or "+" in binding.constraint)
        self._inputs = repetition.names(given, asm.site)
        # Such as `x` in `x = f(x)`, and not the `i` of `y[i] = f(x[i])`.
        self._targets = set(map(_variable_of, self._results))
        self._is_fed_back = not self._inputs.isdisjoint(self._targets)

    def updates_lasting_state(self) -> bool:
        """Whether it works on a member or a global, so that two calls of its function never compute the same."""
        mentions = (self._function.mentions.get(name, []) for name in self._targets)
        own = [node for nodes in mentions for node in tree.between(nodes, *self._span)]
        return self._is_fed_back and bool(own) and not any(map(self._function.variable, own))

    def is_unused(self) -> bool:
        if not all(self._repetition.is_private(text, self._asm.site) for text in self._results):
            return False
        is_read_later = self._uses.is_read(self._outputs, self._span[1], self._function.node.end_byte)
        return not is_read_later and not self._is_read_earlier_outside_asm()

    def _is_read_earlier_outside_asm(self) -> bool:
        """In the next round of a loop. Statements that only feed each other there would all be dropped."""
        start = self._loops[-1].start_byte if self._loops else self._span[0]
        mentions = (self._function.mentions.get(name, []) for name in self._outputs)
        earlier = (node for nodes in mentions for node in tree.between(nodes, start, self._span[0]))
        return any(_roles(n)[1] and not self._function.around(n.start_byte, "gnu_asm_expression") for n in earlier)

    def repeats(self, other: Asm) -> bool:
        if self._is_fed_back:
            return False
        first, second = sorted((self._span, _span(other, self._function)))
        pairs = list(zip(self._asm.bindings, other.bindings, strict=False))
        has_same_inputs = all(a.expression == b.expression for a, b in pairs if not a.is_output)
        has_same_outputs = all(a.expression == b.expression for a, b in pairs if a.is_output)
        if has_same_inputs and not self._uses.is_changed(self._inputs, first[1], second[0]):
            return True
        is_read = self._uses.is_read(self._targets, first[1], second[1])
        return has_same_outputs and not (is_read or self._uses.is_changed(self._outputs, first[1], second[0]))

    def is_idle_in_a_loop(self) -> bool:
        if not self._loops or self._is_fed_back:
            return False
        loop, (start, end) = self._loops[0], self._span
        parts = ((loop.start_byte, start), (end, loop.end_byte))
        is_used = any(self._uses.is_read(self._outputs, *part) for part in parts)
        return not (is_used and self._uses.varies(self._inputs, self._loops, self._span))


def _variable_of(output: str) -> str:
    """The `y` of `((int*)y)[i].x`."""
    node = tree.parse_expression(output)
    while node and node.type != "identifier":
        node = tree.field(node, "argument") or tree.field(node, "value") or _first_operand(node)
    return tree.text(node)


def _first_operand(node: Node) -> Node | None:
    operands = tree.arguments(node) if node.type == "call_expression" else []
    return next(iter(operands or tree.children(node)), None)


def _span(asm: Asm, function: Function) -> tuple[int, int]:
    """That of the statement, or of the use of the macro that holds it."""
    if asm.site == asm.start:
        return asm.start, asm.end
    statements = function.around(asm.site, "expression_statement", "compound_statement")
    is_statement = statements and statements[0].type == "expression_statement"
    return asm.site, statements[0].end_byte if is_statement else asm.site + 1
