"""What a migration gives, and how any of its steps declines a statement."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ptxgen.errors import Problem
from ptxgen.migrate import patch
from ptxgen.migrate.evidence import Comparison, Proof
from ptxgen.source import files
from ptxgen.source.model import Edit, Source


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


@dataclass(frozen=True, eq=False)
class Conversion:
    """A replacement, and the statement that it is for."""

    source: Source
    start: int
    replacement: Replacement

    @property
    def group(self) -> tuple[Source, int]:
        """The same for conversions that are kept or put back together."""
        return self.source, self.start if self.replacement.group is None else self.replacement.group


@dataclass(frozen=True, order=True)
class Outcome:
    """What became of one asm statement."""

    path: str
    line: int
    column: int
    migrated: bool
    reason: str = ""  # why it was left
    notes: tuple[str, ...] = ()  # how the call differs from the statement
    put_back: bool = False  # it was left because of what a build showed
    kernels: tuple[Comparison, ...] = field(default=(), compare=False)  # those that were built and hold it


@dataclass(frozen=True)
class Rewrite:
    """A file before and after. The texts are its bytes, decoded as UTF-8 with `surrogateescape`."""

    path: str
    old: str | None  # None for a new file
    new: str
    hunks: str

    @classmethod
    def of(cls, source: Source, edits: Sequence[Edit], is_new: bool = False) -> Rewrite:
        mark = "\ufeff" if source.has_bom else ""
        text = mark + source.text
        edits = [Edit(edit.start + len(mark), edit.end + len(mark), edit.text) for edit in edits]
        old, new, hunks = (
            version.encode(source.encoding, "surrogateescape").decode(errors="surrogateescape")
            for version in (text, files.edited(text, edits), "".join(patch.hunks(text, edits)))
        )
        return cls(shown(source.path), None if is_new else old, new, hunks)

    def patch(self) -> Iterator[str]:
        """The lines of a unified diff, as `git apply` and `patch -p1` read it."""
        yield f"--- {'/dev/null' if self.old is None else _in_a_patch(f'a/{self.path}')}\n"
        yield f"+++ {_in_a_patch(f'b/{self.path}')}\n"
        yield from patch.lines_of(self.hunks)


def shown(path: Path) -> str:
    """As a patch names it, which is applied in the current folder."""
    return Path(os.path.relpath(path)).as_posix()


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
    proof: Proof | None = None  # None if nothing was built

    @property
    def patch(self) -> str:
        return "".join(line for rewrite in self.rewrites for line in rewrite.patch())
