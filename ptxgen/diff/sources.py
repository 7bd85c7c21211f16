"""One side of a comparison: all that a project's render reads, on disk or as a git revision has them."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from ptxgen import bundled
from ptxgen.diff.git import Revision, Selection
from ptxgen.errors import InputError, Problem
from ptxgen.folders import contents, is_input, is_yaml
from ptxgen.match.catalog import CheckedCatalog
from ptxgen.settings import SETTINGS_FILES, Settings, read, settings_file
from ptxgen.source import files, mentions
from ptxgen.toolchain.git import Repository

# A folder that has all of these is a copy of ptxgen's own specs, and a row that it lacks was removed.
_BASE_TABLES = ("targets.yaml", "types.yaml", "modifiers.yaml")


@dataclass(frozen=True)
class Side:
    name: str
    settings: Settings  # with the paths at which this side's specs and templates can be read
    copy: Path | None = None  # where a revision's files were unpacked
    unpacked_sources: tuple[Path, ...] = ()
    has_project: bool = True  # False for a revision with no settings, no specs and no rendered headers

    @property
    def used_by(self) -> tuple[Path, ...]:
        """Where this side's state of the sources that the setting names can be read."""
        return self.unpacked_sources or self.settings.used_by

    @property
    def own_bundle(self) -> Path | None:
        """The folder that takes the place of the bundled specs, in a checkout or a copy of ptxgen."""
        return next(filter(_is_bundle, reversed(self.settings.folders)), None)

    @property
    def own_templates(self) -> tuple[Path, ...]:
        """The templates that lie beside such a folder."""
        bundle = self.own_bundle
        return (bundle.parent / "templates",) if bundle and (bundle.parent / "templates" / "cuda").is_dir() else ()

    @cached_property
    def catalog(self) -> CheckedCatalog:
        with self.blamed():
            catalog = CheckedCatalog(self.settings.folders, self.own_bundle or bundled.SPECS)
            catalog.tables  # noqa: B018 - a broken table is blamed on this side
        return catalog

    def named(self, problem: Problem) -> Problem:
        """The problem as one in `revision:path`, not in the unpacked copy."""
        if self.copy is None:
            return problem
        old, new = f"{self.copy}{os.sep}", f"{self.name.partition(':')[0]}:"
        where = problem.where and replace(problem.where, path=problem.where.path.replace(old, new))
        return replace(problem, where=where, message=problem.message.replace(old, new))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(*map(self.named, error.problems)) from None


def sides(old: str | Path, new: str | Path | None, settings: Settings, scratch: Path) -> tuple[Side, Side]:
    """Revisions are unpacked under `scratch`. Without `new`, the other side is the project as it is now."""
    if isinstance(old, str) and new is None and ".." in old and not Path(old).exists() and not old.startswith("."):
        first, dots, last = old.partition("..." if "..." in old else "..")
        new = last or "HEAD"
        old = _repository(Path(), first).merge_base(first, new)[:12] if dots == "..." else first
    present = settings.override(specs=_tracked(settings, _is_folder(old) and (new is None or _is_folder(new))))

    def side(name: str | Path | None, copy: Path) -> Side:
        if name is None:
            return Side("working tree", present)
        if _is_folder(name):
            return _of_folder(Path(name), present)
        return _of_revision(str(name), present, _flags(settings), copy)

    before, after = side(old, scratch / "old"), side(new, scratch / "new")
    if not before.has_project:
        # It has no callers yet that could break. All that counts is which specs the project starts with.
        empty = replace(after.settings, specs=before.settings.specs if after.settings.specs else ())
        before = replace(before, settings=empty, unpacked_sources=after.unpacked_sources)
    return before, after


def _is_bundle(folder: Path) -> bool:
    return all((folder / "tables" / name).is_file() for name in _BASE_TABLES)


def _is_folder(name: str | Path) -> bool:
    return isinstance(name, Path) or os.path.isdir(name)  # noqa: PTH112 - Path.is_dir raises for a name too long


def _flags(settings: Settings) -> dict[str, object]:
    """The settings that the caller gave on top of the settings file. They hold for a revision too."""
    from_file = vars(Settings.find())
    return {name: value for name, value in vars(settings).items() if value != from_file[name] and name != "places"}


def _tracked(settings: Settings, on_disk: bool) -> tuple[Path, ...]:
    """The folders under review: those of the settings, or else the nearest `specs` in this repository."""
    if settings.specs:
        return settings.specs
    here = Path.cwd()
    for depth, folder in enumerate((here, *here.parents)):
        if (folder / "specs").is_dir():
            return (Path(*[".."] * depth, "specs"),)
        if on_disk or (folder / ".git").exists():
            break
    return () if on_disk or settings_file() else (Path("specs"),)


def _of_folder(folder: Path, present: Settings) -> Side:
    """A project's folder, or a specs folder, which has the settings of the project that names it."""
    path = settings_file(folder)
    own = read(path) if path else None
    if path and own and path.parent == folder and (own.specs or not _has_specs(folder)):
        return Side(str(folder), own)
    if not _has_specs(folder):
        raise InputError.of(f"no spec files in {folder}")
    is_named = own and folder.resolve() in map(Path.resolve, own.specs)
    return Side(str(folder), replace(own if own and is_named else present, specs=(folder,)))


