"""Runs jobs: not at all where the cache has the result, and in several processes where there are many."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ptxgen import processes
from ptxgen.cache.results import Cache
from ptxgen.cache.snapshot import digest
from ptxgen.errors import InputError, Problem
from ptxgen.outputs.holdings import Holdings, Workshop
from ptxgen.outputs.jobs import Job

Progress = Callable[[str], None]
_Result = TypeVar("_Result")

JOBS_WORTH_A_PROCESS = 8
_OUTCOMES_KEPT_AT_ONCE = 32  # the cache is written while the workers go on


@dataclass(frozen=True)
class _Outcome:
    result: Any = None
    specs: Sequence[str] = ()  # the files that the result was made from
    is_listing: bool = False  # the result also depends on which instructions there are
    problems: tuple[Problem, ...] = ()


class Runner:
    def __init__(self, workshop: Workshop, cache: Cache | None = None, processes: int = 1) -> None:
        self._workshop, self._cache, self._processes = workshop, cache, processes

    def run(self, jobs: Sequence[Job[_Result]], holdings: Holdings, doing: str, progress: Progress) -> list[_Result]:
        """The results in order. The mistakes of all jobs are raised together."""
        cache, held = self._cache, digest(holdings.description)
        results = {job: found for job in jobs if (found := self._cached(job) or self._cached(job, held))}
        pending = [job for job in jobs if job not in results]
        problems: dict[Job[_Result], tuple[Problem, ...]] = {}
        unkept: list[tuple[object, Sequence[str], object]] = []
        for job, outcome in self._outcomes(pending, holdings):
            results[job], problems[job] = outcome.result, outcome.problems
            progress(f"{doing} {len(results)}/{len(jobs)}")
            if cache and not outcome.problems:
                unkept.append((self._question(job, held if outcome.is_listing else ""), outcome.specs, outcome.result))
            if cache and (len(unkept) == _OUTCOMES_KEPT_AT_ONCE or len(problems) == len(pending)):
                cache.put(unkept)
                unkept.clear()
        if found_problems := [problem for job in pending for problem in problems[job]]:
            raise InputError(*found_problems)
        return [results[job] for job in jobs]

    def _cached(self, job: Job[object], held: str = "") -> Any:
        return self._cache.get(self._question(job, held)) if self._cache else None

    def _question(self, job: Job[object], held: str) -> object:
        """With the spec's content, so that a return to another branch finds that branch's results."""
        assert self._cache
        own = [str(self._workshop.catalog.path(job.stem))] if job.stem else []
        return repr(job), self._cache.snapshot.of(own), held

    def _outcomes(self, jobs: list[Job[_Result]], holdings: Holdings) -> Iterator[tuple[Job[_Result], _Outcome]]:
        catalog = self._workshop.catalog
        if jobs:
            catalog.tables  # noqa: B018 - read once, and a broken table is reported once
        count = min(self._processes, sum(bool(job.stem) for job in jobs) // JOBS_WORTH_A_PROCESS)
        if count > 1:  # a long job that started last would leave the other processes idle
            jobs = sorted(jobs, key=lambda job: -catalog.path(job.stem).lstat().st_size)
        return processes.each(lambda job: self._outcome(job, holdings), jobs, count)

    def _outcome(self, job: Job[Any], holdings: Holdings) -> _Outcome:
        holdings.was_listed = holdings.read_specs = False
        try:
            result = job.run(self._workshop, holdings)
        except InputError as error:
            return _Outcome(problems=error.problems)
        specs = [str(path) for path in self._workshop.catalog.made_from(job.stem)] if job.stem else []
        if self._cache and holdings.read_specs:
            specs = self._cache.snapshot.specs
        return _Outcome(result, specs, holdings.was_listed)
