"""Joins the parts into an output folder or a single header, and brings that up to date."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path, PurePosixPath

from ptxgen.cxx.lowering import refuse_rival_claims
from ptxgen.emit import guarded, portable, single, tree
from ptxgen.emit.entries import Entry
from ptxgen.emit.tree import File
from ptxgen.errors import InputError, Problem
from ptxgen.render.parts import ListSpec, RenderSpec, RenderSupport, Workshop
from ptxgen.render.runner import Progress, Runner
from ptxgen.settings import Settings


class Output:
    def __init__(
        self, workshop: Workshop, runner: Runner, settings: Settings, stems: Sequence[str], targets: Sequence[str]
    ) -> None:
        self._workshop, self._runner, self._settings = workshop, runner, settings
        self._stems, self._targets = stems, tuple(targets)
        self._entries: list[Entry] = []  # of the instructions that the output holds, once they are rendered
        self.warnings: list[Problem] = []

    def _rendered(self, headers_only: bool, progress: Progress) -> tuple[list[File], list[File]]:
        """The files that belong to no single instruction, and the others."""
        progress("reading the specs")
        jobs = [RenderSpec(stem, self._targets, headers_only) for stem in self._stems]
        parts = self._runner.run(jobs, "rendering", progress)
        self.warnings = [warning for part in parts for warning in part.warnings]
        self._entries = [part.entry for part in parts if part.entry]
        if not self._entries:
            raise InputError.of(f"none of the instructions has a form on {' or '.join(self._targets)}")
        refuse_rival_claims(claim for part in parts for claim in part.claims)
        meanings = tuple(sorted({name for entry in self._entries for name in entry.meanings}))
        with_portable = portable.INSTRUCTIONS.issubset(entry.stem for entry in self._entries)
        (support,) = self._runner.run([RenderSupport(meanings, with_portable, headers_only)], "finishing", progress)
        return support, [file for part in parts for file in part.files]

    def files(self, progress: Progress) -> list[File]:
        """The headers, Python packages, docs and schemas, without those that list all instructions."""
        support, own = self._rendered(False, progress)
        return list({file.path: file for file in (*support, *own)}.values())

    def single_header(self, progress: Progress) -> str:
        support, own = self._rendered(True, progress)
        roots = [file.path for file in support]
        roots += [f"include/{self._workshop.style.prefix}/{entry.stem}.cuh" for entry in self._entries]
        return single.joined([*support, *own], roots)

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
        if listed:
            files = [*files, *workshop.renderer.listings(listed), *guarded.umbrellas(listed, workshop.renderer)]
            files += workshop.packages.listings(listed)
        return tree.synchronise(out, files, present, check)
