"""What a wrapper's body does: its checks, then one branch for each case."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ptxgen.cxx import asm, availability, checks, hazards, needs, printing, rules, tags
from ptxgen.cxx.cases import Case, Dispatch
from ptxgen.cxx.leaves import Leaf
from ptxgen.cxx.signature import Signature
from ptxgen.spec.gates import Gate


@dataclass(frozen=True, eq=False)
class Branch:
    case: Case
    condition: str  # empty if the wrapper has this branch alone
    checks: list[str]
    statement: asm.Statement
    staged: asm.Statement | None  # the same for compilers without early clobbers, if it has one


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

    def chain(self, spell: Callable[[Branch, asm.Statement], list[str]], macro: str) -> list[str]:
        """The branches as C++. `spell` gives the lines of one asm statement."""
        lines: list[str] = []
        for branch in self.branches:
            statement = spell(branch, branch.statement)
            if branch.staged:
                statement = [f"#if {macro}_EARLY_CLOBBER", *statement, "#else", *spell(branch, branch.staged), "#endif"]
            own = [*branch.checks, *branch.statement.before, *statement, *branch.statement.after]
            if not self.otherwise:
                return own
            lines.append(f"{'} else ' if lines else ''}if constexpr ({branch.condition or 'true'}) {{")
            lines += printing.indented(own)
        return [*lines, "} else {", *printing.indented(self.otherwise), "}"]


def build(dispatch: Dispatch, macro: str, guard_of: Callable[[needs.Need], str]) -> Body:
    """`guard_of` names the macro that tests for a need, for the advice of a refusal."""
    cases, check = dispatch.cases, checks.Checks(dispatch)
    warnings = [hazards.calls(case, dispatch.selectors, macro) for case in cases]
    of_cases = [
        check.of_arguments(case) + [line for lines in own for line in lines]
        for case, own in zip(cases, warnings, strict=True)
    ]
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
        branches.append(Branch(case, condition, [line for line in own if line not in everywhere], statement, staged))
    otherwise = [check.no_form()] if branches[0].condition else []

    supports = check.supports.union(*(branch.statement.supports for branch in branches))
    if needed:
        supports.add("refusal")
    if any(warnings):
        supports.add(hazards.support(cases[0].leaf.variant.instruction.replace("::", "_").replace(".", "_")))
    gates = [need.gate for need in needed]
    refusal = common[-1] if dispatch.gate in gates[-1:] else ""
    return Body(
        dispatch, check.subject, check.hints(), common, branches, otherwise, gates, supports, refusal, any(warnings)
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
