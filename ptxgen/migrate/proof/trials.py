"""Builds each pass that reads a changed file before and after, and compares its kernels."""

from __future__ import annotations

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ptxgen.build.builder import Builder
from ptxgen.build.database import Command, Skipped
from ptxgen.build.diagnostics import Error, Failure
from ptxgen.build.machine_code import MachineCode
from ptxgen.build.passes import Pass
from ptxgen.errors import Problem
from ptxgen.migrate.evidence import Comparison, Proof
from ptxgen.migrate.model import Conversion, shown
from ptxgen.migrate.proof import copies, names
from ptxgen.migrate.proof.blame import Blame
from ptxgen.migrate.proof.search import Fault, Kept, Search
from ptxgen.source.model import Edit, Source

EditsFor = Callable[[Collection[Conversion]], dict[Source, list[Edit]]]


@dataclass(eq=False)
class _Job:
    """A pass that reads a changed file."""

    compilation: Pass
    sources: dict[Path, Source]  # the changed files that it reads, by real path
    groups: Kept  # those that change one of them
    before: dict[str, MachineCode] = field(default_factory=dict)
    reach: dict[str, frozenset[int]] = field(default_factory=dict)  # the conversions in each kernel, by their index
    untraced: str = ""  # why that is not known
    seconds: float = 0
    is_skipped: bool = False


@dataclass
class Verdicts:
    put_back: dict[Conversion, str] = field(default_factory=dict)  # with the reason
    kernels: dict[Conversion, list[Comparison]] = field(default_factory=dict)  # those that hold the statement
    warnings: list[Problem] = field(default_factory=list)


