"""Which files git ignores, going by the .gitignore files of a project."""

from __future__ import annotations

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class IgnoreRules:
    """The rules that hold in one folder. All paths here are absolute, and lead through no link."""

    layers: tuple[tuple[Path, GitIgnoreSpec], ...] = ()  # each folder with rules, the innermost first

    @classmethod
    def above(cls, folder: Path) -> IgnoreRules:
        """Those of the folders above. Someone who names an ignored folder wants it read, and then there are none."""
        rules = cls()
        for outer in reversed([folder, *folder.parents][:-1]):
            rules = rules.inside(outer.parent)
            if rules.ignore(outer, is_folder=True):
                rules = cls()
        return rules

    def inside(self, folder: Path) -> IgnoreRules:
        """These rules and the folder's own. A repository starts afresh, also one that lies within another."""
        is_repository = os.access(folder / ".git", os.F_OK)
        outer = () if is_repository else self.layers
        own = _patterns(folder / ".git/info/exclude") + _patterns(folder / ".gitignore")
        return IgnoreRules(((folder, own), *outer) if own else outer)

    def ignore(self, path: Path, is_folder: bool) -> bool:
        for folder, patterns in self.layers:
            name = path.relative_to(folder).as_posix() + ("/" if is_folder else "")
            if (verdict := patterns.check_file(name).include) is not None:
                return verdict
        return False


def _patterns(path: Path) -> GitIgnoreSpec:
    """Like git, this passes over a file that cannot be read and a line that is no pattern."""
    lines: list[str] = []
    patterns = GitIgnoreSpec([], backend="simple")
    with contextlib.suppress(OSError):
        lines = path.read_text("utf-8-sig", "surrogateescape").splitlines() if path.is_file() else []
    for line in lines:
        with contextlib.suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line], backend="simple")
    return patterns
