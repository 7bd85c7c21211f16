"""Lists what is in a folder of specs or templates."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxgen.errors import InputError

HEADER_SUFFIXES = (".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl")


class Contents(NamedTuple):
    folders: list[Path]  # the root too
    files: list[Path]


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_instruction(path: Path, root: Path) -> bool:
    """Whether a file in the specs folder `root` is the spec of an instruction, and not a table of some kind."""
    return is_yaml(path) and path.parts[len(root.parts)] not in ("tables", "portable", "find")


def is_input(path: Path, root: Path) -> bool:
    """Whether a render may read a file in the specs folder `root`. A JSON file at its top records a run on a GPU."""
    return is_yaml(path) or (path.suffix == ".json" and path.parent == root)


def includable(root: Path) -> Contents:
    """All that a template can include from a templates folder, such as `.licence`, under each name that it has."""
    return contents(root, every_name=True)


def template_files(roots: Sequence[Path]) -> dict[str, Path]:
    """By name, such as `cuda/tags.cuh.j2`. A file in an earlier folder hides those in later ones."""
    return {path.relative_to(root).as_posix(): path for root in reversed(roots) for path in includable(root).files}


def contents(root: Path, every_name: bool = False) -> Contents:
    """Everything below `root` that is not hidden, through symbolic links too. Nothing if `root` is no folder.

    A folder that can be reached in several ways is listed once, under the path with the fewest links. A link to a
    folder that holds `root` is passed over. `every_name` adds the other paths, and all that is hidden but `.git`.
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
            if not every_name:
                seen.add(real)
            elif folder.is_symlink() and folder != root and _loops(folder, root):
                continue
            folders.append(folder)
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                is_hidden = entry.name.startswith(".")
                if entry.name == ".git" or (is_hidden and not every_name):
                    continue
                path = folder / entry.name
                if entry.is_symlink() and path.is_dir():
                    pending.append(path)
                elif entry.is_dir(follow_symlinks=False):
                    pending.appendleft(path)
                elif entry.is_symlink() and not (is_hidden or path.suffix or path.exists()):
                    # Most likely a folder, and to go on without it would remove the headers of its specs.
                    raise InputError.of(f"{path} is a link to {path.readlink()}, which does not exist")
                else:
                    files.append(path)
    except OSError as error:
        raise InputError.of(f"cannot read {error.filename}: {error.strerror}") from None
    return Contents(sorted(folders), sorted(files, key=lambda path: path.parts))


def _loops(link: Path, root: Path) -> bool:
    """Whether the link leads back to a folder on the way from `root` to itself."""
    return any(link.samefile(root / above) for above in link.relative_to(root).parents)
