"""Adds the #include lines that a file's new calls need."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ptxgen.migrate.structure import Structure
from ptxgen.source.model import Condition, Edit
from ptxgen.source.tokens import directive_parts


def edit(structure: Structure, headers: Iterable[str], uses: Collection[int]) -> Edit | None:
    """Puts them after the file's first includes, outside any #if that one of the `uses` is outside of."""
    text = structure.source.text
    needed = [set(structure.conditions_at(offset) or ()) for offset in uses]
    position, rank, present = _top(structure, set.intersection(*needed))
    if not (missing := sorted(set(headers) - present)):
        return None
    newline = line_ending(text)
    lines = "".join(f"#include <{header}>{newline}" for header in missing)
    if position == 0:
        return Edit(0, 0, lines + newline)
    if not text[:position].endswith("\n"):  # the file ends here
        return Edit(position, position, newline + lines)
    return Edit(position, position, lines if rank == "include" else newline + lines)


def line_ending(text: str) -> str:
    return found[0] if (found := re.search(r"\r?\n", text)) else "\n"


def _top(structure: Structure, holding: set[Condition]) -> tuple[int, str, set[str]]:
    """The best place before the first code or macro, what it follows, and the headers that are included up to there.

    A macro ends the search because it might change the headers, as `#define inline __device__ inline` would.
    """
    text, position, follows, present, previous_end = structure.source.text, 0, "", set(), 0
    is_first_comment = True
    for mark in structure.marks:
        gap = text[previous_end : mark.start()]
        if gap.strip() or not (mark["directive"] or mark["comment"]):
            break
        previous_end, end = mark.end(), _after_line(text, mark.end())
        if mark["comment"]:
            # The licence, which ends at the first empty line. A comment that code follows at once is that code's.
            if is_first_comment and re.match(r"[ \t\r]*\n[ \t\r]*[\n#]", text[mark.end() :][:200]):
                position, follows, is_first_comment = end, "comment", False
            continue
        is_first_comment = False
        keyword, rest = directive_parts(mark[0])
        conditions = structure.conditions_at(mark.end())
        is_guard = keyword == "define" and Condition(f"defined({rest.partition(' ')[0]})", False) in holding
        if keyword == "define" and not is_guard:
            break
        if conditions is not None and holding.issuperset(conditions):
            if keyword == "include":
                present.add(rest.strip('<>"'))
            if keyword == "include" or (follows != "include" and (is_guard or keyword.startswith(("if", "pragma")))):
                position, follows = end, keyword
    return position, follows, present


def _after_line(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)


class Includers:
    """Finds the files that include another inside a class or a namespace.

    An #include in such a fragment would land inside those braces. It does nothing there once the including file has
    the same line at its top.
    """

    def __init__(self) -> None:
        self._by_name: dict[str, list[tuple[Path, str, int, bool]]] = defaultdict(list)

    def note(self, structure: Structure) -> None:
        for mark in (mark for mark in structure.marks if mark["directive"] and "include" in mark[0]):
            keyword, rest = directive_parts(mark[0])
            if keyword == "include":
                name = rest.strip('<>"')
                entry = structure.source.path, name, mark.start(), structure.is_nested(mark.start())
                self._by_name[name.rpartition("/")[2]].append(entry)

    def around(self, path: Path) -> Iterator[tuple[Path, int]]:
        """Each file that has this one inside braces, directly or through others, and the place of that #include."""
        pending, seen = [path], {path}
        for current in pending:
            real = os.path.realpath(current)
            for includer, name, offset, is_nested in self._by_name.get(current.name, ()):
                beside = includer.parent / name
                if os.path.realpath(beside) == real if os.path.lexists(beside) else real.endswith(f"/{name}"):
                    if is_nested:
                        yield includer, offset
                    if includer not in seen:
                        seen.add(includer)
                        pending.append(includer)
