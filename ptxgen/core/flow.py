"""Follows values through the instructions of one asm statement, along every path that guards and branches allow.

A register is any hashable value that names it. In

    mov.u32 d, 0;  @p add.u32 d, a, 1;  add.u32 d, d, b;

`d` does not need its initial value, since every path writes it before reading it. It is written early, since `a` and
`b` are read afterwards, so the compiler must not give it the register of either.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple


class Step(NamedTuple):
    """One PTX instruction, or a label. All of its reads happen before any of its writes."""

    reads: frozenset[Hashable] = frozenset()  # its guard included
    writes: frozenset[Hashable] = frozenset()
    guarded: bool = False  # it may not run
    label: str = ""
    jumps_to: str = ""  # a label
    predicate: Hashable = None  # the register of its guard, where that is known
    negated: bool = False  # the guard is `@!p`


class Flow:
    """Steps are known by their position. The position after the last one is the end of the statement."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps, self._certain = _with_guards_followed(steps)
        self._end = len(steps)
        self._labels = {step.label: position for position, step in enumerate(steps) if step.label}

    @cached_property
    def written(self) -> frozenset[Hashable]:
        return frozenset(register for step in self.steps for register in step.writes)

    def first_write(self, register: Hashable) -> int | None:
        return next((position for position, step in enumerate(self.steps) if register in step.writes), None)

    def first_read_of_initial_value(self, register: Hashable) -> int | None:
        """The first step that may read what the register held before the statement."""
        reached = self._reachable([0], stop_at_write_of=register) - {self._end}
        return min((position for position in reached if register in self.steps[position].reads), default=None)

    def may_stay_unwritten(self, register: Hashable) -> bool:
        return self._end in self._reachable([0], stop_at_write_of=register)

    def needs_initial_value(self, register: Hashable) -> bool:
        """Whether an output has to be read-write (`+`)."""
        return self.may_stay_unwritten(register) or self.first_read_of_initial_value(register) is not None

    def is_written_early(self, register: Hashable, inputs: Collection[Hashable]) -> bool:
        """Whether one of the inputs may be read after the register was written, which calls for `&`."""
        return not self.read_after_write(register).isdisjoint(inputs)

    def read_after_write(self, register: Hashable) -> frozenset[Hashable]:
        """All that may be read after the register was written."""
        writers = [
            position for position in self._reachable([0]) - {self._end} if register in self.steps[position].writes
        ]
        later = self._reachable(after for position in writers for after in self._successors(position)) - {self._end}
        return frozenset(read for position in later for read in self.steps[position].reads)

    def _successors(self, position: int) -> list[int]:
        step = self.steps[position]
        if not step.jumps_to:
            return [position + 1]
        target = self._labels.get(step.jumps_to, self._end)  # a label elsewhere leaves the statement
        return [target, position + 1] if step.guarded else [target]

    def _reachable(self, starts: Iterable[int], stop_at_write_of: Hashable = None) -> set[int]:
        reached, pending = set(), list(starts)
        while pending:
            if (position := pending.pop()) in reached:
                continue
            reached.add(position)
            if position == self._end:
                continue
            if stop_at_write_of not in self._certain[position]:
                pending += self._successors(position)
        return reached


def _with_guards_followed(steps: Sequence[Step]) -> tuple[list[Step], list[frozenset[Hashable]]]:
    """The steps, and for each the registers that are certain to have been written once it is passed.

    Guards with one predicate are not independent. After `@p mov.b32 d, 1;` a second instruction under `@p` does not
    read the initial `d`, and after a further `@!p mov.b32 d, 2;` it is certain that `d` was written.
    """
    followed, certain = [], []
    written_under: dict[tuple[Hashable, bool], frozenset[Hashable]] = {}
    for step in steps:
        if step.label:  # other paths lead here
            written_under = {}
        if step.predicate is None:
            followed.append(step)
            certain.append(frozenset() if step.guarded else step.writes)
        else:
            earlier = written_under.get((step.predicate, step.negated), frozenset())
            followed.append(step._replace(reads=step.reads - earlier))
            certain.append(step.writes & written_under.get((step.predicate, not step.negated), frozenset()))
            written_under[step.predicate, step.negated] = earlier | step.writes
        written_under = {guard: own for guard, own in written_under.items() if guard[0] not in step.writes}
    return followed, certain
