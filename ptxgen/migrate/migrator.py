"""Migrates files: plans every edit first, and then writes each file whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ptxgen.cxx.names import Style
from ptxgen.errors import InputError
from ptxgen.match.catalog import CheckedCatalog
from ptxgen.migrate import includes
from ptxgen.migrate.cxx import CxxFile
from ptxgen.migrate.model import Left, Migration, NewSpec, Outcome, Replacement, Rewrite
from ptxgen.migrate.python import PythonFile
from ptxgen.migrate.snippets import Snippets
from ptxgen.migrate.structure import Structure
from ptxgen.migrate.wrappers import Wrappers
from ptxgen.settings import Settings
from ptxgen.source import files, python
from ptxgen.source.model import Edit, Source

SPECS_SUBFOLDER = "migrated"


@dataclass
class _Plan:
    """For one file."""

    source: Source
    edits: list[Edit] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)
    uses: list[int] = field(default_factory=list)  # the places that need those headers

    def text(self) -> str:
        added = includes.edit(Structure(self.source), self.headers, self.uses) if self.headers else None
        return files.edited(self.source.text, [*filter(None, [added]), *self.edits])


class Migrator:
    def __init__(self, catalog: CheckedCatalog, settings: Settings, style: Style, new_specs: bool) -> None:
        if new_specs and not settings.specs:
            raise InputError.of("new specs need a folder; start a project with `ptxgen init`, or give --specs DIR")
        self._catalog, self._settings = catalog, settings
        self._wrappers = Wrappers(catalog, style)
        self._snippets = Snippets(catalog, self._wrappers) if new_specs else None
        self._migration = Migration()
        self._plans: dict[Path, _Plan] = {}
        self._specs: set[NewSpec] = set()

    def run(
        self, paths: Iterable[Path], exclude: tuple[str, ...], write: bool, progress: Callable[[str], None]
    ) -> Migration:
        includers = includes.Includers()

        def read(source: Source) -> None:
            progress(f"reading {source.path}")
            self._plan(source, includers)

        problems = files.handle_each(paths, exclude, read, self._settings.namespace)
        self._migration.problems += problems.found
        self._migration.warnings += problems.warnings
        for plan in list(self._plans.values()):
            for path, offset in includers.around(plan.source.path) if plan.headers else ():
                outer = self._plans.get(path) or self._plans.setdefault(path, _Plan(files.read(path)))
                outer.headers |= plan.headers
                outer.uses.append(offset)
        for spec in sorted(self._specs, key=lambda spec: spec.name):
            self._add_spec(spec, write)
        for plan in self._plans.values():
            self._carry_out(plan, write)
        self._migration.outcomes.sort()
        return self._migration

    def _results(self, source: Source, includers: includes.Includers) -> dict[int, Replacement | Left]:
        tools = self._catalog.matcher, self._wrappers, self._snippets
        if files.is_rendered(source):
            return {}
        if source.is_python:
            return PythonFile(source, *tools).results() if python.may_hold_asm(source) else {}
        includers.note(structure := Structure(source))
        return CxxFile(structure, *tools).results() if "asm" in source.text else {}

    def _plan(self, source: Source, includers: includes.Includers) -> None:
        plan = _Plan(source)
        for start, result in self._results(source, includers).items():
            where = source.location(start)
            place = where.path, where.line, where.column
            if isinstance(result, Left):
                self._migration.outcomes.append(Outcome(*place, migrated=False, reason=str(result)))
                continue
            self._migration.outcomes.append(Outcome(*place, migrated=True, notes=result.notes))
            plan.edits += result.edits
            plan.headers |= result.headers
            plan.uses.append(start)
            self._specs.update(filter(None, [result.spec]))
        if plan.edits:
            self._plans[source.path] = plan

    def _add_spec(self, spec: NewSpec, write: bool) -> None:
        """A spec that the project has from an earlier run stays as its owner has edited it."""
        if spec.name in self._catalog.stems:
            return
        path = self._settings.specs[0] / SPECS_SUBFOLDER / f"{spec.name}.yaml"
        if write:
            files.create(path, spec.text)
        self._migration.rewrites.append(Rewrite(_shown(path), None, spec.text))

    def _carry_out(self, plan: _Plan, write: bool) -> None:
        source, text = plan.source, plan.text()
        if text == source.text:
            return
        try:
            if write:
                files.write(source, text)
        except InputError as error:
            self._migration.problems += error.problems
            self._migration.outcomes = [
                Outcome(old.path, old.line, old.column, False, old.reason or "its file cannot be written")
                if old.path == source.path.as_posix()
                else old
                for old in self._migration.outcomes
            ]
            return
        old, new = (source.encoded(version).decode(errors="surrogateescape") for version in (source.text, text))
        self._migration.rewrites.append(Rewrite(_shown(source.path), old, new))


def _shown(path: Path) -> str:
    """As a patch names it, which is applied in the current folder."""
    return Path(os.path.relpath(path)).as_posix()
