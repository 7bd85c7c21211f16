"""Finds the conversions to put back, in few builds.

A conversion is a number here, and a job is anything that can be built with some of the conversions kept. A build that
goes wrong gives faults. Each fault has suspects, which one more build confirms: without them, the fault must be gone.
The suspects are then added again, half at a time. Faults that share no suspect are followed in the same builds.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, TypeVar

Job = TypeVar("Job", bound=Hashable)
Kept = frozenset[int]
PutBack = dict[int, str]  # with the reason for each

_MAX_WIDTH = 7  # of builds side by side for one job; more would hardly save a round


@dataclass(frozen=True)
class Fault:
    subject: Hashable  # tells it from the other faults of a job, such as the name of the kernel that got worse
    reason: str
    suspects: Kept  # a guess, which may be wrong or empty


# Yields the sets of its suspects that it wants built, and is sent the reason why each failed, or None.
_Inquiry = Generator[list[Kept], list[str | None], Kept]


class Search(Generic[Job]):
    def __init__(
        self,
        jobs: Mapping[Job, Kept],
        build: Callable[[Job, Kept], list[Fault]],
        each: Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]],
        cores: int,
    ) -> None:
        """`jobs` has the conversions that can affect each job, the quickest job first. `each` maps side by side."""
        self._jobs, self._build, self._each, self._cores = jobs, build, each, cores
        self._built: dict[tuple[Job, Kept], list[Fault]] = {}

    def run(self) -> PutBack:
        """When it returns, every job has been built without fault with exactly the other conversions."""
        put_back: PutBack = {}
        while True:
            states = [(job, conversions.difference(put_back)) for job, conversions in self._jobs.items()]
            results = self._each(lambda state: self._faults(*state), states)
            failing = {job: faults for job, faults in zip(self._jobs, results, strict=True) if faults}
            if not failing:
                return put_back
            while chosen := self._unrelated(failing, put_back):
                width = max(min(self._cores // len(chosen), _MAX_WIDTH), 1)
                tasks = [(job, self._jobs[job].difference(put_back), width) for job in chosen]
                for found in self._each(lambda task: self._mend(*task), tasks):
                    put_back = found | put_back
                failing = {job: faults for job, faults in failing.items() if job not in chosen}

    def _unrelated(self, failing: Mapping[Job, list[Fault]], put_back: PutBack) -> list[Job]:
        """Jobs that share no suspect. One culprit often spoils many jobs, and is looked for in the quickest alone."""
        chosen: list[Job] = []
        taken: set[int] = set()
        for job, faults in failing.items():
            guesses = [fault.suspects or self._jobs[job].difference(put_back) for fault in faults]
            suspects = set[int]().union(*(guess for guess in guesses if guess.isdisjoint(put_back)))
            if suspects and taken.isdisjoint(suspects):
                chosen.append(job)
                taken |= suspects
        return chosen

    def _faults(self, job: Job, kept: Kept) -> list[Fault]:
        if kept and (job, kept) not in self._built:
            faults = self._build(job, kept)
            self._built[job, kept] = [Fault(each.subject, each.reason, each.suspects & kept) for each in faults]
        return self._built.get((job, kept), [])

    def _mend(self, job: Job, kept: Kept, width: int) -> PutBack:
        """What to put back so that this job passes."""
        put_back: PutBack = {}
        while faults := self._faults(job, kept):
            if not any(fault.suspects for fault in faults):
                faults = [Fault(faults[0].subject, faults[0].reason, kept)]
            others = kept.difference(*(fault.suspects for fault in faults))
            remaining = {fault.subject for fault in self._faults(job, others)}
            put_back |= self._mend(job, others, width)
            confirmed = [fault for fault in faults if fault.suspects and fault.subject not in remaining]
            put_back |= self._inquire(job, others.difference(put_back), _disjoint(confirmed), width)
            kept = kept.difference(put_back)
        return put_back

    def _inquire(self, job: Job, sound: Kept, faults: Sequence[Fault], width: int) -> PutBack:
        """The culprits among the suspects of these faults. The job passes with `sound`, which has none of them."""
        put_back: PutBack = {}
        inquiries = [_add(sorted(fault.suspects), fault.reason, width, put_back) for fault in faults]
        answers: dict[_Inquiry, Any] = dict.fromkeys(inquiries)
        while answers:
            wishes = {}
            for inquiry, answer in answers.items():
                try:
                    wishes[inquiry] = inquiry.send(answer)
                except StopIteration as finished:
                    sound |= finished.value
            rounds = range(max(map(len, wishes.values()), default=0))
            parts = {inquiry: [sets[min(n, len(sets) - 1)] for n in rounds] for inquiry, sets in wishes.items()}
            trials = [sound.union(*(sets[n] for sets in parts.values())) for n in rounds]
            results = self._each(lambda trial: self._faults(job, trial), trials)
            answers = {
                inquiry: [_reason(results[n], part, trials[n] - sound) for n, part in enumerate(sets)]
                for inquiry, sets in wishes.items()
            }
        return put_back


def _disjoint(faults: Iterable[Fault]) -> list[Fault]:
    """Faults that share no suspect, those with the fewest first. The others may be gone once these are."""
    chosen: list[Fault] = []
    taken: set[int] = set()
    for fault in sorted(faults, key=lambda fault: len(fault.suspects)):
        if taken.isdisjoint(fault.suspects):
            chosen.append(fault)
            taken |= fault.suspects
    return chosen


def _reason(faults: Sequence[Fault], part: Kept, on_trial: Kept) -> str | None:
    """Why this part of a trial failed. A fault that points at no part counts against all."""
    own = (fault for fault in faults if fault.suspects & part or not fault.suspects & on_trial)
    return next((fault.reason for fault in own), None)


def _add(suspects: Sequence[int], reason: str | None, width: int, put_back: PutBack) -> _Inquiry:
    """Gives the harmless suspects, and adds the others to `put_back`. With all of them, a build fails for `reason`."""
    good = Kept()
    while reason is not None:
        start, end = 0, len(suspects)  # it passes with the first `start` suspects, and fails with the first `end`
        while end - start > 1:
            pieces = min(width + 1, end - start)
            cuts = [start + (end - start) * n // pieces for n in range(pieces + 1)]
            reasons = [*(yield [good.union(suspects[:cut]) for cut in cuts[1:-1]]), reason]
            (start, end), reason = next((span, why) for span, why in zip(pairwise(cuts), reasons, strict=True) if why)
        put_back[suspects[start]] = reason
        good, suspects = good.union(suspects[:start]), suspects[end:]
        if not suspects:
            break
        (reason,) = yield [good.union(suspects)]
    return good.union(suspects)
