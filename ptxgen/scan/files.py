"""Finds the source files under some paths, and reads and writes them."""

from __future__ import annotations

import codecs
import fnmatch
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ptxgen.errors import InputError, Location
from ptxgen.scan.model import Edit, Source

SUFFIXES = (".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".c", ".cc", ".cpp", ".cxx", ".inl", ".hip", ".py")
MAX_BYTES = 16 * 2**20


def walk(paths: Iterable[Path], exclude: Sequence[str] = ()) -> Iterator[Path]:
    """Each path that is no folder, and the source files in those that are, without hidden folders and virtualenvs."""
    seen: set[str] = set()
    for path in paths:
        for file in _under(path, exclude) if path.is_dir() else [path]:
            if not _is_excluded(file, exclude) and (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield file


def _under(top: Path, exclude: Sequence[str]) -> Iterator[Path]:
    refused: list[OSError] = []
    for name, folders, files in os.walk(top, onerror=refused.append):
        folder = Path(name)
        folders[:] = sorted(child for child in folders if _is_searched(folder / child, exclude))
        yield from (folder / file for file in sorted(files) if file.endswith(SUFFIXES))
    yield from (Path(error.filename) for error in refused)  # reading them reports the cause


def _is_searched(folder: Path, exclude: Sequence[str]) -> bool:
    is_virtualenv = os.access(folder / "pyvenv.cfg", os.F_OK)
    return not (folder.name.startswith(".") or is_virtualenv or _is_excluded(folder, exclude))


def _is_excluded(path: Path, patterns: Sequence[str]) -> bool:
    """A pattern matches any run of whole parts of the path: `third_party`, `src/old`, `*_test.cu`."""
    text = f"/{path.as_posix()}/"
    return any(fnmatch.fnmatch(text, f"*/{Path(pattern).as_posix().strip('/')}/*") for pattern in patterns)


def read(path: Path) -> Source:
    where = Location(path.as_posix())
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError.of("not a regular file", where)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError.of(f"cannot read the file: {error.strerror}", where) from None
    if len(content) > MAX_BYTES:
        raise InputError.of(f"the file is larger than the limit of {MAX_BYTES // 2**20} MiB", where)
    if b"\0" in content:
        raise InputError.of("a binary file, or one in UTF-16; source files are read as UTF-8", where)
    try:
        return Source(path, content.decode("utf-8-sig"), content.startswith(codecs.BOM_UTF8))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError.of("the file is not UTF-8", Location(where.path, line)) from None


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits made. One that overlaps an earlier one is left out."""
    parts, position = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
        if edit.start >= position:
            parts += [text[position : edit.start], edit.text]
            position = edit.end
    return "".join(parts) + text[position:]


def write(source: Source, text: str) -> None:
    """Replaces the file whole or not at all. It keeps its permissions and its BOM, and a link stays a link."""
    target = source.path.resolve()
    try:
        target.open("r+b").close()  # renaming would get past a read-only file
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".ptxgen") as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(text.encode("utf-8-sig" if source.has_bom else "utf-8"))
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError.of(f"cannot write the file: {error.strerror}", Location(source.path.as_posix())) from None
