"""Lists what is in a folder of specs or templates."""

from __future__ import annotations

import os
from collections import deque
from pathlib import Path
from typing import NamedTuple

from ptxgen.errors import InputError


class Contents(NamedTuple):
    folders: list[Path]  # the root too
    files: list[Path]


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_instruction(path: Path, root: Path) -> bool:
    """Whether a file in the specs folder `root` is the spec of an instruction, and not a table of some kind."""
    return is_yaml(path) and path.parts[len(root.parts)] not in ("tables", "portable", "find")


def contents(root: Path) -> Contents:
    """Everything below `root` that is not hidden, through symbolic links too. Nothing if `root` is no folder.

    A folder that can be reached in several ways is listed once, under the path with the fewest links. A link to a
    folder that holds `root` is passed over.
    """
    folders: list[Path] = []
    files: list[Path] = []
    try:
        pending = deque([root] if root.is_dir() else [])
        seen = set(root.resolve().parents) if pending else set()
        while pending:
            folder = pending.popleft()
            if (real := folder.resolve()) in seen:
                continue
            seen.add(real)
            folders.append(folder)
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                if entry.name.startswith("."):
                    continue
                path = folder / entry.name
                if entry.is_symlink() and path.is_dir():
                    pending.append(path)
                elif entry.is_dir(follow_symlinks=False):
                    pending.appendleft(path)
                elif entry.is_symlink() and not path.suffix and not path.exists():
                    # Most likely a folder, and to go on without it would remove the headers of its specs.
                    raise InputError.of(f"{path} is a link to {path.readlink()}, which does not exist")
                else:
                    files.append(path)
    except OSError as error:
        raise InputError.of(f"cannot read {error.filename}: {error.strerror}") from None
    return Contents(sorted(folders), sorted(files, key=lambda path: path.parts))
