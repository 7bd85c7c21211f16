"""The compile-time checks of a wrapper's arguments, and what they say."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ptxgen.cxx import rules, tags, typed
from ptxgen.cxx.cases import Case, Dispatch, is_bits
from ptxgen.cxx.signature import Parameter
from ptxgen.cxx.tags import ABSENT
from ptxgen.errors import listing
from ptxgen.spec.operands import Operand
from ptxgen.spec.tables import Type


def _assert(condition: str, message: str) -> str:
    return f'static_assert({condition}, "{message}");'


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


def operand_terms(case: Case, dispatch: Dispatch) -> list[str]:
    """The tests of types, lengths and immediates that tell a case from the others."""
    terms = shape_terms((pair for pair in case.shape if pair not in dispatch.common_shape), dispatch.tables.types)
    if case.by_immediate:
        terms += [
            f"({range_test(operand, parameter)})" for operand, parameter in case.operands if operand.role == "imm"
        ]
    return terms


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
    def __init__(self, dispatch: Dispatch) -> None:
        self.cases, self.selectors, self.domain = dispatch.cases, dispatch.selectors, dispatch.domain
        self.dispatch, self.signature = dispatch, dispatch.signature
        self.supports: set[str] = set()  # the headers in `detail/` that the checks so far use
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

    @property
    def _hints(self) -> list[tags.Selector]:
        return self.selectors[len(self.selectors) - len(self.signature.hints) :]

    def hints(self) -> list[str]:
        return [f"constexpr auto {hint.constant} = {hint.among_hints};" for hint in self._hints]

    def of_tags(self) -> list[str]:
        lines = []
        if hints := self._hints:
            kinds = listing((hint.family.name for hint in hints), "and")
            given = f"detail::given<{', '.join(hint.constant for hint in hints)}>"
            message = f"{self.subject} takes at most one hint of each kind: {kinds}"
            lines.append(_assert(f"sizeof...(Hints) == {given}", message))
        for selector, taken in zip(self.selectors, self.domain, strict=True):
            every = range(ABSENT, len(selector.family.tags))
            if len(taken) < len(selector.family.tags) + (selector.family.hint or ABSENT in taken):
                lines.append(_assert(selector.test(taken, every), f"{self.subject} takes {selector.words(taken)} here"))
        return lines

    def of_rule(self, rule: rules.Rule) -> str:
        message = f"{self._has_no_form}: {rule.words(self.selectors, self.domain)}"
        return _assert(rule.test(self.selectors, self.domain), message)

    @property
    def _has_no_form(self) -> str:
        kinds = ["modifiers"] if self.selectors else []
        if any(case.shape for case in self.cases):
            kinds.append("operand types")
        return f"{self.subject} has no form with these {' and '.join(kinds) or 'arguments'}"

    def _parameter(self, constant: str) -> str:
        parameter = next(p for p in self.signature.parameters if constant in (p.checked and p.type, p.count))
        return f"what {parameter.name} points to" if parameter.kind == "address" else parameter.name

    def of_types(self) -> list[str]:
        lines = []
        for kind, constants in _by_class(self.dispatch.common_shape).items():
            subjects = listing(map(self._parameter, constants), "and")
            (test,) = shape_terms(((each, kind) for each in constants), self.variant.tables.types)
            lines.append(_assert(test, f"{self.subject}: {subjects} must be {_class_words([kind])}"))
        if chosen := self.signature.chosen_result:
            size = chosen.bits // 8
            lines.append(_assert(f"sizeof(Result) == {size}", f"{self.subject}: the result must be {size} bytes"))
        return lines

    def of_arguments(self, case: Case) -> list[str]:
        checks = []
        if len(alike := [p for a, p in case.operands if a.exact and not a.space and p.checked]) > 1:
            message = f"{self.subject}: {listing((p.name for p in alike), 'and')} must have the same type"
            self.supports.add("registers")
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

    def no_form(self) -> str:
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
        each_time = (
            "depending on the tags, " if self.selectors and any(len(set(k)) > 1 for k in accepted.values()) else ""
        )
        detail = f" ({each_time}{'; '.join(facts)})" if facts else ""
        message = f"{self._has_no_form}{detail}; see 'ptxgen show {self.variant.instruction}'"
        return _assert("detail::never<Lazy>", message)
