"""Lays C++ out in lines that a person can read."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Sequence

WIDTH = 120
_CONTINUATION = "    "
# What matters to the choice of a break: strings, brackets, and the separators after which a line may end.
_MARKS = re.compile(r'"(?:[^"\\]|\\.)*"|[(){}]|(?<=\w)<|(?<=\w)>|, | && | \|\| ')


def listed(head: str, items: Sequence[str], tail: str) -> list[str]:
    """A bracketed list on one line, or filled over several."""
    if len(line := f"{head}{', '.join(items)}{tail}") <= WIDTH - 4:
        return [line]
    lines = [head.rstrip(), " "]
    for item in items:
        if len(lines[-1]) + len(item) > WIDTH - 6:
            lines.append(" ")
        lines[-1] += f" {item},"
    return [*lines[:-1], lines[-1][:-1] + tail]


def indented(lines: Iterable[str]) -> list[str]:
    """One level deeper. Preprocessor lines stay at the margin."""
    return [line if line[0] == "#" else f"  {line}" for line in lines]


def fitted(lines: Iterable[str], margin: int = 2) -> list[str]:
    """The lines, with those broken up that would be too long once they are indented by `margin`."""
    width = WIDTH - margin
    result = []
    for line in lines:
        if len(line) <= width or line[0] == "#":
            result.append(line)
        else:
            result += _broken(line, width)
    return result


@functools.lru_cache(maxsize=8192)
def _broken(line: str, width: int) -> list[str]:
    indent = line[: len(line) - len(line.lstrip())] + _CONTINUATION
    lines = []
    while len(line) > width and (parts := _parted(line, width, len(indent))):
        lines.append(parts[0])
        line = indent + parts[1]
    return [*lines, line]


def _parted(line: str, width: int, indent: int) -> tuple[str, str] | None:
    """Breaks after the separator with the fewest brackets around it, or else at a space inside a string."""
    depth, best, string = 0, None, None
    for mark in _MARKS.finditer(line):
        text = mark[0]
        if mark.end() > width + 1:
            string = mark if text[0] == '"' else string
            break
        if text[0] == '"':
            string = mark
        elif text in "({<":
            depth += 1
        elif text in ")}>":
            depth -= 1
        elif mark.end() > width // 4 and (best is None or depth <= best[0]):
            best = depth, mark.end()
    if best:
        return line[: best[1]].rstrip(), line[best[1] :]
    if string is None:
        return None
    start, end = max(string.start(), 2 * indent), min(string.end(), width - 1)
    after_vector = line.rfind("}, ", max(start, width // 2), end)
    space = after_vector + 2 if after_vector > 0 else line.rfind(" ", start, end)
    if space < 0:  # a long opcode stays whole
        space = line.find(" ", max(start, end), string.end())
    return (f'{line[: space + 1]}"', f'"{line[space + 1 :]}') if space > 0 else None
