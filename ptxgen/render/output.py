"""Joins the parts into an output folder or a single header, and brings that up to date."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ptxgen.cxx.lowering import refuse_rival_claims
from ptxgen.emit import guarded, portable, single, tree
from ptxgen.emit.entries import Entry
from ptxgen.emit.tree import File
from ptxgen.errors import InputError, Problem, listing
from ptxgen.render.parts import Contents, ListSpec, NameFunctions, RenderSpec, RenderSupport, Workshop
from ptxgen.render.runner import Progress, Runner
from ptxgen.settings import Settings

if TYPE_CHECKING:
    from ptxgen.render.usage import Usage


class Output:
    def __init__(
        self, workshop: Workshop, runner: Runner, settings: Settings, stems: Sequence[str], targets: Sequence[str]
    ) -> None:
        self._workshop, self._runner, self._settings = workshop, runner, settings
        self._stems, self._targets = stems, tuple(targets)
        self._entries: list[Entry] = []  # of the instructions that the output holds, once they are rendered
        self._support: list[File] = []
        self._ceded: tuple[str, ...] = ()
        self.warnings: list[Problem] = []

    @cached_property
    def _usage(self) -> Usage | None:
        if not self._settings.used_by:
            return None
        from ptxgen.render.usage import Usage
        from ptxgen.source import mentions

        return Usage(mentions.read(self._settings.used_by), self._workshop.style)

    def _jobs(self, contents: Contents, progress: Progress) -> list[RenderSpec]:
        if not (usage := self._usage):
            return [RenderSpec(stem, self._targets, (), contents) for stem in self._stems]
        offers = self._runner.run([NameFunctions(stem) for stem in self._stems], "reading the specs", progress)
        return [
            RenderSpec(stem, self._targets, functions, contents, usage.lengths(stem, offer))
            for stem, offer in zip(self._stems, offers, strict=True)
            if (functions := usage.functions(stem, offer))
        ]

    def _rendered(self, contents: Contents, progress: Progress) -> tuple[list[File], list[File]]:
        """The files that belong to no single instruction, and the others."""
        progress("reading the specs")
        parts = self._runner.run(self._jobs(contents, progress), "rendering", progress)
        self.warnings = [warning for part in parts for warning in part.warnings]
        self._entries = [part.entry for part in parts if part.entry]
        if not parts:
            sources = listing(map(str, self._settings.used_by))
            self.warnings.append(Problem(None, f"no function is called in {sources}", "warning"))
        elif not self._entries:
            raise InputError.of(f"none of the instructions has a form on {' or '.join(self._targets)}")
        refuse_rival_claims(claim for part in parts for claim in part.claims)
        meanings = {name for entry in self._entries for name in entry.meanings}
        meanings.update(self._usage.operand_types(self._workshop.catalog.tables.meanings) if self._usage else ())
        with_portable = portable.INSTRUCTIONS.issubset(entry.stem for entry in self._entries)
        functions = (claim.function for part in parts for claim in part.claims)
        self._ceded = self._workshop.renderer.ceded_names(self._workshop.catalog.stems, functions)
        job = RenderSupport(tuple(sorted(meanings)), with_portable, contents, self._ceded)
        (support,) = self._runner.run([job], "finishing", progress)
        return support, [file for part in parts for file in part.files]

    def files(self, progress: Progress) -> list[File]:
        """The headers, Python packages, docs and schemas, without those that list all instructions."""
        self._support, own = self._rendered("everything", progress)
        return list({file.path: file for file in (*self._support, *own)}.values())

    def single_header(self, progress: Progress) -> str:
        usage, folder = self._usage, f"include/{self._workshop.style.prefix}"
        namespaces = usage.namespaces() if usage else []
        support, own = self._rendered("headers" if namespaces else "wrappers", progress)
        files = {file.path: file for file in (*support, *own)}
        folders = [folder, *(f"{folder}/{name}" for name in namespaces)]
        roots = [path for at in folders for entry in self._entries if (path := f"{at}/{entry.stem}.cuh") in files]
        needed = single.reached(files, [*usage.support_headers(support), *roots]) if usage else files
        return single.joined(files.values(), [*(file.path for file in support if file.path in needed), *roots])

    def update(self, check: bool, progress: Progress) -> tree.Changes:
        if path := self._settings.single_header:
            if path.name.split() != [path.name] or path.suffix in (".json", ".rst", ".inc"):
                raise InputError.of(f"give the single header a name such as ptx.cuh, without spaces, not {path.name!r}")
            out, files = path.parent, [File.marked(path.name, self.single_header(progress))]
        else:
            out, files = self._settings.out, self.files(progress)
        progress(f"waiting for {out}")
        with nullcontext() if check else tree.locked(out):
            progress(f"{'checking' if check else 'writing'} {out}")
            return tree.synchronise(out, files, (), check) if path else self._update_tree(out, files, check, progress)

    def _update_tree(self, out: Path, files: list[File], check: bool, progress: Progress) -> tree.Changes:
        """Adds the listings, which with the `only` setting depend on what the folder holds, and prunes."""
        workshop, listed = self._workshop, self._entries
        folders = [f"include/{workshop.style.prefix}", "docs", "schema", *workshop.packages.folders]
        # A file that is about to be written is never pruned, so its mark matters only for what `only` finds there.
        present = tree.owned(out, folders, but=() if self._settings.only else {file.path for file in files})
        if self._settings.only:
            stems = {path: PurePosixPath(source).stem.replace(".", "_") for path, source in present.items()}
            chosen, there = {entry.stem for entry in listed}, set(stems.values()) & set(workshop.catalog.stems)
            if there - chosen:
                present = {path: source for path, source in present.items() if stems[path] in chosen}
                jobs = [] if chosen <= there else [ListSpec(stem) for stem in sorted(there | chosen)]
                listed = self._runner.run(jobs, "listing", progress)
        if listed or not self._settings.only:
            files = [*files, *workshop.renderer.listings(listed, self._ceded)]
            files += [*guarded.umbrellas(listed, workshop.renderer), *workshop.packages.listings(listed)]
        if self._usage:
            files = self._usage.completed(files, self._support)
        return tree.synchronise(out, files, present, check)
