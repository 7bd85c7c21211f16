"""Turns the edits of a file into changes of whole lines, and those into a patch. It takes linear time."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ptxgen.source import files
from ptxgen.source.model import Edit

CONTEXT = 3


@dataclass(frozen=True)
class Change:
    """Puts `lines` in the place of the old lines from `start` up to `end`, counted from 0."""

    start: int
    end: int
    lines: list[str]


def lines_of(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def changes(old: Sequence[str], edits: Iterable[Edit]) -> Iterator[Change]:
    starts = [0, *accumulate(map(len, old))]
    last = len(old) if not old or old[-1].endswith("\n") else len(old) - 1  # the line that the end of the text is in
    runs: list[tuple[int, int, list[Edit]]] = []  # edits that share lines
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        first, final = (min(bisect.bisect_right(starts, offset) - 1, last) for offset in (edit.start, edit.end))
        start, end, members = runs.pop() if runs and first < runs[-1][1] else (first, final + 1, [])
        members.append(edit)
        runs.append((start, max(end, final + 1), members))
    for start, end, members in runs:
        before, shift = old[start:end], starts[start]
        moved = [Edit(edit.start - shift, edit.end - shift, edit.text) for edit in members]
        after = lines_of(files.edited("".join(before), moved))
        tail = _common(before[::-1], after[::-1])
        before, after = before[: len(before) - tail], after[: len(after) - tail]
        head = _common(before, after)
        if before != after:
            yield Change(start + head, start + len(before), after[head:])


def _common(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines they both start with."""
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def hunks(text: str, edits: Iterable[Edit]) -> Iterator[str]:
    """The lines of a unified diff that follow the file's names."""
    old = lines_of(text)
    groups: list[list[Change]] = []
    for change in changes(old, edits):
        if groups and change.start - groups[-1][-1].end <= 2 * CONTEXT:
            groups[-1].append(change)
        else:
            groups.append([change])
    grown = 0
    for group in groups:
        start, end = max(group[0].start - CONTEXT, 0), min(group[-1].end + CONTEXT, len(old))
        growth = sum(len(change.lines) - (change.end - change.start) for change in group)
        yield f"@@ -{_range(start, end - start)} +{_range(start + grown, end - start + growth)} @@\n"
        grown += growth
        for line in _body(old, group, start, end):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _body(old: Sequence[str], group: Sequence[Change], position: int, end: int) -> Iterator[str]:
    added: list[str] = []  # held back, so that changes of neighbouring lines read as one
    for change in group:
        if change.start > position:
            yield from added
            added = []
            yield from (f" {line}" for line in old[position : change.start])
        yield from (f"-{line}" for line in old[change.start : change.end])
        added += [f"+{line}" for line in change.lines]
        position = change.end
    yield from added
    yield from (f" {line}" for line in old[position:end])


def _range(start: int, length: int) -> str:
    if length == 1:
        return str(start + 1)
    return f"{start + 1 if length else start},{length}"
