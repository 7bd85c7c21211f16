"""What a wrapper's body does: its checks, then one branch for each case."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from ptxgen.api import boxes, leaves
from ptxgen.api.leaves import Leaf
from ptxgen.core import waits
from ptxgen.core.gates import Gate
from ptxgen.cxx import asm, availability, checks, hazards, needs, rules, tags, values
from ptxgen.cxx.cases import Case, Dispatch
from ptxgen.cxx.checks import Assertion
from ptxgen.cxx.hazards import Alarm
from ptxgen.cxx.signature import Signature
from ptxgen.cxx.values import ValueCheck

_Check = TypeVar("_Check", Assertion, Alarm, ValueCheck)


class Refusal(NamedTuple):
    """The call of a gate's macro, which stops a build that lacks the form."""

    gate: Gate
    macro: str
    what: str  # the forms in words, such as `ld with scope_cluster`
    guard: str  # the macro that the message advises to test
    when: str  # a C++ test for the calls of those forms


@dataclass(frozen=True, eq=False)
class Branch:
    case: Case
    condition: str  # empty if the wrapper has this branch alone
    assertions: list[Assertion]
    alarms: list[Alarm]
    statement: asm.Statement
    staged: asm.Statement | None  # the same for compilers without early clobbers, if it has one
    workarounds: tuple[tuple[hazards.Workaround, Branch], ...] = ()
    value_checks: Sequence[ValueCheck] = ()
    watch: values.Watch | None = None  # if its statement is one try of a wait
    one_try: Branch | None = None  # if its statement is a loop that waits: what a checked build repeats in its place
    new_barrier: str = ""  # the address of the barrier that its statement sets up, if any
    guard: str = ""  # in a guarded call, the condition under which it runs

    @property
    def statements(self) -> Iterator[tuple[Case, asm.Statement]]:
        yield self.case, self.statement
        if self.staged:
            yield self.case, self.staged
        for _, branch in reversed(self.workarounds):
            yield from branch.statements
        if self.one_try:
            yield from self.one_try.statements

    @property
    def supports(self) -> set[str]:
        return self.statement.supports.union(*(branch.supports for _, branch in self.workarounds))


@dataclass(frozen=True, eq=False)
class Body:
    """How its asm statements are spelled depends on the compiler: see `splicing`."""

    dispatch: Dispatch
    subject: str  # what its messages call the instruction
    assertions: list[Assertion]
    alarms: list[Alarm]
    refusals: list[Refusal]  # the narrowest first
    branches: list[Branch]
    otherwise: Assertion | None  # refuses a call that no branch takes
    supports: set[str]  # the headers in `detail/` that it uses
    has_warnings: bool  # which mention the template parameter `Lazy`
    value_checks: Sequence[ValueCheck] = ()
    guard: str = ""  # as for a branch

    @property
    def has_checks(self) -> bool:
        return bool(self.assertions or self.alarms or self.refusals)

    @property
    def all_value_checks(self) -> list[ValueCheck]:
        return [*self.value_checks, *(check for branch in self.branches for check in branch.value_checks)]

    @property
    def checks_values(self) -> bool:
        """Whether a checked build does more in it than any other."""
        return bool(self.all_value_checks) or any(own.watch or own.one_try or own.new_barrier for own in self.branches)

    @property
    def size(self) -> int:
        """About how many tokens a compiler reads for its branches."""
        return sum(20 + 25 * (len(own.assertions) + len(own.alarms)) + own.statement.size for own in self.branches)

    def for_lengths(self, lengths: Sequence[int]) -> Body:
        """Without the branches for a first argument of another length. An overload that none fits keeps one."""
        if not any(parameter.count for parameter in self.dispatch.signature.parameters[:1]):
            return self
        kept = [branch for branch in self.branches if branch.case.leaf.first_length in lengths] or self.branches[:1]
        return replace(self, branches=kept, otherwise=checks.Checks(self.dispatch).no_form(kept_lengths=lengths))