def _has_specs(folder: Path) -> bool:
    return any(map(is_yaml, contents(folder).files))


def _repository(folder: Path, revision: str) -> Repository:
    try:
        return Repository.around(folder)
    except InputError as error:
        cause = error.problems[0].message
        raise InputError.of(f"{revision!r} is neither a folder nor a git revision ({cause})") from None


def _of_revision(name: str, present: Settings, flags: dict[str, object], copy: Path) -> Side:
    revision, _, inside = name.partition(":")
    given = present.specs[0] if "specs" in flags and not inside and present.specs[0].is_dir() else Path()
    repository = _repository(given, revision)
    unpacker = _Unpacker(Revision(repository, repository.commit(revision)), copy)
    with Side(name, present, copy).blamed():
        own = unpacker.settings()
    settings = (own or Settings()).override(**flags)
    specs = (repository.top / inside,) if inside else settings.specs or present.specs
    folders = tuple(map(unpacker.specs, specs))
    for folder, unpacked in zip(specs, folders, strict=True):
        if not _has_specs(unpacked) and (inside or not folder.is_dir()):
            where = inside or os.path.relpath(folder, repository.top)
            raise InputError.of(f"{revision} has no spec files in {where}; name their folder with --specs")
    has_project = bool(own) or any(map(_has_specs, folders)) or unpacker.has(settings.out / "include" / "ptxgen")
    templates = tuple(map(unpacker.templates, settings.templates))
    side = Side(name, replace(settings, specs=folders, templates=templates), copy, has_project=has_project)
    with side.blamed():
        return replace(side, unpacked_sources=unpacker.sources(settings.used_by))


def _is_of_another_project(folder: Path) -> bool:
    """Whether a folder above the current one has settings of its own today, which nearer ones hide."""
    theirs, ours = settings_file(folder), settings_file()
    return bool(theirs and ours and theirs.parent == folder and not theirs.samefile(ours))


@dataclass(frozen=True)
class _Unpacker:
    """Takes paths of the working tree, and gives where the revision's state of them can be read."""

    revision: Revision
    copy: Path

    def _inside(self, path: Path) -> PurePosixPath | None:
        """A link inside the repository is the revision's to follow, so the path is resolved only as a last resort."""
        top = self.revision.repository.top
        for full in (Path(os.path.normpath(path.absolute())), path.resolve()):
            if full.is_relative_to(top):
                return PurePosixPath(full.relative_to(top).as_posix())
        return None

    def settings(self) -> Settings | None:
        """From the nearest settings file that the revision has, with the paths that it means in the working tree."""
        here = self._inside(Path())
        for folder in (here, *here.parents) if here else ():
            for name in SETTINGS_FILES:
                self.revision.copy(folder / name, self.copy / folder / name, Selection())
            if (path := settings_file(self.copy / folder)) and path.parent == self.copy / folder:
                today = self.revision.repository.top / folder
                return None if _is_of_another_project(today) else read(path, today)
        outer = settings_file()
        return read(outer) if outer and self._inside(outer) is None else None

    def has(self, path: Path) -> bool:
        return (inside := self._inside(path)) is not None and self.revision.has(inside)

    def specs(self, folder: Path) -> Path:
        if (inside := self._inside(folder)) is None:
            return folder
        (self.copy / inside).mkdir(parents=True, exist_ok=True)
        self.revision.copy(inside, self.copy / inside, Selection(lambda file: is_input(file, self.copy / inside)))
        if inside.parts and _is_bundle(self.copy / inside):
            self.templates(self.revision.repository.top / inside.parent / "templates")
        return self.copy / inside

    def templates(self, folder: Path) -> Path:
        if (inside := self._inside(folder)) is None:
            return folder
        (self.copy / inside).mkdir(parents=True, exist_ok=True)
        self.revision.copy(inside, self.copy / inside, Selection(hidden=True))
        return self.copy / inside

    def sources(self, used_by: Sequence[Path]) -> tuple[Path, ...]:
        """With the files that they include, which may have any ending and lie anywhere. Each round finds more."""
        names: set[str] = set()
        tried: set[Path] = set()
        while True:
            found = mentions.read(unpacked := tuple(self._source(path, names) for path in used_by))
            folders = {path.parent for path in found.sources}
            included = {Path(os.path.normpath(folder / name)) for folder in folders for name in found.includes} - tried
            if not included:
                return unpacked
            names |= {path.name for path in included}
            tried |= included
            for path in (path for path in included if path.is_relative_to(self.copy)):
                inside = PurePosixPath(path.relative_to(self.copy).as_posix())
                with suppress(InputError):  # a render also passes over an include that leads nowhere
                    self.revision.copy(inside, path, Selection(partial(operator.eq, path)))

    def _source(self, path: Path, included_names: set[str]) -> Path:
        """Today's state stands in for what git does not track, such as a file that the build generates."""
        if (inside := self._inside(path)) is None:
            return path
        to = self.copy / inside

        def is_source(file: Path) -> bool:
            return file == to or file.suffix.lower() in files.SUFFIXES or file.name in included_names

        self.revision.copy(inside, to, Selection(is_source, hidden=True, every_folder=False))
        return to if to.exists() else path
