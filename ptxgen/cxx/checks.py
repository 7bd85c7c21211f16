"""The compile-time checks of a wrapper's arguments, and what they say."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ptxgen.cxx import asm, tags, typed
from ptxgen.cxx.cases import Case, Dispatch, is_bits
from ptxgen.cxx.signature import Parameter
from ptxgen.cxx.tags import ABSENT
from ptxgen.errors import listing
from ptxgen.spec.operands import Operand
from ptxgen.spec.tables import Type


def _assert(condition: str, message: str) -> list[str]:
    line = f'static_assert({condition}, "{message}");'
    return [line] if len(line) <= asm.WIDTH else [f"static_assert({condition},", f'  "{message}");']


def _class_words(matches: Iterable[str]) -> str:
    """`b32` and `u64` as a reader would say them."""
    found = list(dict.fromkeys(filter(None, matches)))
    sizes = [str(int(each[1:]) // 8) for each in found if is_bits(each)]
    named = [each.replace("pred", "bool") for each in found if not is_bits(each)]
    return listing(named + ([f"any type of {listing(sizes)} bytes"] if sizes else []))


def _by_class(shape: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for constant, kind in shape:
        found.setdefault(kind, []).append(constant)
    return found


def _type_test(match: str, constants: Sequence[str], types: Mapping[str, Type]) -> str:
    if match in types and (name := types[match].cxx):
        return " && ".join(f"detail::is_same<{each}, ::{name}>" for each in constants)
    if is_bits(match) and not any("pointee" in each for each in constants):  # which may be void or incomplete
        return " && ".join(f"sizeof({each}) == {int(match[1:]) // 8}" for each in constants)
    kind, bits = ("p", "8") if match == "pred" else (match[0], match[1:])
    return f"detail::is<'{kind}', {bits}, {', '.join(constants)}>"


def shape_terms(shape: Iterable[tuple[str, str]], types: Mapping[str, Type]) -> list[str]:
    return [
        " && ".join(f"{c} == {kind}" for c in constants) if kind.isdigit() else _type_test(kind, constants, types)
        for kind, constants in _by_class(shape).items()
    ]


def range_test(operand: Operand, parameter: Parameter) -> str:
    value = parameter.constant
    return " || ".join(
        f"{value} == {each[0]}"
        if len(each) == 1
        else f"detail::in_range({value}, {each[0]}, {each[-1]}{f', {each.step}' * (each.step > 1)})"
        for each in operand.allowed
    )


def _range_words(allowed: Iterable[range]) -> str:
    return listing(
        f"from {each[0]} to {each[-1]}" + f" in steps of {each.step}" * (each.step > 1)
        if len(each) > 1
        else str(each[0])
        for each in dict.fromkeys(allowed)
    )


class Checks:
    def __init__(self, dispatch: Dispatch, macro: str) -> None:
        self.cases, self.selectors, self.domain = dispatch.cases, dispatch.selectors, dispatch.domain
        self.dispatch, self.signature, self.macro = dispatch, dispatch.signature, macro
        self.variant = self.cases[0].leaf.variant
        self.subject = self.cases[0].leaf.function if self.variant.is_snippet else self.variant.instruction

    @cached_property
    def opcode(self) -> str:
        """The words of the opcode that all forms share."""
        if self.variant.is_snippet:
            return self.subject
        opcodes = [
            "".join(part if isinstance(part, str) else ".?" for part in case.leaf.lines[0].opcode).split(".")
            for case in self.cases
        ]
        shared = set(opcodes[0]).intersection(*opcodes)
        return ".".join(word for word in opcodes[0] if word in shared and word and "?" not in word)

    def of_tags(self) -> list[str]:
        hints = self.selectors[len(self.selectors) - len(self.signature.hints) :]
        lines = [f"constexpr auto {h.constant} = detail::hint<{h.family.enum}, Hints::value...>();" for h in hints]
        if hints:
            kinds = listing((each.family.name for each in hints), "and")
            given = f"detail::given<{', '.join(each.constant for each in hints)}>"
            lines += _assert(
                f"sizeof...(Hints) == {given}", f"{self.subject} takes at most one hint of each kind: {kinds}"
            )
        for selector, values in zip(self.selectors, self.domain, strict=True):
            if len(values) < len(selector.family.tags) + (selector.family.hint or ABSENT in values):
                lines += _assert(selector.test(values), f"{self.subject} takes {selector.words(values)} here")
        return lines

    def _parameter(self, constant: str) -> str:
        parameter = next(p for p in self.signature.parameters if constant in (p.checked and p.type, p.count))
        return f"what {parameter.name} points to" if parameter.kind == "address" else parameter.name

    def of_types(self, shared: Sequence[tuple[str, str]]) -> list[str]:
        lines = []
        for kind, constants in _by_class(shared).items():
            subjects = listing(map(self._parameter, constants), "and")
            (test,) = shape_terms(((each, kind) for each in constants), self.variant.tables.types)
            lines += _assert(test, f"{self.subject}: {subjects} must be {_class_words([kind])}")
        if chosen := self.signature.chosen_result:
            size = chosen.bits // 8
            lines += _assert(f"sizeof(Result) == {size}", f"{self.subject}: the result must be {size} bytes")
        return lines

    def of_arguments(self, case: Case) -> list[list[str]]:
        checks = []
        if len(alike := [p for a, p in case.operands if a.exact and not a.space and p.checked]) > 1:
            message = f"{self.subject}: {listing((p.name for p in alike), 'and')} must have the same type"
            checks.append(_assert(f"detail::alike<{', '.join(p.type for p in alike)}>", message))
        given = [
            (a.type, p.type, p.name, p.kind == "value")
            for a, p in case.operands
            if typed.has_format(a) and a.type and p.checked
        ]
        if chosen := self.signature.chosen_result:
            given.append((chosen, "Result", "the result", True))
        checks += [_assert(*check) for check in typed.format_checks(given, self.subject)]
        for operand, parameter in case.operands:
            if operand.role == "imm" and not case.by_immediate:
                message = f"{self.subject}: {parameter.name} must be {_range_words(operand.allowed)}"
                checks.append(_assert(range_test(operand, parameter), message))
            elif operand.space and parameter.constant and not operand.const:
                message = f"{self.subject} writes through {parameter.name}, which points to const"
                checks.append(_assert(f"detail::is_writable<{parameter.constant}>", message))
        return checks

    def no_form(self) -> list[str]:
        accepted: dict[str, list[str]] = {}
        ranges: dict[str, list[range]] = {}
        for case in self.cases:
            for constant, kind in case.shape:
                accepted.setdefault(constant, []).append(kind)
            for operand, parameter in case.operands if case.by_immediate else ():
                ranges.setdefault(parameter.name, []).extend(operand.allowed)
        facts = [
            f"{self._parameter(constant)} has {listing(sorted(set(kinds), key=int))} elements"
            if kinds[0].isdigit()
            else f"{self._parameter(constant)} is {_class_words(kinds)}"
            for constant, kinds in accepted.items()
            if len(set(kinds)) > 1
        ]
        facts += [f"{name} is {_range_words(allowed)}" for name, allowed in ranges.items() if allowed]
        legal = frozenset(combination for case in self.cases for combination in case.rows)
        if 1 < len(tags.cover(legal)) <= 3:
            facts.append(f"the tags are {tags.words(self.selectors, legal, self.domain)}")
        what = " and ".join(["modifiers"] * bool(self.selectors) + ["operand types"] * bool(accepted)) or "arguments"
        each_time = "depending on the tags, " * bool(self.selectors and any(len(set(k)) > 1 for k in accepted.values()))
        detail = f" ({each_time}{'; '.join(facts)})" if facts else ""
        message = f"{self.subject} has no form with these {what}{detail}; see 'ptxgen show {self.variant.instruction}'"
        return _assert("detail::never<Lazy>", message)
