"""The braces and directives of a C++ file, as far as they decide where a declaration or an #include can go."""

from __future__ import annotations

import bisect
import re
from collections.abc import Callable
from functools import cached_property

from ptxgen.source import cxx
from ptxgen.source.model import Condition, Source
from ptxgen.source.tokens import CHARACTER, COMMENT, DIRECTIVE, STRING

_MARK = re.compile(rf"(?P<directive>{DIRECTIVE})|(?P<comment>{COMMENT})|{STRING}|{CHARACTER}|[{{}};]", re.MULTILINE)


class Structure:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._names: dict[tuple[int, int], set[str]] = {}

    @cached_property
    def conditions_at(self) -> Callable[[int], tuple[Condition, ...] | None]:
        return cxx.conditions_at(self.source)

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
