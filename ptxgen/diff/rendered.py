"""Compares rendered files, for what the specs' meaning does not explain."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ptxgen import ownership
from ptxgen.diff.changes import UNCLASSIFIED, Change
from ptxgen.folders import HEADER_SUFFIXES

_MAX_EXCERPT_LINES = 12
_MAX_EXCERPT_WIDTH = 160
_MAX_EXCERPTS = 4  # for one cause
_LINES_COMPARED = 200  # from the first that differs; an excerpt needs no more, and difflib is slow on whole headers

_COMMENTS = {
    **dict.fromkeys((*HEADER_SUFFIXES, ".rs"), re.compile(r"^\s*//.*\n|/\*.*?\*/", re.MULTILINE)),
    ".py": re.compile(r'^\s*#.*\n|"""(?s:.*?)"""', re.MULTILINE),
}
_DOCUMENTS = (".rst", ".inc", ".md")


@dataclass(frozen=True)
class Difference:
    path: str
    source: str  # the spec that the file comes from, if any
    old: str  # empty where a side lacks the file
    new: str

    def without_prose(self) -> Difference:
        suffix = Path(self.path).suffix
        if suffix in _DOCUMENTS:
            return Difference(self.path, self.source, "", "")
        comments = _COMMENTS.get(suffix)
        old, new = (comments.sub("", text) if comments else text for text in (self.old, self.new))
        return Difference(self.path, self.source, old, new)

    def is_prose(self, renamed: bool) -> bool:
        """Whether only documents and comments differ. Where operands were `renamed`, identifiers may too."""
        code = self.without_prose()
        if code.old == code.new or not renamed:
            return code.old == code.new
        # A longer name may break a line, which adds a comma before a closing bracket.
        old, new = (re.sub(r"[A-Za-z_]\w*|\s+|,(?=\s*[)\]}])", "", text) for text in (code.old, code.new))
        return old == new

    def hunk(self) -> list[str]:
        """The first lines that differ, with one line around them."""
        old, new = self.old.splitlines(), self.new.splitlines()
        same = next((n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
        start = max((min(len(old), len(new)) if same is None else same) - 1, 0)
        was, now = (lines[start : start + _LINES_COMPARED] for lines in (old, new))
        changed = "\n".join(list(difflib.unified_diff(was, now, n=1, lineterm=""))[3:])
        return changed.partition("\n@@")[0].split("\n")


def differences(old: Path, new: Path) -> list[Difference]:
    """Between two output folders, headers first."""
    sources = ownership.owned(old, ["."]) | ownership.owned(new, ["."])
    paths = {path.relative_to(out).as_posix() for out in (old, new) for path in out.rglob("*") if path.is_file()}
    found = []
    for path in sorted(
        paths - {ownership.RECORD}, key=lambda path: (not path.startswith("include/"), path.count("/"), path)
    ):
        before, after = ((out / path).read_bytes().decode() if (out / path).exists() else "" for out in (old, new))
        if before != after:
            found.append(Difference(path, sources.get(path, ""), before, after))
    return found


def unclassified(subject: str, files: Sequence[Difference], cause: str = "") -> Iterator[Change]:
    """One change for the files that start to differ in the same way, and one for the rest if there are many ways."""
    hunks = {file.path: _telling(file).hunk() for file in files}
    groups: dict[tuple[str, ...], list[str]] = {}
    for path, hunk in hunks.items():
        groups.setdefault(tuple(line for line in hunk if line.startswith(("+", "-"))), []).append(path)
    listed = list(groups.values())
    rest = [path for paths in listed[_MAX_EXCERPTS - 1 :] for path in paths]
    for paths in filter(None, [*listed[: _MAX_EXCERPTS - 1], rest]):
        more = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
        detail = f"{cause} It changes {paths[0]}{more}.".lstrip()
        yield Change(subject, UNCLASSIFIED, False, detail=detail, excerpt=_excerpt(paths[0], hunks))


def _telling(file: Difference) -> Difference:
    """The code, where that differs, since a changed comment often comes first and says less."""
    return file if file.is_prose(renamed=False) else file.without_prose()


def _excerpt(path: str, hunks: Mapping[str, list[str]]) -> str:
    lines = hunks[path]
    if len(lines) > _MAX_EXCERPT_LINES:  # some of what goes, and some of what comes
        removed, added = ([line for line in lines if line.startswith(sign)] for sign in "-+")
        lines = [*removed[: _MAX_EXCERPT_LINES // 2], *added[: _MAX_EXCERPT_LINES // 2], " ..."]
    return "\n".join(line if len(line) <= _MAX_EXCERPT_WIDTH else line[:_MAX_EXCERPT_WIDTH] + "..." for line in lines)
