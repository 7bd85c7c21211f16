"""Writes files so that a reader sees each of them whole, old or new. Users' own files are `source.files`' job."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

UNFINISHED = ".ptxgen-tmp"


def write(contents: Mapping[Path, bytes]) -> None:
    """Writes everything beside its place first, so that a full disk leaves all the old files whole."""
    staged: dict[Path, Path] = {}
    try:
        for folder in sorted({target.parent for target in contents}):
            folder.mkdir(parents=True, exist_ok=True)
        for target, content in contents.items():
            staged[target] = target.with_name(f".{target.name}.{os.getpid()}{UNFINISHED}")
            staged[target].write_bytes(content)
        for target, temporary in staged.items():
            temporary.replace(target)
    except BaseException:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
        raise


def clear_up(folder: Path) -> None:
    """Removes what a killed writer left in the folder. No other may be at work there."""
    for entry in os.scandir(folder):
        if entry.name.endswith(UNFINISHED):
            Path(entry).unlink(missing_ok=True)
