"""The braces and directives of a C++ file, as far as they decide where a declaration or an #include can go."""

from __future__ import annotations

import bisect
import itertools
import re
from collections.abc import Iterator
from functools import cached_property

from ptxgen.source.directives import Directives
from ptxgen.source.model import Source
from ptxgen.source.tokens import CHARACTER, COMMENT, DIRECTIVE, STRING, directive_parts

_MARK = re.compile(rf"(?P<directive>{DIRECTIVE})|(?P<comment>{COMMENT})|{STRING}|{CHARACTER}|[{{}};]", re.MULTILINE)


class Structure:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._names: dict[tuple[int, int], set[str]] = {}

    @cached_property
    def directives(self) -> Directives:
        return Directives.read(self.source)

    @cached_property
    def marks(self) -> list[re.Match[str]]:
        """The directives, comments, literals, braces and semicolons."""
        return list(_MARK.finditer(self.source.text))

    @cached_property
    def _blocks(self) -> list[tuple[int, int]]:
        """For each mark, the span of the innermost braces that are open after it."""
        whole = [0, len(self.source.text)]
        stack, found = [whole], []
        for mark in self.marks:
            if mark[0] == "{":
                stack.append([mark.start(), whole[1]])
            elif mark[0] == "}" and len(stack) > 1:
                stack.pop()[1] = mark.end()
            found.append(stack[-1])
        return [(start, end) for start, end in found]

    def _marks_before(self, offset: int) -> int:
        return bisect.bisect_left(self.marks, offset, key=lambda mark: mark.start())

    def marks_from(self, offset: int) -> Iterator[re.Match[str]]:
        return (self.marks[index] for index in range(self._marks_before(offset), len(self.marks)))

    @cached_property
    def _branches(self) -> tuple[list[int], list[tuple[int, ...]]]:
        """Where each directive ends that starts or ends a branch of an `#if`, and `branches_around` from there on."""
        ends, held, stack = [0], list[tuple[int, ...]]([(0,)]), list[int]()
        for mark in (mark for mark in self.marks if mark["directive"]):
            keyword = directive_parts(mark[0])[0]
            if keyword.startswith("el") or keyword == "endif":
                del stack[-1:]
            if keyword.startswith(("if", "el")):
                stack.append(mark.end())
            ends.append(mark.end())
            held.append((0, *itertools.takewhile(lambda start: not self.is_nested(start), stack)))
        return ends, held

    def branches_around(self, offset: int) -> tuple[int, ...]:
        """The start of the file, and that of each `#if` branch around the offset that is outside all braces."""
        ends, held = self._branches
        return held[bisect.bisect_right(ends, offset) - 1]

    def block_at(self, offset: int) -> tuple[int, int]:
        count = self._marks_before(offset)
        return self._blocks[count - 1] if count else (0, len(self.source.text))

    def directive_at(self, offset: int) -> str:
        """The text of the directive that the offset is in, or else nothing."""
        count = self._marks_before(offset)
        return (self.marks[count - 1]["directive"] or "") if count and offset < self.marks[count - 1].end() else ""

    def is_nested(self, offset: int) -> bool:
        return self.block_at(offset) != (0, len(self.source.text))

    def stays_inside(self, start: int, later: int) -> bool:
        """Whether a variable that is declared at `start` is still there at `later`."""
        return self.is_nested(start) and later < self.block_at(start)[1]

    def names_near(self, offset: int) -> set[str]:
        """The names in the block around the offset, and in its head. The caller adds those that it declares there."""
        start, end = block = self.block_at(offset)
        if block not in self._names:
            ends = (mark.end() for mark in reversed(self.marks[: self._marks_before(start)]) if mark[0] in "{};")
            code = re.sub(f"{COMMENT}|{STRING}", " ", self.source.text[next(ends, 0) : end])
            self._names[block] = set(re.findall(r"\w+", code))
        return self._names[block]

    def starts_a_statement(self, offset: int) -> bool:
        """Whether a declaration could stand here, which it cannot as the body of an `if` or a loop."""
        for index in range(self._marks_before(offset) - 1, -1, -1):
            mark = self.marks[index]
            if self.source.text[mark.end() : offset].strip():
                return False
            if not (mark["directive"] or mark["comment"]):
                return mark[0] in "{};"
            offset = mark.start()
        return False
