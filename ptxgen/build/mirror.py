"""Shows a compiler other contents for some files, while the files themselves stay as they are.

A mirror is a folder `root` in which `root/any/path` leads to `/any/path`. The folders that the compiler walks through
are real there, and hold a link for each entry. So `#include "../a.h"` and the user's own links stay inside the mirror,
and find the files that were given other contents.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_ABSOLUTE_INCLUDE = re.compile(rb'^([ \t]*#[ \t]*include[ \t]*["<])(/[^">\n]*)', re.MULTILINE)
_PRECOMPILED = (".gch", ".pch")  # a compiler would take these in place of the headers


def inside(root: Path, path: Path | str) -> Path:
    return Path(f"{root}{path}")


class Mirror:
    def __init__(self, reads: Sequence[str], folders: Iterable[Path]) -> None:
        """`reads` are the files of a compilation, as the compiler spelled them; `folders`, where it looks for them."""
        self._absolute: dict[Path, bytes] = {}  # the files that include another by its absolute path, as CMake's do
        walked: set[Path] = set()
        tops, others = {os.path.join(folder, "") for folder in folders}, set(reads)  # noqa: PTH118
        while own := {name for name in others if name.startswith(tuple(tops))}:
            others -= own
            for name in own:
                walked.update(Path(name).parents)
                walked.add((real := Path(os.path.realpath(name))).parent)
                content = real.read_bytes()
                for _, included in _ABSOLUTE_INCLUDE.findall(content):
                    self._absolute[real] = content
                    tops.add(os.fsdecode(included).rpartition("/")[0] + "/")
        self._folders = {Path(os.path.realpath(folder)) for folder in walked}

    def create(self, root: Path, contents: Mapping[Path, bytes]) -> None:
        """The keys of `contents` are real paths."""
        written = {**self._absolute, **contents}
        innermost = self._folders | {path.parent for path in written}
        folders = innermost.union(*(folder.parents for folder in innermost))
        for folder in sorted(folders):
            inside(root, folder).mkdir()
        for path, content in written.items():
            copy = inside(root, path)
            copy.write_bytes(_ABSOLUTE_INCLUDE.sub(lambda found: found[1] + bytes(root) + found[2], content))
            with suppress(FileNotFoundError):  # for a new file
                status = path.stat()
                os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))  # gcc's `#pragma once` compares times
        present = set(map(str, folders | written.keys()))
        for folder in folders:
            with suppress(PermissionError, FileNotFoundError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.path not in present and not entry.name.endswith(_PRECOMPILED):
                        target = inside(root, os.path.realpath(entry)) if entry.is_symlink() else entry.path
                        inside(root, entry.path).symlink_to(target)
