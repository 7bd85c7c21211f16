"""A wrapper's body: the checks of its arguments and target, then one branch for each leaf."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ptxgen.cxx import asm, availability, names, tags
from ptxgen.cxx.cases import Case, refuse_clashes
from ptxgen.cxx.leaves import Leaf
from ptxgen.cxx.names import Style
from ptxgen.cxx.signature import Parameter, Signature
from ptxgen.cxx.tags import ABSENT, Combination, Selector
from ptxgen.spec.gates import Gate
from ptxgen.spec.operands import Operand


@dataclass(frozen=True)
class Branch:
    condition: str
    lines: list[str]


@dataclass(frozen=True)
class Body:
    checks: list[str]
    branches: list[Branch]
    otherwise: list[str]


def _assert(condition: str, message: str, suffix: str = "") -> list[str]:
    text = f'"{message}"{suffix});'
    line = f"static_assert({condition}, {text}"
    return [line] if len(line) <= asm.WIDTH else [f"static_assert({condition},", f"  {text}"]


def _class_words(matches: Iterable[str]) -> str:
    """`b32` and `u64` as a reader would say them."""
    found = list(dict.fromkeys(filter(None, matches)))
    sizes = [str(int(each[1:]) // 8) for each in found if each[0] == "b" and each[1:].isdigit()]
    named = [each.replace("pred", "bool") for each in found if not (each[0] == "b" and each[1:].isdigit())]
    return tags.listing(named + ([f"any type of {tags.listing(sizes)} bytes"] if sizes else []))


class Dispatch:
    """Takes a call to the asm statement of its form, or to an error in words."""

    def __init__(self, leaves: Sequence[Leaf], signature: Signature, subject: str, style: Style) -> None:
        self.signature, self.subject, self.macro = signature, subject, style.macro
        self.variant = leaves[0].variant
        self.tables = self.variant.tables
        self.selectors = [Selector(p.constant, p.family) for p in signature.parameters if p.family and p.constant]
        self.selectors += [Selector(names.camel(family.name) + "Hint", family) for family in signature.hints]
        cases = [Case(leaf, signature, self.selectors) for leaf in leaves]
        # `b32` takes any four bytes, so the branches for exact types go first.
        self.cases = sorted(
            cases, key=lambda case: sum(kind[0] == "b" and kind[1:].isdigit() for _, kind in case.shape)
        )
        refuse_clashes(self.cases)
        self.domain = tags.bounds(combination for case in cases for combination in case.rows)

    @cached_property
    def gate(self) -> Gate:
        targets = self.tables.targets
        return targets.join(targets.meet(gates) for case in self.cases for gates in case.by_gates)

    def body(self, splicing: bool) -> Body:
        shared = [pair for pair in self.cases[0].shape if all(pair in case.shape for case in self.cases)]
        gate_checks, gates_left = self._gate_checks
        argument_checks = [self._argument_checks(case) for case in self.cases]
        everywhere = [check for check in argument_checks[0] if all(check in each for each in argument_checks)]
        checks = (
            self._tag_checks()
            + self._type_checks(shared)
            + [line for each in everywhere for line in each]
            + gate_checks
        )
        branches = []
        for case, own in zip(self.cases, argument_checks, strict=True):
            terms = _shape_terms(pair for pair in case.shape if pair not in shared)
            terms += filter(None, [tags.condition(self.selectors, frozenset(case.rows), self.domain)])
            lines = [line for check in own if check not in everywhere for line in check]
            lines += self._case_gate_checks(case, gates_left)
            lines += self._statements(case, splicing)
            branches.append(Branch(" && ".join(terms), lines))
        return Body(checks, branches, _assert("detail::never<Host>", self._no_form()) if branches[0].condition else [])

    def _statements(self, case: Case, splicing: bool) -> list[str]:
        statement = asm.statement(case.leaf, self.signature, self.macro)
        lines = self._asm(case, statement, splicing)
        if statement.early_clobber:
            staged = self._asm(case, asm.statement(case.leaf, self.signature, self.macro, staged=True), splicing)
            lines = [f"#if {self.macro}_EARLY_CLOBBER", *lines, "#else", *staged, "#endif"]
        return statement.before + lines + statement.after

    def _asm(self, case: Case, pattern: asm.Statement, splicing: bool) -> list[str]:
        slots = {slot.name: n for n, slot in enumerate(case.slots) if slot}
        refusal = f"{self.subject} with these modifiers needs nvcc or NVRTC 12.5 or later, or clang 22 or later"
        if case.spliced and splicing:
            constants = {name: self.selectors[n].constant for name, n in slots.items()}
            check = [] if case.everyday else _assert(f"Host || {self.macro}_CAN_SPLICE", refusal)
            return check + pattern.spliced(constants)
        box, lines = tags.bounds(case.rows), []
        for number, combination in enumerate(case.everyday):
            statement = pattern.literal(
                {name: self.selectors[n].text(combination[n]) for name, n in slots.items()}
            )
            if len(case.rows) == 1:
                return statement
            test = " && ".join(
                s.test([v]) for s, v, values in zip(self.selectors, combination, box, strict=True) if len(values) > 1
            )
            head = "else" if number == len(case.rows) - 1 else f"{'else ' * bool(number)}if constexpr ({test})"
            lines += [head, *(f"  {line}" for line in statement)]
        if len(case.everyday) < len(case.rows):
            check = _assert("Host", refusal)
            lines += ["else", *(f"  {line}" for line in check)] if lines else check
        return lines

    def _tag_checks(self) -> list[str]:
        hints = self.selectors[len(self.selectors) - len(self.signature.hints) :]
        lines = [
            f"constexpr auto {each.constant} = detail::hint<{each.family.enum}, Hints::value...>();" for each in hints
        ]
        if hints:
            given = " + ".join(f"({each.constant} != {each.value(ABSENT)})" for each in hints)
            kinds = tags.listing((each.family.name for each in hints), "and")
            lines += _assert(
                f"sizeof...(Hints) == {given}", f"{self.subject} takes at most one hint of each of these kinds: {kinds}"
            )
        for selector, values in zip(self.selectors, self.domain, strict=True):
            if len(values) < len(selector.family.tags) + selector.family.hint:
                lines += _assert(selector.test(values), f"{self.subject} takes {selector.words(values)} here")
        return lines

    def _parameter(self, constant: str) -> str:
        parameter = next(
            p for p in self.signature.parameters if constant in (p.type, p.count) and (p.checked or p.count)
        )
        return f"what {parameter.name} points to" if parameter.kind == "address" else parameter.name

    def _type_checks(self, shared: Sequence[tuple[str, str]]) -> list[str]:
        lines = []
        for kind, constants in _by_class(shared).items():
            subjects = tags.listing(map(self._parameter, constants), "and")
            lines += _assert(
                _shape_terms((c, kind) for c in constants)[0],
                f"{self.subject}: {subjects} must be {_class_words([kind])}",
            )
        if chosen := self.signature.chosen_result:
            kind = f"b{chosen.bits}"
            lines += _assert(f"detail::is_{kind}<Result>", f"{self.subject}: the result must be {_class_words([kind])}")
        return lines

    def _argument_checks(self, case: Case) -> list[list[str]]:
        checks = []
        for operand, parameter in case.operands:
            if operand.role == "imm":
                checks.append(self._range_check(operand, parameter))
            elif operand.space and parameter.constant and not operand.const:
                message = f"{self.subject} writes through {parameter.name}, which points to const"
                checks.append(_assert(f"detail::is_writable<{parameter.constant}>", message))
        return checks

    def _range_check(self, operand: Operand, parameter: Parameter) -> list[str]:
        value, tests, said = parameter.constant, [], []
        for each in operand.allowed:
            if len(each) == 1:
                tests.append(f"{value} == {each[0]}")
                said.append(str(each[0]))
            else:
                tests.append(f"detail::in_range({value}, {each[0]}, {each[-1]}{f', {each.step}' * (each.step > 1)})")
                said.append(f"from {each[0]} to {each[-1]}" + f" in steps of {each.step}" * (each.step > 1))
        return _assert(" || ".join(tests), f"{self.subject}: {parameter.name} must be {tags.listing(said)}")

    def _no_form(self) -> str:
        accepted: dict[str, list[str]] = {}
        for case in self.cases:
            for constant, kind in case.shape:
                accepted.setdefault(constant, []).append(kind)
        facts = [
            f"{self._parameter(constant)} has {tags.listing(sorted(set(kinds), key=int))} elements"
            if kinds[0].isdigit()
            else f"{self._parameter(constant)} is {_class_words(kinds)}"
            for constant, kinds in accepted.items()
            if len(set(kinds)) > 1
        ]
        legal = frozenset(combination for case in self.cases for combination in case.rows)
        if 1 < len(tags.cover(legal)) <= 4:
            facts.append(f"the tags are {tags.words(self.selectors, legal, self.domain)}")
        what = " and ".join(["modifiers"] * bool(self.selectors) + ["operand types"] * bool(accepted))
        detail = f" ({'; '.join(facts)})" if facts else ""
        return f"{self.subject} has no form with these {what}{detail}; see `ptxgen show {self.variant.instruction}`"

    def _gate_check(self, gate: Gate, when: str = "", said: str = "") -> list[str]:
        unless = f"!({when}) || " if when else ""
        test = availability.condition(gate, self.tables, self.macro)
        message = f"{self.subject}{f' with {said}' if said else ''} needs {availability.needs(gate, self.tables)}"
        return _assert(f"Host || {unless}({test})", message, f" {self.macro}_BUILDING")

    @cached_property
    def _gate_checks(self) -> tuple[list[str], tuple[Gate, list[Gate]]]:
        """The checks that hold for all branches; then the gate that they ensure, and the gates that they leave."""
        targets = self.tables.targets
        boxes = [(gates, tags.bounds(found)) for case in self.cases for gates, found in case.by_gates.items()]
        base = self.gate
        lines = self._gate_check(base) if base != targets.everywhere else []
        left = []
        for gate in dict.fromkeys(gate for gates, _ in boxes for gate in gates):
            if (needed := targets.meet((base, gate))) == base:
                continue
            for n, selector in enumerate(self.selectors):
                values = sorted({value for gates, box in boxes if gate in gates for value in box[n]})
                if all(gate in gates or set(values).isdisjoint(box[n]) for gates, box in boxes):
                    lines += self._gate_check(needed, selector.test(values), selector.words(values))
                    break
            else:
                left.append(gate)
        return lines, (base, left)

    def _case_gate_checks(self, case: Case, left: tuple[Gate, list[Gate]]) -> list[str]:
        base, gates = left
        applying: dict[frozenset[Combination], list[Gate]] = {}
        for gate in gates:
            if found := frozenset(
                c for each, combinations in case.by_gates.items() if gate in each for c in combinations
            ):
                applying.setdefault(found, []).append(gate)
        lines, box = [], tags.bounds(case.rows)
        for found, needed in applying.items():
            gate = self.tables.targets.meet((base, *needed))
            if len(found) == len(case.rows):
                lines += self._gate_check(gate, said="these arguments" if len(self.cases) > 1 else "")
            else:
                lines += self._gate_check(
                    gate, tags.condition(self.selectors, found, box), tags.words(self.selectors, found, box)
                )
        return lines


def _by_class(shape: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for constant, kind in shape:
        found.setdefault(kind, []).append(constant)
    return found


def _shape_terms(shape: Iterable[tuple[str, str]]) -> list[str]:
    return [
        " && ".join(f"{c} == {kind}" for c in constants)
        if kind.isdigit()
        else f"detail::is_{kind}<{', '.join(constants)}>"
        for kind, constants in _by_class(shape).items()
    ]
