"""One render: runs the jobs, joins their files into an output folder or a single header, and brings that up to date."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ptxgen import ownership
from ptxgen.cxx.lowering import refuse_rival_claims
from ptxgen.errors import InputError, Problem, listing
from ptxgen.outputs import context, python, tree
from ptxgen.outputs.cuda import portable, single, support
from ptxgen.outputs.entries import Entry
from ptxgen.outputs.holdings import Holdings, Needs, Selection, Workshop
from ptxgen.outputs.jobs import ListSpec, NameFunctions, Part, ProjectFiles, RenderInstruction, RenderProject, Request
from ptxgen.outputs.runner import Progress, Runner
from ptxgen.outputs.tree import File
from ptxgen.ownership import Record
from ptxgen.settings import Settings

if TYPE_CHECKING:
    from ptxgen.outputs.cuda.usage import Usage


def headers(workshop: Workshop, stems: Sequence[str], every_kind: bool) -> list[File]:
    """The `cuda` output of these instructions, with all their forms. Without `every_kind`, only the plain wrappers."""
    render = Render(workshop, Runner(workshop), Settings(), stems, ())
    return render.files(lambda step: None, Request(("cuda",), wrappers_only=not every_kind))


class Render:
    def __init__(
        self, workshop: Workshop, runner: Runner, settings: Settings, stems: Sequence[str], targets: Sequence[str]
    ) -> None:
        self._workshop, self._runner, self._settings = workshop, runner, settings
        self._stems, self._targets = stems, tuple(targets)
        self._request = Request(tuple(dict.fromkeys(settings.emit)))
        self.warnings: list[Problem] = []

    @cached_property
    def _usage(self) -> Usage | None:
        if not self._settings.used_by:
            return None
        from ptxgen.outputs.cuda.usage import Usage
        from ptxgen.source import mentions

        return Usage(mentions.read(self._settings.used_by), self._workshop.style)

    def _selections(self, stems: Sequence[str], progress: Progress) -> list[Selection]:
        if not (usage := self._usage):
            return [Selection(stem, self._targets) for stem in stems]
        jobs = [NameFunctions(stem) for stem in stems]
        offers = self._runner.run(jobs, Holdings(self._workshop, ()), "reading the specs", progress)
        return [
            Selection(stem, self._targets, functions, usage.lengths(stem, offer))
            for stem, offer in zip(stems, offers, strict=True)
            if (functions := usage.functions(stem, offer))
        ]

    def _parts(self, request: Request, progress: Progress, others: Iterable[str] = ()) -> dict[Selection, Part]:
        """Of the instructions that have a form left. The `others` are in the folder too, and stay as they are."""
        progress("reading the specs")
        for output in request.outputs:
            self._workshop.manifest(output)
        chosen = self._selections(self._stems, progress)
        held = sorted([*chosen, *(Selection(stem, self._targets) for stem in others)], key=lambda one: one.stem)
        jobs = [RenderInstruction(selection, request) for selection in chosen]
        parts = self._runner.run(jobs, Holdings(self._workshop, held), "rendering", progress)
        self.warnings = [warning for part in parts for warning in part.warnings]
        if not parts:
            sources = listing(map(str, self._settings.used_by))
            self.warnings.append(Problem(None, f"no function is called in {sources}", "warning"))
        elif not any(part.entry for part in parts):
            raise InputError.of(f"none of the instructions has a form on {' or '.join(self._targets)}")
        refuse_rival_claims(claim for part in parts for claim in part.claims)
        return {selection: part for selection, part in zip(chosen, parts, strict=True) if part.entry}

    def _of_project(
        self, request: Request, parts: dict[Selection, Part], progress: Progress, others: Sequence[Entry] = ()
    ) -> list[ProjectFiles]:
        workshop, catalog = self._workshop, self._workshop.catalog
        entries = sorted([*(part.entry for part in parts.values() if part.entry), *others], key=lambda one: one.stem)
        meanings = {name for entry in entries for name in entry.meanings}
        meanings.update(self._usage.operand_types(catalog.tables.meanings) if self._usage else ())
        functions = (claim.function for part in parts.values() for claim in part.claims)
        needs = Needs(
            tuple(sorted(meanings)),
            portable.INSTRUCTIONS.issubset(selection.stem for selection in parts),
            support.ceded_names(catalog, functions),
        )
        jobs = [
            RenderProject(output, number, request, needs)
            for output in request.outputs
            for number, rule in enumerate(workshop.manifest(output).rules)
            if rule.scope == "project"
        ]
        selections = [*parts, *(Selection(entry.stem, self._targets) for entry in others)]
        return self._runner.run(jobs, Holdings(workshop, selections, entries), "finishing", progress)

    def _joined(self, parts: dict[Selection, Part], of_project: Sequence[ProjectFiles]) -> list[File]:
        own = (file for part in parts.values() for file in part.files)
        files = tree.distinct([*(file for found in of_project for file in found.files), *own])
        return self._usage.completed(files, _support(of_project)) if self._usage else files

    def files(self, progress: Progress, request: Request | None = None) -> list[File]:
        parts = self._parts(request or self._request, progress)
        return self._joined(parts, self._of_project(request or self._request, parts, progress))

    def context(self, stem: str) -> dict[str, object]:
        selection = next(iter(self._selections([stem], lambda step: None)), None)
        if not selection or not (lowered := selection.lowered(self._workshop)):
            raise InputError.of(f"the settings `targets` and `used-by` leave no form of {stem}")
        return context.as_data(self._workshop, lowered)

    def single_header(self, progress: Progress) -> str:
        if "cuda" not in self._request.outputs:
            raise InputError.of("the single header is made of the output `cuda`, which `emit` leaves out")
        usage, folder = self._usage, f"include/{self._workshop.style.prefix}"
        namespaces = usage.namespaces() if usage else []
        request = Request(("cuda",), wrappers_only=not namespaces, banners=False)
        parts = self._parts(request, progress)
        common = [file for file in _support(self._of_project(request, parts, progress)) if single.takes(file, folder)]
        files = {file.path: file for file in (*common, *(file for part in parts.values() for file in part.files))}
        folders = [folder, *(f"{folder}/{name}" for name in namespaces)]
        roots = [path for at in folders for one in parts if (path := f"{at}/{one.stem}.cuh") in files]
        needed = single.reached(files, [*usage.support_headers(common), *roots]) if usage else files
        return single.joined(files.values(), [*(file.path for file in common if file.path in needed), *roots])

    def update(self, check: bool, progress: Progress) -> tree.Changes:
        if path := self._settings.single_header:
            variables = context.of_project(self._workshop, Holdings(self._workshop, ()))
            out, text = path.parent, self.single_header(progress)
            file = single.named(path.name, text, self._workshop.templates, variables)
        else:
            out = self._settings.out
            recorded = Record.read(out).instructions if self._settings.only else frozenset()
            others = recorded.intersection(self._workshop.catalog.stems).difference(self._stems)
            parts = self._parts(self._request, progress, others)
            of_project = self._of_project(self._request, parts, progress) if not others else []
            self._joined(parts, of_project)  # a mistake is found before the folder is made
        progress(f"waiting for {out}")
        with nullcontext() if check else tree.locked(out):
            progress(f"{'checking' if check else 'writing'} {out}")
            if path:
                return tree.synchronise(out, [file], (), check)
            changes = self._update_folder(out, parts, of_project, check, progress)
        self.warnings += changes.warnings
        return changes

    def _update_folder(
        self, out: Path, parts: dict[Selection, Part], of_project: list[ProjectFiles], check: bool, progress: Progress
    ) -> tree.Changes:
        style = self._workshop.style
        # The files of the default outputs have marks, and are found by those. All others are in the record.
        searched = [f"include/{style.prefix}", "docs", "schema", *python.folders(style)]
        files, chosen = self._joined(parts, of_project), {selection.stem for selection in parts}
        # A file that is about to be written is never pruned, so its mark matters only for what `only` finds there.
        present = ownership.owned(out, searched, but=() if self._settings.only else {file.path for file in files})
        kept = Record({}, frozenset())
        if self._settings.only:
            record = Record.read(out)
            stems = {path: PurePosixPath(source).stem.replace(".", "_") for path, source in present.items()}
            there = record.instructions.union(stems.values()).intersection(self._workshop.catalog.stems)
            if others := there - chosen:
                present = {path: source for path, source in present.items() if stems[path] in chosen}
                kept = Record({path: it for path, it in record.files.items() if path not in present}, others)
                if chosen <= there and not record.files:  # the default outputs list little of each, so this is skipped
                    of_project = [found for found in of_project if not found.is_listing]
                else:
                    jobs = [ListSpec(stem) for stem in sorted(others)]
                    entries = self._runner.run(jobs, Holdings(self._workshop, ()), "listing", progress)
                    of_project = self._of_project(self._request, parts, progress, entries)
            elif not of_project:
                of_project = self._of_project(self._request, parts, progress)
            files = self._joined(parts, of_project)
        record = replace(kept, files={**kept.files, **tree.recorded(files, searched)})
        return tree.synchronise(out, files, present, check, replace(record, instructions=kept.instructions | chosen))


def _support(of_project: Iterable[ProjectFiles]) -> list[File]:
    """The files that neither belong to an instruction nor list them all."""
    return [file for found in of_project if not found.is_listing for file in found.files]
