"""Adds the #include lines that a file's new calls need."""

from __future__ import annotations

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ptxgen.migrate.structure import Structure
from ptxgen.source import conditions
from ptxgen.source.model import Condition, Edit
from ptxgen.source.tokens import directive_parts

_CODE = re.compile(r"\S")
_DEVICE_PASS = Condition("defined(__CUDA_ARCH__)", True)


def edits(structure: Structure, needs: Mapping[int, Collection[str]]) -> Iterator[Edit]:
    """`needs` has the headers that each place needs. Only the builds that compile one of those places read them.

    The lines go at the top of the `#if` branch that holds the places. An `#if` inside a function or a namespace can
    hold no #include, so it is repeated around them.
    """
    branches: dict[int, list[int]] = defaultdict(list)
    enclosing = {offset: structure.branches_around(offset) for offset in needs}
    innermost = {starts[-1] for starts in enclosing.values()}
    for offset, starts in enclosing.items():
        branches[next(start for start in starts if start in innermost)].append(offset)
    for start, offsets in branches.items():
        headers = {header for offset in offsets for header in needs[offset]}
        yield from filter(None, [_edit(structure, start, offsets, headers)])


def _edit(structure: Structure, start: int, uses: Sequence[int], headers: set[str]) -> Edit | None:
    text, directives = structure.source.text, structure.directives
    needed = [directives.conditions_at(offset) for offset in uses]
    shared = [condition for condition in needed[0] if all(condition in own for own in needed)]
    position, follows, present = _top(structure, start, shared)
    spelled = (_named(header, structure.source.path) for header in sorted(headers))
    if not (lines := [f"#include {name}" for name in spelled if name[1:-1] not in present]):
        return None
    there = directives.conditions_at(position)
    guard = [own for own in shared if own not in there and _is_settled(own, structure, position, max(uses))]
    is_hidden = all(conditions.exclude_host_pass(own, lambda name: False) for own in needed)
    if is_hidden and not conditions.exclude_host_compiler((*there, *guard)):
        guard.append(_DEVICE_PASS)
    if guard:
        lines = [f"#if {' && '.join(_spelled(own, is_alone=len(guard) == 1) for own in guard)}", *lines, "#endif"]
    newline = line_ending(text)
    block = "".join(line + newline for line in lines)
    if position == 0:
        return Edit(0, 0, block + newline)
    if text[position - 1] != "\n":  # the file ends here
        return Edit(position, position, newline + block)
    return Edit(position, position, block if follows in ("include", "") else newline + block)


def _named(header: str, includer: Path) -> str:
    """A header that is given by its absolute path is named from the including file, which so needs no -I."""
    if not Path(header).is_absolute():
        return f"<{header}>"
    return f'"{Path(os.path.relpath(header, os.path.realpath(includer.parent))).as_posix()}"'


def _is_settled(condition: Condition, structure: Structure, start: int, end: int) -> bool:
    """Whether its macros are the compiler's own, or nothing between the two places can define them."""
    names = conditions.names(condition)
    if any(name in structure.directives.macros for name in names):
        return False
    between = itertools.takewhile(lambda mark: mark.start() < end, structure.marks_from(start))
    includes = (mark for mark in between if mark["directive"] and "include" in mark[0])
    return all(name.startswith("__") for name in names) or not any(includes)


def _spelled(condition: Condition, is_alone: bool) -> str:
    if not condition.written:
        return condition.text if condition.holds else f"!{condition.text}"
    bracketed = f"({condition.written})"
    return (condition.written if is_alone else bracketed) if condition.holds else f"!{bracketed}"


def line_ending(text: str) -> str:
    return found[0] if (found := re.search(r"\r?\n", text)) else "\n"


def _top(structure: Structure, start: int, holding: Collection[Condition]) -> tuple[int, str, set[str]]:
    """The best place before the first code or macro of a branch, what it follows, and the headers included up to there.

    A macro ends the search because it might change the headers, as `#define inline __device__ inline` would.
    """
    text, directives = structure.source.text, structure.directives
    position, follows, present = _after_line(text, start) if start else 0, "", set()
    previous_end, is_first_comment, floor = start, not start, directives.conditions_at(start)
    for mark in structure.marks_from(start):
        if _CODE.search(text, previous_end, mark.start()) or not (mark["directive"] or mark["comment"]):
            break
        previous_end, end = mark.end(), _after_line(text, mark.end())
        if mark["comment"]:
            # The licence, which ends at the first empty line. A comment that code follows at once is that code's.
            if is_first_comment and re.match(r"[ \t\r]*\n[ \t\r]*[\n#]", text[mark.end() : mark.end() + 200]):
                position, follows, is_first_comment = end, "comment", False
            continue
        is_first_comment = False
        keyword, rest = directive_parts(mark[0])
        here = directives.conditions_at(mark.end())
        is_guard = keyword == "define" and Condition(f"defined({rest.partition(' ')[0]})", False) in holding
        if (keyword == "define" and not is_guard) or here[: len(floor)] != floor:
            break
        if keyword == "include" and all(condition in holding for condition in here):
            present.add(rest.strip('<>"'))
        if here == floor and (keyword == "include" or (follows != "include" and (is_guard or keyword == "pragma"))):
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
                entry = structure.source.path, name, mark.start(), structure.is_enclosed(mark.start())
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