def build(dispatch: Dispatch, macro: str, guard_of: Callable[[needs.Need], str]) -> Body:
    """`guard_of` names the macro that tests for a need, for the advice of a refusal."""
    cases, check = dispatch.cases, checks.Checks(dispatch)
    everywhere, assertions = _common([check.of_arguments(case) for case in cases])
    alarms_everywhere, alarms = _common([hazards.alarms(case, macro) for case in cases])
    found_rules, tag_tests = _tag_tests(dispatch)
    common = [*check.of_tags(), *map(check.of_rule, found_rules), *check.of_types(), *everywhere]
    refusals = []
    for need in needs.of(dispatch):
        what = f"{check.opcode} with {need.said}" if need.said else check.opcode
        name = availability.check(need.gate, dispatch.tables, macro).name
        refusals.append(Refusal(need.gate, name, what, guard_of(need), need.when))

    branches = []
    for case, own_assertions, own_alarms, tag_test in zip(cases, assertions, alarms, tag_tests, strict=True):
        statement, staged = statements(case.leaf, dispatch.signature, macro)
        condition = " && ".join(filter(None, [*checks.operand_terms(case, dispatch), tag_test]))
        workarounds = tuple(
            (found, Branch(found.case, "", [], [], *statements(found.case.leaf, dispatch.signature, macro)))
            for found in hazards.workarounds(case, macro)
        )
        branches.append(Branch(case, condition, own_assertions, own_alarms, statement, staged, workarounds))
    branches, value_checks = _with_value_checks(branches, macro)
    otherwise = check.no_form() if branches[0].condition else None

    supports = check.supports.union(*(branch.supports for branch in branches))
    if refusals:
        supports.add("refusal")
    concerning = {hazard for case in cases for hazard in hazards.affected(case)}
    if concerning:
        supports.add(hazards.support(cases[0].leaf.variant.instruction.replace("::", "_").replace(".", "_")))
    warns = any(hazard.warns for hazard in concerning)
    return Body(
        dispatch, check.subject, common, alarms_everywhere, refusals, branches, otherwise, supports, warns, value_checks
    )


def _with_value_checks(branches: list[Branch], macro: str) -> tuple[list[Branch], list[ValueCheck]]:
    """The branches, and the checks that they all make."""
    common, own = _common([values.of_case(branch.case, branch.statement, macro) for branch in branches])
    found = (replace(branch, value_checks=checks) for branch, checks in zip(branches, own, strict=True))
    return [_watched(branch, macro) for branch in found], common


def _watched(branch: Branch, macro: str) -> Branch:
    """With what a checked build needs in order to put a limit on waits."""
    case = branch.case
    if address := waits.new_barrier(case.leaf.form):
        branch = replace(branch, new_barrier=branch.statement.arguments[address.name].value)
    if not (wait := waits.of(case.leaf.form)):
        return branch
    if not wait.one_try:
        return replace(branch, watch=values.watch_of_case(case, wait, branch.statement))
    (leaf,) = leaves.restated(case.leaf, wait.one_try, case.leaf.rows)
    statement = replace(asm.statement(leaf, case.signature, macro), returned="")  # only the loop reads its result
    watch = values.watch_of_case(case, wait, statement)
    return replace(branch, one_try=Branch(case.restated(leaf), "", [], [], statement, None, watch=watch))


def _common(of_cases: list[list[_Check]]) -> tuple[list[_Check], list[list[_Check]]]:
    """The checks that all cases make, and what is left of each case's."""
    common = [check for check in of_cases[0] if all(check in own for own in of_cases)]
    return common, [[check for check in own if check not in common] for own in of_cases]


def statements(leaf: Leaf, signature: Signature, macro: str) -> tuple[asm.Statement, asm.Statement | None]:
    """A branch's `statement` and `staged`."""
    statement = asm.statement(leaf, signature, macro)
    return statement, asm.statement(leaf, signature, macro, staged=True) if statement.early_clobber else None


def _tag_tests(dispatch: Dispatch) -> tuple[Sequence[rules.Rule], list[str]]:
    """The rules to assert first, if they make the body shorter, and what each case then has to test of the tags."""
    selectors, domain = dispatch.selectors, dispatch.domain
    if not selectors:
        return (), [""] * len(dispatch.cases)
    covers = tuple(boxes.cover(frozenset(case.rows)) for case in dispatch.cases)
    plain = [tags.test(selectors, cover, domain) for cover in covers]
    if all(len(cover) == 1 for cover in covers):
        return (), plain
    found = rules.find(covers, domain)
    short = [tags.test(selectors, [box], domain) if box else own for box, own in zip(found.boxes, plain, strict=True)]
    asserted = sum(len(rule.test(selectors, domain)) for rule in found.rules)
    return (found.rules, short) if asserted + sum(map(len, short)) < sum(map(len, plain)) else ((), plain)
