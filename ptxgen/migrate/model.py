"""What a migration gives, and how any of its steps declines a statement."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ptxgen.errors import Problem
from ptxgen.source.model import Edit


class Left(Exception):
    """Says why a statement stays as it is."""


@dataclass(frozen=True)
class NewSpec:
    name: str
    text: str


@dataclass
class Replacement:
    """What takes the place of one asm statement."""

    edits: list[Edit]
    headers: set[str]
    notes: tuple[str, ...]  # how the call differs from the statement
    spec: NewSpec | None  # that has to be written for it
    # Statements such as those of a carry chain are converted all or none. Each has the offset of the first one here.
    group: int | None = None


@dataclass(frozen=True, order=True)
class Outcome:
    """What became of one asm statement."""

    path: str
    line: int
    column: int
    migrated: bool
    reason: str = ""  # why it was left
    notes: tuple[str, ...] = ()  # how the call differs from the statement


@dataclass(frozen=True)
class Rewrite:
    """A file before and after. The texts are its bytes, decoded as UTF-8 with `surrogateescape`."""

    path: str
    old: str | None  # None for a new file
    new: str

    def patch(self) -> Iterator[str]:
        """The lines of a unified diff, as `git apply` and `patch -p1` read it."""
        old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (self.old or "", self.new))
        before = "/dev/null" if self.old is None else _in_a_patch(f"a/{self.path}")
        for line in difflib.unified_diff(old, new, before, _in_a_patch(f"b/{self.path}")):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _in_a_patch(path: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", path)
    if escaped != path:
        return f'"{escaped}"'
    return f"{path}\t" if " " in path else path


@dataclass
class Migration:
    outcomes: list[Outcome] = field(default_factory=list)
    rewrites: list[Rewrite] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # one for each file that could not be read or written
    warnings: list[Problem] = field(default_factory=list)  # one for each link that was not followed

    @property
    def patch(self) -> str:
        return "".join(line for rewrite in self.rewrites for line in rewrite.patch())
