"""Writes users' source files. No other code does."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ptxgen.errors import InputError, Location
from ptxgen.source.model import Edit, Source


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits made. One that overlaps an earlier one is left out."""
    parts, position = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
        if edit.start >= position:
            parts += [text[position : edit.start], edit.text]
            position = edit.end
    return "".join(parts) + text[position:]


def write(source: Source, text: str) -> None:
    """Gives the file that was read as `source` this text, or else leaves it as it is.

    The file is overwritten in place, since only so does it keep its owner, hard links and attributes. Meanwhile a copy
    of the old content lies beside it, which stays behind if the process is killed.
    """
    path, old, new = source.path, source.encoded(source.text), source.encoded(text)
    with _reported(path):
        path.open("r+b").close()  # fails for a read-only file, before there is anything to undo
        handle, backup = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name[:50]}.", suffix=".ptxgen-backup")
        os.close(handle)
        is_whole = True
        try:
            _overwrite(Path(backup), old)
            current = path.read_bytes()
            if current == new:  # it was written under another of its hard links
                return
            if current != old:
                raise InputError.of("the file changed after it was read, so it is left as it is", _place(path))
            try:
                is_whole = False
                _overwrite(path, new)
                is_whole = True
            finally:
                if not is_whole:
                    with _reported(path, f"; its old content is in {backup}"):
                        _overwrite(path, old)
                    is_whole = True
        finally:
            if is_whole:
                Path(backup).unlink()


def create(path: Path, text: str) -> None:
    """Writes a new file whole or not at all. It refuses to replace one."""
    with _reported(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        try:
            write(Source(path, ""), text)
        except BaseException:
            if not path.stat().st_size:
                path.unlink()
            raise


def _overwrite(path: Path, content: bytes) -> None:
    """The file is cut only afterwards. It so keeps its space on a full disk, and the old content fits in again."""
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file)


@contextmanager
def _reported(path: Path, remark: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError.of(f"cannot write the file: {error.strerror}{remark}", _place(path)) from None


def _place(path: Path) -> Location:
    return Location(path.as_posix())
