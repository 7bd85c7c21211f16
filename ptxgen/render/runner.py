"""Runs jobs: not at all where the cache has the result, and in several processes where there are many."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ptxgen.cache.results import Cache, Remembered
from ptxgen.errors import InputError, Problem
from ptxgen.render.parts import Job, RenderSpec, Workshop

Progress = Callable[[str], None]
_Result = TypeVar("_Result")

JOBS_WORTH_A_PROCESS = 8
_OUTCOMES_KEPT_AT_ONCE = 32  # the cache is written while the workers go on


@dataclass(frozen=True)
class _Outcome:
    result: Any = None
    specs: Sequence[str] = ()  # the files that the result was made from
    problems: tuple[Problem, ...] = ()
    answers: Mapping[object, Remembered] = field(default_factory=dict)  # for the cache alone


_Work = Callable[[Job[Any]], _Outcome]


class Runner:
    def __init__(self, workshop: Workshop, cache: Cache | None, processes: int) -> None:
        self._workshop, self._cache, self._processes = workshop, cache, processes
        self._ran_ahead: dict[object, _Outcome] = {}

    def run(self, jobs: Sequence[Job[_Result]], doing: str, progress: Progress) -> list[_Result]:
        """The results in order. The mistakes of all jobs are raised together."""
        cache = self._cache
        results = {job: found for job in jobs if cache and (found := cache.get(self._question(job))) is not None}
        pending = [job for job in jobs if job not in results]
        outcomes: dict[Job[_Result], _Outcome] = {}
        unkept: list[tuple[Job[object], _Outcome]] = []
        for job, outcome in self._outcomes(pending):
            outcomes[job], results[job] = outcome, outcome.result
            progress(f"{doing} {len(results)}/{len(jobs)}")
            unkept.append((job, outcome))
            if cache and (len(unkept) == _OUTCOMES_KEPT_AT_ONCE or len(outcomes) == len(pending)):
                cache.put([entry for finished in unkept for entry in self._cache_entries(*finished)])
                unkept.clear()
        if problems := [problem for job in pending for problem in outcomes[job].problems]:
            raise InputError(*problems)
        return [results[job] for job in jobs]

    def _cache_entries(self, job: Job[object], outcome: _Outcome) -> Iterator[tuple[object, Sequence[str], object]]:
        if not outcome.problems:
            yield self._question(job), outcome.specs, outcome.result
        # A new file in a specs folder can make a query fail.
        specs = [*map(str, self._workshop.catalog.folders), *outcome.specs]
        yield from ((question, specs, answer) for question, answer in outcome.answers.items())

    def _question(self, job: Job[object]) -> object:
        """With the spec's content, so that a return to another branch finds that branch's results."""
        assert self._cache
        snapshot = self._cache.snapshot
        own = [str(self._workshop.catalog.path(job.stem))] if job.stem else []
        return repr(job), snapshot.of(own)

    def _outcomes(self, jobs: list[Job[_Result]]) -> Iterator[tuple[Job[_Result], _Outcome]]:
        if jobs:
            self._workshop.catalog.tables  # noqa: B018 - read once, and a broken table is reported once
        if (processes := min(self._processes, len(jobs) // JOBS_WORTH_A_PROCESS)) < 2:
            return ((job, self._ran_ahead.get(job) or self._outcome(job)) for job in jobs)
        # A long job that started last would leave the other processes idle.
        jobs = sorted(jobs, key=lambda job: -self._workshop.catalog.path(job.stem).lstat().st_size)
        return _in_processes(jobs, self._outcome, processes, meanwhile=lambda: self._run_ahead(jobs[0]))

    def _run_ahead(self, job: Job[object]) -> None:
        """Runs the job that would otherwise run alone, after all others. A wrong guess still compiles its templates."""
        if isinstance(job, RenderSpec):
            support = job.likely_support(self._workshop)
            if not self._cache or self._cache.get(self._question(support)) is None:
                self._ran_ahead[support] = self._outcome(support)

    def _outcome(self, job: Job[Any]) -> _Outcome:
        workshop = self._workshop
        try:
            result = job.run(workshop)
        except InputError as error:
            return _Outcome(problems=error.problems)
        specs = [str(path) for path in workshop.catalog.made_from(job.stem)] if job.stem else ()
        answers = job.answers(workshop, result) if self._cache and isinstance(job, RenderSpec) else {}
        return _Outcome(result, specs, answers=answers)


def _in_processes(
    jobs: list[Job[_Result]], work: _Work, processes: int, meanwhile: Callable[[], None]
) -> Iterator[tuple[Job[_Result], _Outcome]]:
    # Imported here, since a render after one edit has no use for them.
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    # A forked worker starts with the modules and the tables, which a new one would take half a second to load.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        started = {pool.submit(_work, job): job for job in jobs}
        meanwhile()
        yield from ((started[future], future.result()) for future in as_completed(started))
    except BrokenExecutor:
        raise InputError.of("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


_work_of_worker: _Work


def _start_worker(work: _Work) -> None:
    import multiprocessing

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    global _work_of_worker
    _work_of_worker = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends the pool
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(job: Job[object]) -> _Outcome:
    return _work_of_worker(job)
