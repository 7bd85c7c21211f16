"""A wrapper's body: its checks, then one branch for each leaf."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ptxgen.cxx import asm, availability, checks, hazards, tags
from ptxgen.cxx.cases import Case, Dispatch
from ptxgen.cxx.needs import Need, Needs
from ptxgen.cxx.tags import Box, Combination, Selector
from ptxgen.spec.gates import Gate

# Up to this many forms of a leaf are written out; more are spliced from their tags.
MAX_WRITTEN_OUT = 2


@dataclass(frozen=True)
class Branch:
    condition: str
    lines: list[str]


@dataclass(frozen=True)
class FormList:
    """A macro that writes out a branch's everyday forms, for compilers that cannot splice."""

    name: str
    forms: tuple[tuple[str, str], ...]  # the condition of each, and the text of its tags
    complete: bool


@dataclass(frozen=True)
class Body:
    checks: list[str]
    branches: list[Branch]
    otherwise: list[str] = field(default_factory=list)
    gates: list[Gate] = field(default_factory=list)  # whose check macros it uses
    form_lists: list[FormList] = field(default_factory=list)
    needs_splicing: bool = False


def build(dispatch: Dispatch, macro: str, guard_of: Callable[[Need], str]) -> Body:
    """`guard_of` names the macro that tests for a need, for the advice of a refusal."""
    cases, check = dispatch.cases, checks.Checks(dispatch, macro)
    shared = [pair for pair in cases[0].shape if all(pair in case.shape for case in cases)]
    needs, gates = Needs(dispatch), []

    def refusals(needed: Iterable[Need]) -> list[str]:
        lines = []
        for need in needed:
            gates.append(need.gate)
            name = availability.check(need.gate, cases[0].leaf.variant.tables, macro).name
            what = f"{check.opcode} with {need.said}" if need.said else check.opcode
            lines.append(f'{name}("{what}", "{guard_of(need)}", {need.when});')
        return lines

    of_target = refusals(needs.common)
    of_arguments = [check.of_arguments(case) + hazards.calls(case, dispatch.selectors, macro) for case in cases]
    everywhere = [lines for lines in of_arguments[0] if all(lines in each for each in of_arguments)]
    common = check.of_tags() + check.of_types(shared) + [line for lines in everywhere for line in lines] + of_target
    branches, writer = [], _Writer(dispatch, macro, check.subject)
    for case, own in zip(cases, of_arguments, strict=True):
        terms = checks.shape_terms((pair for pair in case.shape if pair not in shared), case.leaf.variant.tables.types)
        terms += filter(None, [tags.condition(dispatch.selectors, frozenset(case.rows), dispatch.domain)])
        terms += [f"({checks.range_test(a, p)})" for a, p in case.operands if case.by_immediate and a.role == "imm"]
        lines = [line for each in own if each not in everywhere for line in each]
        lines += refusals(needs.of(case)) + writer.statements(case)
        branches.append(Branch(" && ".join(terms), lines))
    return Body(
        common, branches, check.no_form() if branches[0].condition else [], gates, writer.form_lists, writer.splices
    )


def _test(selectors: tuple[Selector, ...], combination: Combination, box: Box) -> str:
    choices = zip(selectors, combination, box, strict=True)
    return " && ".join(selector.test([value]) for selector, value, values in choices if len(values) > 1)


@functools.lru_cache(maxsize=1024)
def _form_list(
    macro: str,
    selectors: tuple[Selector, ...],
    open_: tuple[int, ...],
    forms: tuple[Combination, ...],
    box: Box,
    complete: bool,
) -> FormList:
    listed = tuple((_test(selectors, c, box), ", ".join(f'"{selectors[n].text(c[n])}"' for n in open_)) for c in forms)
    return FormList(f"{macro}_FORMS_{zlib.crc32(repr((listed, complete)).encode()):08X}", listed, complete)


class _Writer:
    def __init__(self, dispatch: Dispatch, macro: str, subject: str) -> None:
        self.signature, self.selectors = dispatch.signature, tuple(dispatch.selectors)
        self.macro, self.subject = macro, subject
        self.form_lists: list[FormList] = []
        self.splices = False

    def statements(self, case: Case) -> list[str]:
        statement = asm.statement(case.leaf, self.signature, self.macro)
        lines = self._asm(case, statement)
        if statement.early_clobber:
            staged = self._asm(case, asm.statement(case.leaf, self.signature, self.macro, staged=True))
            lines = [f"#if {self.macro}_EARLY_CLOBBER", *lines, "#else", *staged, "#endif"]
        return statement.before + lines + statement.after

    def _asm(self, case: Case, statement: asm.Statement) -> list[str]:
        macro, selectors = self.macro, self.selectors
        places = {slot.name: n for n, slot in enumerate(case.slots) if slot}
        open_ = {name: places[name] for name in statement.open_slots}
        if len(case.rows) <= MAX_WRITTEN_OUT or not open_:
            forms = [statement.literal({name: selectors[n].text(c[n]) for name, n in open_.items()}) for c in case.rows]
            if len(forms) == 1 or not open_:
                return forms[0]
            first, second = ([f"  {line}" for line in form] for form in forms)
            return [f"if constexpr ({_test(selectors, next(iter(case.rows)), case.box)})", *first, "else", *second]
        spliced = statement.spliced({name: selectors[n].constant for name, n in open_.items()})
        self.splices = True
        if not case.everyday:
            return [f'{macro}_NEEDS_SPLICING("{self.subject}");', *spliced]
        complete = len(case.everyday) == len(case.rows)
        listed = _form_list(macro, selectors, tuple(open_.values()), tuple(sorted(case.everyday)), case.box, complete)
        self.form_lists.append(listed)
        define = f"#define {macro}_FORM{statement.as_macro()}"
        return [
            f"#if {macro}_CAN_SPLICE",
            *spliced,
            "#else",
            define,
            f'{listed.name}("{self.subject}")',
            f"#undef {macro}_FORM",
            "#endif",
        ]
