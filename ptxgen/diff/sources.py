"""One side of a comparison: specs folders on disk, or as a git revision has them."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ptxgen import bundled
from ptxgen.errors import InputError, Problem
from ptxgen.settings import Settings, read, settings_file
from ptxgen.spec.catalog import Catalog
from ptxgen.toolchain.process import TIMEOUT

# A folder that has all of these is a copy of ptxgen's own specs, and a row that it lacks was removed.
_BASE_TABLES = ("targets.yaml", "types.yaml", "modifiers.yaml")


@dataclass(frozen=True)
class Side:
    name: str
    folders: tuple[Path, ...]
    copy: Path | None = None  # where a revision's files were unpacked
    settings: Settings | None = None  # as that side's own file has them, where it has one

    @property
    def complete(self) -> bool:
        """Whether it does without the bundled tables."""
        return any(all((folder / "tables" / name).is_file() for name in _BASE_TABLES) for folder in self.folders)

    def catalog(self) -> Catalog:
        with self.blamed():
            return Catalog(self.folders, None if self.complete else bundled.SPECS)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Makes errors name `revision:path`, not the unpacked copy."""
        try:
            yield
        except InputError as error:
            if self.copy is None:
                raise
            old, new = f"{self.copy}{os.sep}", f"{self.name.partition(':')[0]}:"
            problems = (
                Problem(p.where and replace(p.where, path=p.where.path.replace(old, new)), p.message.replace(old, new))
                for p in error.problems
            )
            raise InputError(*problems) from None


def sides(old: str | Path, new: str | Path | None, settings: Settings, scratch: Path) -> tuple[Side, Side]:
    """Revisions are unpacked under `scratch`. Without `new`, the other side is the specs as they are now."""
    if isinstance(old, str) and new is None and ".." in old and not Path(old).exists() and not old.startswith("."):
        first, dots, last = old.partition("..." if "..." in old else "..")
        base = (
            _git(Path(), "merge-base", _commit(Path(), first), _commit(Path(), last or "HEAD"))
            if dots == "..."
            else b""
        )
        old, new = base.decode().strip()[:12] or first, last or "HEAD"
    tracked = _tracked(settings, _is_folder(old) and (new is None or _is_folder(new)))
    shared = (bundled.SPECS,) if settings.bundled and settings.specs else ()
    before = _side(old, tracked, shared, scratch / "old")
    after = (
        Side("working tree", (*shared, *tracked), None, Settings.find())
        if new is None
        else _side(new, tracked, shared, scratch / "new")
    )
    return before, after


def _is_folder(name: str | Path) -> bool:
    return isinstance(name, Path) or os.path.isdir(name)  # noqa: PTH112 - Path.is_dir raises for a name too long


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
    return (bundled.SPECS,) if on_disk else (Path("specs"),)


def _side(name: str | Path, tracked: Sequence[Path], shared: tuple[Path, ...], copy: Path) -> Side:
    if _is_folder(name):
        if not any(path.suffix.lower() in (".yaml", ".yml") for path in Path(name).rglob("*")):
            raise InputError.of(f"no spec files in {name}")
        return Side(str(name), (*shared, Path(name)))
    revision, _, inside = str(name).partition(":")
    start = Path() if inside or not tracked[0].is_dir() else tracked[0]
    commit = _commit(start, revision)
    top = Path(os.fsdecode(_git(start, "rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()
    folders = list(shared)
    for folder in [(top / inside).resolve()] if inside else [each.resolve() for each in tracked]:
        if folder.is_relative_to(top):
            folders.append(copy / folder.relative_to(top))
            folders[-1].mkdir(parents=True, exist_ok=True)
            if not _unpack(top, commit, folder.relative_to(top), copy) and (inside or not folder.is_dir()):
                raise InputError.of(
                    f"{revision} has no spec files in {folder.relative_to(top)}; name their folder with --specs"
                )
        else:
            folders.append(folder)
    side = Side(str(name), tuple(folders), copy)
    with side.blamed():
        return replace(side, settings=_settings(top, commit, copy))


def _settings(top: Path, commit: str, copy: Path) -> Settings | None:
    """The project's settings file as a commit has it."""
    if not (path := settings_file()) or not path.resolve().is_relative_to(top):
        return None
    inside = path.resolve().relative_to(top)
    if not _git(top, "--literal-pathspecs", "ls-tree", commit, "--", inside.as_posix()):
        return None
    (copy / inside).parent.mkdir(parents=True, exist_ok=True)
    (copy / inside).write_bytes(_git(top, "cat-file", "blob", f"{commit}:{inside.as_posix()}"))
    return read(copy / inside)


def _commit(start: Path, revision: str) -> str:
    try:
        found = _git(start, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except InputError as error:
        cause = error.problems[0].message
        hint = "" if "single revision" in cause else f" ({cause})"
        raise InputError.of(f"{revision!r} is neither a folder nor a git revision{hint}") from None
    return found.decode().strip()


def _unpack(top: Path, commit: str, folder: Path, copy: Path) -> int:
    """Copies the folder's YAML files out of the object store, and counts them."""
    blobs = {}
    for entry in _git(top, "--literal-pathspecs", "ls-tree", "-rz", commit, "--", folder.as_posix()).split(b"\0")[:-1]:
        about, _, name = entry.partition(b"\t")
        mode, _, identity = about.split()
        path = Path(os.fsdecode(name))
        if mode.startswith(b"100") and path.suffix.lower() in (".yaml", ".yml") and ".." not in path.parts:
            blobs[path] = identity
    output, position = _git(top, "cat-file", "--batch", feed=b"".join(each + b"\n" for each in blobs.values())), 0
    for path in blobs:
        start = output.index(b"\n", position) + 1
        if not (size := output[position:start].split()[-1]).isdigit():
            raise InputError.of(f"git lacks the content of {path} in {commit[:12]}")
        position = start + int(size) + 1
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        (copy / path).write_bytes(output[start : position - 1])
    return len(blobs)


def _git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=feed, capture_output=True, timeout=TIMEOUT, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError.of(f"cannot run git: {error}") from None
    if done.returncode:
        raise InputError.of(f"git: {done.stderr.decode(errors='replace').strip().partition(chr(10))[0] or 'no result'}")
    return done.stdout