class Trials:
    def __init__(
        self,
        conversions: Sequence[Conversion],
        edits_for: EditsFor,
        scratch: Path,
        include_folders: Sequence[Path],
        progress: Callable[[str], None],
        added: Mapping[Path, bytes],
    ) -> None:
        """`added` has the files that the calls include by a relative path, by their real paths."""
        self._added = added
        self._conversions, self._edits_for, self._progress = conversions, edits_for, progress
        self._builder = Builder(scratch, include_folders)
        numbers: dict[tuple[Source, int], int] = {}
        self._group_of = [numbers.setdefault(conversion.group, len(numbers)) for conversion in conversions]
        self._groups: list[list[Conversion]] = [[] for _ in numbers]
        for conversion, number in zip(conversions, self._group_of, strict=True):
            self._groups[number].append(conversion)
        self._blame = Blame(self._groups, include_folders)
        self._after = cache(self._build_after)
        self._started: list[str] = []  # one for each build
        self._planned = 0  # the builds that are needed if nothing is put back
        self._skipped: list[Skipped] = []

    def run(self, commands: Sequence[Command], proof: Proof) -> Verdicts:
        """Fills in the `proof`."""
        jobs = self._jobs(commands)
        steps: list[Callable[[_Job], object]] = [self._measure, self._trace, lambda job: self._after(job, job.groups)]
        processes = self._builder.processes
        self._planned = 2 * len(jobs) + sum(job.compilation.has_kernels for job in jobs)
        processes.each(lambda task: task[1].is_skipped or task[0](task[1]), itertools.product(steps, jobs))
        jobs = [job for job in jobs if not job.is_skipped]
        quickest_first = {job: job.groups for job in sorted(jobs, key=lambda job: job.seconds)}
        put_back = Search(quickest_first, self._faults, processes.each, processes.cores).run()
        reasons = {conversion: reason for number, reason in put_back.items() for conversion in self._groups[number]}
        verdicts = Verdicts(reasons, defaultdict(list))
        for job in jobs:
            if job.untraced:
                message = f"cannot tell which statements {job.compilation} reaches: {job.untraced}"
                verdicts.warnings.append(Problem(None, message, "warning"))
            after = self._after(job, kept) if (kept := job.groups.difference(put_back)) else job.before
            assert not isinstance(after, Failure)
            for comparison in _comparisons(job, after):
                proof.kernels.append(comparison)
                for index in job.reach.get(comparison.name, ()):
                    verdicts.kernels[self._conversions[index]].append(comparison)
        proof.commands, proof.builds = len({job.compilation.command for job in jobs}), len(self._started)
        proof.skipped = sorted({*proof.skipped, *self._skipped})
        return verdicts

    def _jobs(self, commands: Sequence[Command]) -> list[_Job]:
        by_source: dict[Source, set[int]] = defaultdict(set)
        for conversion, number in zip(self._conversions, self._group_of, strict=True):
            if not conversion.source.is_python:
                by_source[conversion.source].add(number)
        # By device and inode, so that a file is known under each of its names.
        changed: dict[tuple[int, int], Source] = {}
        changed_by: dict[tuple[int, int], set[int]] = defaultdict(set)
        identity = cache(lambda path: ((status := path.stat()).st_dev, status.st_ino))
        for numbers in by_source.values():
            for source in self._edits_for(self._members(numbers)):  # an #include may go into another file
                changed.setdefault(identity(source.path), source)
                changed_by[identity(source.path)] |= numbers

        def jobs_of(numbered: tuple[int, Command]) -> list[_Job]:
            place, command = numbered
            self._progress(f"listing the headers of command {place}/{len(commands)}: {command.source.name}")
            jobs = []
            for each, reads in self._reads(command):
                if sources := {path: changed[identity(path)] for path in reads if identity(path) in changed}:
                    jobs.append(_Job(each, sources, Kept().union(*(changed_by[identity(path)] for path in sources))))
            return jobs

        found = self._builder.processes.each(jobs_of, enumerate(commands, 1)) if changed else []
        return list(itertools.chain.from_iterable(found))

    def _reads(self, command: Command) -> Iterator[tuple[Pass, set[Path]]]:
        try:
            passes = self._builder.passes(command)
        except Failure as failure:
            self._skipped.append(Skipped(command.source, _describe(failure)))
            return
        for each in passes:
            try:
                yield each, self._builder.reads(each)
            except Failure as failure:
                self._skipped.append(Skipped(command.source, _describe(failure), each.target))

    def _members(self, numbers: Iterable[int]) -> list[Conversion]:
        return [conversion for number in sorted(numbers) for conversion in self._groups[number]]

    def _announce(self, job: _Job, what: str) -> None:
        self._started.append(what)
        count = len(self._started)
        of = f"/{self._planned}" if count <= self._planned else ""
        self._progress(f"build {count}{of}: {job.compilation}, {what}")

    def _measure(self, job: _Job) -> None:
        self._announce(job, "as it is")
        started = time.monotonic()
        try:
            job.before = self._builder.build(job.compilation, _contents(job, lambda source: source.text))
        except Failure as failure:
            job.is_skipped = True
            self._skipped.append(Skipped(job.compilation.command.source, _describe(failure), job.compilation.target))
        job.seconds = time.monotonic() - started

    def _trace(self, job: _Job) -> None:
        """Finds out which statements each kernel holds. If that fails, none counts as reached."""
        if not job.compilation.has_kernels:
            return
        self._announce(job, "to see which statements reach a kernel")
        indices: dict[Source, dict[int, int]] = defaultdict(dict)
        for index, conversion in enumerate(self._conversions):
            indices[conversion.source][conversion.start] = index
        contents = _contents(job, lambda source: copies.with_markers(source.text, indices[source]))
        try:
            job.reach = copies.markers_by_function(self._builder.ptx(job.compilation, contents))
        except Failure as failure:
            job.untraced = _describe(failure)

    def _build_after(self, job: _Job, kept: Kept, only_includes: bool = False) -> dict[str, MachineCode] | Failure:
        conversions = self._members(kept)
        edits = self._edits_for(conversions)
        if only_includes:
            for source, own in itertools.groupby(conversions, key=lambda conversion: conversion.source):
                calls = {edit for conversion in own for edit in conversion.replacement.edits}
                edits[source] = [edit for edit in edits[source] if edit not in calls]
            self._announce(job, "with only the new includes")
        else:
            self._announce(job, f"with {len(conversions):,} of {len(self._members(job.groups)):,} statements converted")
        contents = _contents(job, lambda source: copies.with_old_line_numbers(source.text, edits.get(source, ())))
        try:
            return self._builder.build(job.compilation, {**contents, **self._added})
        except Failure as failure:
            return failure.with_traceback(None)

    def _faults(self, job: _Job, kept: Kept) -> list[Fault]:
        after = self._after(job, kept)
        if isinstance(after, Failure):
            return self._broken_includes(job, kept, after) or list(self._broken_calls(job, kept, after))
        harm = {each.name: ", ".join(each.differences(only_harm=True)) for each in _comparisons(job, after)}
        harm |= dict.fromkeys(job.before.keys() - after.keys(), "it is no longer compiled")
        harm |= dict.fromkeys(after.keys() - job.before.keys(), "it was not compiled on its own before")
        harmed = sorted(name for name in harm if harm[name])
        return [
            Fault(
                name,
                f"{readable} in {job.compilation}: {harm[name]}",
                Kept(self._group_of[index] for index in job.reach.get(name, ())),
            )
            for name, readable in zip(harmed, names.readable(harmed), strict=True)
        ]

    def _broken_includes(self, job: _Job, kept: Kept, failure: Failure) -> list[Fault]:
        """A fault for each group that needs a header which this pass cannot include at all, as with -std=c++14.

        Other errors wait until these are gone, since a broken header spoils what follows it.
        """
        blame, errors = self._blame, failure.errors
        doubtful = [
            (error, users)
            for error in errors
            if not blame.at_its_lines(error, kept) and (users := blame.including_its_header(error, kept))
        ]
        if not doubtful or not isinstance(bare := self._after(job, kept, True), Failure):
            return []
        # Many files hide their includes from the host, so there only the file that the compiler names is at fault.
        seen = kept if job.compilation.has_kernels else blame.in_including_files(errors) or kept
        first: dict[int, Error] = {}
        for error, users in doubtful:
            if error in bare.errors:
                first = dict.fromkeys(users & seen, error) | first
        return [_fault(job, error, Kept([number])) for number, error in first.items()]

    def _broken_calls(self, job: _Job, kept: Kept, failure: Failure) -> Iterator[Fault]:
        guesses = self._blame.at_its_lines, self._blame.including_its_header, self._blame.in_its_files
        for error in failure.errors:
            yield _fault(job, error, next(filter(None, (guess(error, kept) for guess in guesses)), Kept()))


def _fault(job: _Job, error: Error, suspects: Kept) -> Fault:
    subject = error.message, *error.lines[:1], *error.included_from
    return Fault(subject, f"it breaks the build of {job.compilation}: {error.message}", suspects)


def _contents(job: _Job, text_of: Callable[[Source], str]) -> dict[Path, bytes]:
    return {path: source.encoded(text_of(source)) for path, source in job.sources.items()}


def _comparisons(job: _Job, after: dict[str, MachineCode]) -> Iterator[Comparison]:
    source, target = shown(job.compilation.command.source), job.compilation.target
    for name in sorted(job.before.keys() & after.keys()):
        yield Comparison(source, target, name, job.before[name], after[name])


def _describe(failure: Failure) -> str:
    error = failure.errors[0]
    return "".join(f"{shown(path)}:{line}: " for path, line in error.lines[:1]) + error.message
