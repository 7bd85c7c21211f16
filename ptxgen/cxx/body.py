"""What a wrapper's body does: its checks, then one branch for each case."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ptxgen.api.leaves import Leaf
from ptxgen.core.gates import Gate
from ptxgen.cxx import asm, availability, checks, hazards, needs, printing, rules, tags
from ptxgen.cxx.cases import Case, Dispatch
from ptxgen.cxx.signature import Signature


@dataclass(frozen=True, eq=False)
class Branch:
    case: Case
    condition: str  # empty if the wrapper has this branch alone
    checks: list[str]
    statement: asm.Statement
    staged: asm.Statement | None  # the same for compilers without early clobbers, if it has one
    workarounds: tuple[tuple[hazards.Workaround, Branch], ...] = ()

    def lines(self, spell: Speller, macro: str) -> list[str]:
        """What it runs: a workaround in the builds and calls that a hazard hits, and otherwise its own statement."""
        statement = spell(self, self.statement)
        if self.staged:
            statement = [f"#if {macro}_EARLY_CLOBBER", *statement, "#else", *spell(self, self.staged), "#endif"]
        lines = [*self.statement.before, *statement, *self.statement.after]
        for workaround, branch in reversed(self.workarounds):
            lines = workaround.around(lines, branch.lines(spell, macro))
        return lines

    @property
    def supports(self) -> set[str]:
        return self.statement.supports.union(*(branch.supports for _, branch in self.workarounds))


Speller = Callable[[Branch, asm.Statement], list[str]]  # gives the lines of one asm statement


@dataclass(frozen=True, eq=False)
class Body:
    """A body before it is printed. How its asm statements are spelled depends on the compiler: see `splicing`."""

    dispatch: Dispatch
    subject: str  # what its messages call the instruction
    hints: list[str]  # declares a constant for each kind of hint
    checks: list[str]
    branches: list[Branch]
    otherwise: list[str]  # refuses a call that no branch takes
    gates: list[Gate]  # whose macros it uses
    supports: set[str]  # the headers in `detail/` that it uses
    refusal: str  # the one of `checks` that every call makes, if the target can lack the whole body
    has_warnings: bool  # which mention the template parameter `Lazy`

    @property
    def size(self) -> int:
        """About how many tokens a compiler reads for its branches."""
        return sum(20 + 25 * len(branch.checks) + branch.statement.size for branch in self.branches)

    def for_lengths(self, lengths: Sequence[int]) -> Body:
        """Without the branches for a first argument of another length. An overload that none fits keeps one."""
        if not any(parameter.count for parameter in self.dispatch.signature.parameters[:1]):
            return self
        kept = [branch for branch in self.branches if branch.case.leaf.first_length in lengths] or self.branches[:1]
        return replace(self, branches=kept, otherwise=[checks.Checks(self.dispatch).no_form(kept_lengths=lengths)])

    def chain(self, spell: Speller, macro: str) -> list[str]:
        """The branches as C++."""
        lines: list[str] = []
        for branch in self.branches:
            own = [*branch.checks, *branch.lines(spell, macro)]
            if not self.otherwise:
                return own
            lines.append(f"{'} else ' if lines else ''}if constexpr ({branch.condition or 'true'}) {{")
            lines += printing.indented(own)
        return [*lines, "} else {", *printing.indented(self.otherwise), "}"]


def build(dispatch: Dispatch, macro: str, guard_of: Callable[[needs.Need], str]) -> Body:
    """`guard_of` names the macro that tests for a need, for the advice of a refusal."""
    cases, check = dispatch.cases, checks.Checks(dispatch)
    of_cases = [check.of_arguments(case) + hazards.calls(case, dispatch.selectors, macro) for case in cases]
    everywhere = [line for line in of_cases[0] if all(line in own for own in of_cases)]
    found_rules, tag_tests = _tag_tests(dispatch)
    needed = needs.of(dispatch)
    common = [*check.of_tags(), *map(check.of_rule, found_rules), *check.of_types(), *everywhere]
    for need in needed:
        what = f"{check.opcode} with {need.said}" if need.said else check.opcode
        name = availability.check(need.gate, dispatch.tables, macro).name
        common.append(f'{name}("{what}", "{guard_of(need)}", {need.when});')

    branches = []
    for case, own, tag_test in zip(cases, of_cases, tag_tests, strict=True):
        statement, staged = statements(case.leaf, dispatch.signature, macro)
        condition = " && ".join(filter(None, [*checks.operand_terms(case, dispatch), tag_test]))
        workarounds = tuple(
            (found, Branch(found.case, "", [], *statements(found.case.leaf, dispatch.signature, macro)))
            for found in hazards.workarounds(case, dispatch.selectors, macro)
        )
        own = [line for line in own if line not in everywhere]
        branches.append(Branch(case, condition, own, statement, staged, workarounds))
    otherwise = [check.no_form()] if branches[0].condition else []

    supports = check.supports.union(*(branch.supports for branch in branches))
    if needed:
        supports.add("refusal")
    concerning = {hazard for case in cases for hazard in hazards.affected(case)}
    if concerning:
        supports.add(hazards.support(cases[0].leaf.variant.instruction.replace("::", "_").replace(".", "_")))
    gates = [need.gate for need in needed]
    refusal = common[-1] if dispatch.gate in gates[-1:] else ""
    has_warnings = any(hazard.warns for hazard in concerning)
    return Body(
        dispatch, check.subject, check.hints(), common, branches, otherwise, gates, supports, refusal, has_warnings
    )


def statements(leaf: Leaf, signature: Signature, macro: str) -> tuple[asm.Statement, asm.Statement | None]:
    """A branch's `statement` and `staged`."""
    statement = asm.statement(leaf, signature, macro)
    return statement, asm.statement(leaf, signature, macro, staged=True) if statement.early_clobber else None


def _tag_tests(dispatch: Dispatch) -> tuple[Sequence[rules.Rule], list[str]]:
    """The rules to assert first, if they make the body shorter, and what each case then has to test of the tags."""
    selectors, domain = dispatch.selectors, dispatch.domain
    if not selectors:
        return (), [""] * len(dispatch.cases)
    covers = tuple(tags.cover(frozenset(case.rows)) for case in dispatch.cases)
    plain = [tags.test(selectors, cover, domain) for cover in covers]
    if all(len(cover) == 1 for cover in covers):
        return (), plain
    found = rules.find(covers, domain)
    short = [tags.test(selectors, [box], domain) if box else own for box, own in zip(found.boxes, plain, strict=True)]
    asserted = sum(len(rule.test(selectors, domain)) for rule in found.rules)
    return (found.rules, short) if asserted + sum(map(len, short)) < sum(map(len, plain)) else ((), plain)
