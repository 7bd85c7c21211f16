"""The content of every file that a command's results can depend on, as it was when the command started."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ptxgen import bundled
from ptxgen.folders import contents, includable, is_input, is_instruction
from ptxgen.settings import Settings

# The libraries whose release can change a result, each with its file that states the release.
_VERSION_FILES = {"jinja2": "__init__.py", "pydantic": "version.py", "yaml": "__init__.py"}
_MAX_BYTES = 2**24  # ptxgen takes no input that is larger


class Snapshot:
    def __init__(self, settings: Settings) -> None:
        self._digests: dict[str, str] = {}
        self._states: dict[str, object] = {}  # of each file, before it was read
        self.code = digest(sys.version, *(self._add(path) for path in _code()))
        templates = (path for folder in (*settings.templates, bundled.TEMPLATES) for path in includable(folder).files)
        shared = list(templates)
        self.specs: list[str] = []  # the files of instructions, and their folders, which stand for their names
        for folder in dict.fromkeys((bundled.SPECS, *settings.folders)):
            files = {path: is_instruction(path, folder) for path in contents(folder).files}
            specs = [str(path) for path in files if files[path]]
            for spec in specs:
                self._add(spec)
            self._digests[str(folder)] = digest(specs)
            self.specs += [str(folder), *specs]
            shared += (path for path in files if not files[path] and is_input(path, folder))
        # What every result depends on: the code, the templates and the tables.
        self.shared = digest(self.code, [(str(path), self._add(str(path))) for path in shared])

    def _add(self, path: str) -> str:
        state = self._states[path] = _state(path)
        # To ask for far more bytes than a file has is slow. A pipe states no size.
        size = min(state.size, _MAX_BYTES) if state and state.size else _MAX_BYTES
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - for some 600 files, pathlib's time counts
                content = hashlib.sha256(file.read(size)).hexdigest()
        except OSError as error:
            content = f"{error.strerror}"
        self._digests[path] = content
        return content

    def of(self, paths: Iterable[str]) -> str:
        """One digest for the names and contents of these files."""
        return digest([(path, self._digests.get(path, "absent")) for path in paths])

    def is_current(self) -> bool:
        """False once a file has been saved. What is made after that may come from either of its versions."""
        return all(_state(path) == state for path, state in self._states.items())


def digest(*values: object) -> str:
    """Of strings, numbers, and lists and tuples of them."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()


class _State(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int


def _state(path: str) -> _State | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return _State(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _code() -> list[str]:
    files = []
    for folder, subfolders, names in os.walk(Path(bundled.__file__).parent):
        subfolders[:] = (name for name in subfolders if not name.startswith("_"))
        files += [f"{folder}{os.sep}{name}" for name in names if name.endswith(".py")]
    for library, name in _VERSION_FILES.items():
        module = importlib.util.find_spec(library)
        assert module and module.origin
        files.append(str(Path(module.origin).with_name(name)))
    return sorted(files)
