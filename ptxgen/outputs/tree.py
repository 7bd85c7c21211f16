"""Writes, checks and prunes an output folder, touching only what ptxgen wrote."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ptxgen import atomic, ownership
from ptxgen.errors import InputError, Location, Problem, Problems
from ptxgen.ownership import RECORD, Record, Recorded

_LOCK = ".ptxgen-lock"
_EDITED = ".edited"


@dataclass(frozen=True)
class File:
    path: str  # inside the output folder
    content: bytes
    source: str = ""  # the spec that it comes from
    rule: Location | None = field(default=None, compare=False)  # in the manifest
    is_shared: bool = False  # other instructions may give it too


@dataclass(frozen=True)
class Changes:
    """Paths inside the output folder."""

    written: tuple[str, ...]
    removed: tuple[str, ...]
    unchanged: int
    present: tuple[str, ...] = field(default=(), compare=False, repr=False)  # the written and the unchanged
    warnings: tuple[Problem, ...] = ()

    @property
    def stale(self) -> tuple[str, ...]:
        return self.written + self.removed


def distinct(files: Iterable[File]) -> list[File]:
    """Refuses two files with one path. Case does not count, since it does not on macOS and Windows."""
    problems, by_path = Problems(), dict[str, File]()
    for file in files:
        first = by_path.setdefault(file.path.casefold(), file)
        if first is not file and not (file.is_shared and file == first):
            other = "" if first.path == file.path else f", which differs only in case from {first.path!r}"
            rule = "this entry" if first.rule == file.rule else f"the entry at {first.rule}"
            problems.add(file.rule, f"two files have the path {file.path!r}{other}; the other is from {rule}")
    for folder in {path.rpartition("/")[0] for path in by_path}:
        while folder:
            if clash := by_path.get(folder):
                problems.add(clash.rule, f"{clash.path!r} is the path of a file, and also the folder of another")
            folder = folder.rpartition("/")[0]
    problems.found = list({problem.where: problem for problem in reversed(problems.found)}.values())
    problems.raise_any()
    return list(by_path.values())


def recorded(files: Iterable[File], searched: Sequence[str]) -> dict[str, Recorded]:
    """What the record must list: all but the files that a search of these folders would find by their marks."""
    folders = tuple(f"{folder}/" for folder in searched)
    return {
        file.path: Recorded(ownership.digest(file.content), file.source)
        for file in files
        if not file.path.startswith(folders) or ownership.marked_source(file.content, file.path) is None
    }


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Waits until no other render works in `out`, and keeps the others waiting. The lock ends with its process."""
    from filelock import FileLock  # slow to import, and only a render that may write needs it

    with ExitStack() as held:
        try:
            out.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(out / _LOCK))
            held.callback(_remove_lock_file, out)
        except OSError as error:
            # A read-only folder needs no lock: it is up to date, or writing to it fails.
            if error.errno not in (errno.EACCES, errno.EROFS) or os.access(out, os.W_OK):
                raise InputError.of(f"cannot write {error.filename or out}: {error.strerror}") from None
        yield


def _remove_lock_file(out: Path) -> None:
    """Safe while the lock is held: a waiter that gets the lock of a removed file starts again with a new one."""
    with suppress(OSError):
        (out / _LOCK).unlink()


def synchronise(
    out: Path, files: Sequence[File], prunable: Iterable[str], check: bool, record: Record | None = None
) -> Changes:
    """Makes `out` hold the files, and none of `prunable` but those. With `check` it only says what that would take.

    With a `record`, that becomes the folder's. Hold `locked(out)` around it if another process may write there.
    """
    try:
        wanted = {file.path: file.content for file in files}
        removed, warnings = [path for path in prunable if path not in wanted], []
        if record and (record.files or record.project):
            _refuse_ways_out(out, (file for file in files if file.path in record.files))
            wanted[RECORD] = record.content()
        elif record and (out / RECORD).exists():
            removed.append(RECORD)
        pending = {path: content for path, content in wanted.items() if not _holds(f"{out}/{path}", content)}
        if not check:
            saved = _edited_files(out, pending)
            atomic.write({out / path: content for path, content in (saved | pending).items()})
            _remove(out, removed)
            for folder in {path.rpartition("/")[0] for path in wanted}:
                atomic.clear_up(out / folder)
            message = "a rendered file had been edited, and is rendered again; this is a copy with the edit"
            warnings = [Problem(Location(str(out / path)), message, "warning") for path in saved]
    except OSError as error:
        raise InputError.of(f"cannot write {error.filename or out}: {error.strerror}") from None
    return Changes(tuple(pending), tuple(removed), len(wanted) - len(pending), tuple(wanted), tuple(warnings))


def _holds(path: str, content: bytes) -> bool:
    """Takes no `Path`, since making one for each of thousands of files takes as long as reading them."""
    if not os.path.isfile(path):  # noqa: PTH113
        return False
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            present = file.read()
    except FileNotFoundError:
        return False
    # git may have checked the file out with Windows line ends.
    return present == content or present.replace(b"\r\n", b"\n") == content


def _refuse_ways_out(out: Path, files: Iterable[File]) -> None:
    for file in {file.path.rpartition("/")[0]: file for file in files}.values():
        if not ownership.is_inside(out, file.path):
            raise InputError.of(f"the path {file.path!r} leaves the output folder through a link", file.rule)


def _edited_files(out: Path, pending: Mapping[str, bytes]) -> dict[str, bytes]:
    """Refuses to replace a file that is not ours. Returns the copies to keep of ours that someone has edited.

    A file without a mark does not warn its reader, so an edit of it is not thrown away.
    """
    problems, record, copies = Problems(), Record.read(out), {}
    for path, content in pending.items():
        if path == RECORD or not os.path.lexists(f"{out}/{path}") or ownership.source_of(out, path, record) is not None:
            continue
        present = ownership.read(out, path) if path in record.files else None
        if present is None or not _is_edit_of(content, present):
            problems.add(
                Location(str(out / path)), "ptxgen did not write this file and will not replace it; move it away"
            )
        elif os.path.lexists(out / (path + _EDITED)):
            problems.add(
                Location(str(out / (path + _EDITED))), f"a newer edit of {path} is to be kept here; move this away"
            )
        else:
            copies[path + _EDITED] = present
    problems.raise_any()
    return copies


def _is_edit_of(rendered: bytes, present: bytes) -> bool:
    """Whether at least half of the present lines are rendered ones. If not, someone has put another file there."""
    ours, lines = set(rendered.splitlines()), list(filter(bytes.strip, present.splitlines()))
    return 2 * sum(line in ours for line in lines) >= len(lines)


def _remove(out: Path, removed: Sequence[str]) -> None:
    for path in removed:
        (out / path).unlink(missing_ok=True)
        folder = (out / path).parent
        while folder != out and not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()
            folder = folder.parent
