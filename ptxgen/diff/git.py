"""Reads revisions out of git's object store, leaving the working tree and the index alone."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from ptxgen.errors import InputError
from ptxgen.folders import includable
from ptxgen.toolchain.git import Repository

_FOLDER, _LINK, _SUBMODULE = b"040000", b"120000", b"160000"
_MAX_LINKS = 40  # on the way to one file, as on Linux


@dataclass(frozen=True)
class Selection:
    """What to take from a folder."""

    wants: Callable[[Path], bool] = lambda file: True
    hidden: bool = False  # also what has a name that starts with a dot
    # False passes over links to folders, and submodules that are not checked out, as a search for sources does.
    every_folder: bool = True


@dataclass(frozen=True)
class _Entry:
    mode: bytes
    identity: str


@dataclass(frozen=True)
class Revision:
    """The files of one commit, as a checkout would show them: symbolic links and submodules are followed."""

    repository: Repository
    commit: str

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        """Every file and folder, by its path from the top."""
        entries = {".": _Entry(_FOLDER, self.commit)}
        for line in self.repository.run("ls-tree", "-rtz", "--full-tree", self.commit).split(b"\0")[:-1]:
            about, _, name = line.partition(b"\t")
            mode, _, identity = about.split()
            entries[os.fsdecode(name)] = _Entry(mode, identity.decode())
        return entries

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        """The names in each folder."""
        children: dict[str, list[str]] = {}
        for path in self._entries.keys() - {"."}:
            folder, _, name = path.rpartition("/")
            children.setdefault(folder or ".", []).append(name)
        return children

    def has(self, path: PurePosixPath) -> bool:
        return str(path) in self._entries

    def copy(self, path: PurePosixPath, to: Path, selection: Selection) -> None:
        """Writes the file at `path`, or the selected files below it, as plain files at `to`. It may not exist."""
        blobs: dict[Path, str] = {}
        self._collect(path, to, selection, blobs, frozenset())
        for file, content in zip(blobs, self._read(list(blobs.values())) if blobs else (), strict=True):
            _write(file, content)

    def _collect(
        self,
        path: PurePosixPath,
        to: Path,
        selection: Selection,
        blobs: dict[Path, str],
        entered: frozenset[PurePosixPath],
    ) -> None:
        """Adds the files that git holds to `blobs`. `entered` has the folders on the way here, which ends a loop."""
        place = self._follow(path)
        if isinstance(place, Path):
            _copy_from_disk(place, to, selection)
        elif submodule := next((above for above in (place, *place.parents) if self._is(above, _SUBMODULE)), None):
            self._submodule(submodule).copy(place.relative_to(submodule), to, selection)
        elif self._is(place, _FOLDER):
            if place not in entered:
                for name in self._names_in(place, selection):
                    self._collect(place / name, to / name, selection, blobs, entered | {place})
        elif selection.wants(to) and str(place) in self._entries:
            blobs[to] = self._entries[str(place)].identity
        elif selection.wants(to) and self._is(path, _LINK):
            raise InputError.of(f"in {self.commit[:12]}, {path} is a link to {place}, which that revision lacks")

    def _is(self, path: PurePosixPath, mode: bytes) -> bool:
        return (entry := self._entries.get(str(path))) is not None and entry.mode == mode

    def _names_in(self, folder: PurePosixPath, selection: Selection) -> Iterator[str]:
        for name in sorted(self._children.get(str(folder), ())):
            path = folder / name
            if name.startswith(".") and not selection.hidden:
                continue
            is_unwanted_link = self._is(path, _LINK) and not selection.wants(Path(name))
            is_absent_submodule = self._is(path, _SUBMODULE) and not self._is_checked_out(path)
            if selection.every_folder or not (is_unwanted_link or is_absent_submodule):
                yield name

    def _is_checked_out(self, submodule: PurePosixPath) -> bool:
        return (self.repository.top / submodule / ".git").exists()

    def _follow(self, path: PurePosixPath) -> PurePosixPath | Path:
        """The path without links on the way; or a `Path` on disk, where a link leaves the repository."""
        top = self.repository.top
        for _ in range(_MAX_LINKS):
            link = next((above for above in (path, *path.parents) if self._is(above, _LINK)), None)
            if link is None:
                return path
            (text,) = self._read([self._entries[str(link)].identity])
            target = Path(os.path.normpath(top / link.parent / os.fsdecode(text) / path.relative_to(link)))
            if not target.is_relative_to(top):
                return target
            path = PurePosixPath(target.relative_to(top).as_posix())
        raise InputError.of(f"in {self.commit[:12]}, the links to {path} form a loop")

    def _submodule(self, path: PurePosixPath) -> Revision:
        if not self._is_checked_out(path):
            raise InputError.of(f"the submodule {path} is not checked out; run `git submodule update --init`")
        return Revision(Repository.around(self.repository.top / path), self._entries[str(path)].identity)

    def _read(self, identities: list[str]) -> Iterator[bytes]:
        output = self.repository.run("cat-file", "--batch", feed="".join(f"{name}\n" for name in identities).encode())
        position = 0
        for identity in identities:
            start = output.index(b"\n", position) + 1
            if not (size := output[position:start].split()[-1]).isdigit():
                raise InputError.of(f"git lacks the object {identity[:12]} of {self.commit[:12]}")
            position = start + int(size) + 1
            yield output[start : position - 1]


def _copy_from_disk(source: Path, to: Path, selection: Selection) -> None:
    """git knows no earlier state of what lies outside the repository, so today's stands in."""
    for file in includable(source).files if source.is_dir() else [source]:
        if selection.wants(copy := to / file.relative_to(source)):
            try:
                _write(copy, file.read_bytes())
            except OSError as error:
                raise InputError.of(f"a link in the revision leads to {file}: {error.strerror}") from None


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
