"""Breaks long lines of C++. Templates write each statement on one line, and pass the text through `fitted`."""

from __future__ import annotations

import functools
import re

WIDTH = 120
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
# What matters to the choice of a break: strings, brackets, and the separators after which a line may end.
# Each choice starts with a plain character, which lets `re` skip the others quickly.
_MARKS = re.compile(rf"{_STRING}|\(|\)|\{{|\}}|<(?![ =])|>(?<![ -]>)|, | && | \|\| ")
_SECTION = re.compile(rf' *:?(?>(?:[^" ]++|{_STRING}|"| (?!:[ )]))+)| :')  # up to a colon of an asm statement


def fitted(text: str) -> str:
    """The text without blank lines, with preprocessor lines at the margin, and with the other long lines broken."""
    lines = []
    for line in text.split("\n"):
        if not (code := line.lstrip()):
            continue
        if code[0] == "#":
            lines.append(code)
        else:
            lines.append(line if len(line) <= WIDTH else _sections(line))
    return "\n".join(lines)


@functools.lru_cache(maxsize=8192)
def _sections(line: str) -> str:
    """Each colon of an asm statement starts a line."""
    if " :" not in line:
        return _broken(line)
    margin = line[: len(line) - len(line.lstrip())]
    first, *others = _SECTION.findall(line)
    return "\n".join(map(_broken, [first, *(f"{margin} {section}" for section in others)]))


@functools.lru_cache(maxsize=8192)
def _broken(line: str) -> str:
    code = line.lstrip()
    margin = line[: len(line) - len(code)]
    indent = margin + ("// " if code.startswith("//") else "  " if code[0] == ":" else "    ")
    lines = []
    while len(line) > WIDTH and (parts := _parted(line, len(indent))):
        lines.append(parts[0])
        line = indent + parts[1]
    return "\n".join([*lines, line])


def _parted(line: str, indent: int) -> tuple[str, str] | None:
    """Breaks after the separator with the fewest brackets around it, or else at a space inside a string."""
    depth, best, string = 0, None, None
    for mark in _MARKS.finditer(line):
        text, end = mark[0], mark.end()
        if end > WIDTH + 1 and (best or string or text[0] == '"'):
            string = mark if text[0] == '"' else string
            break
        if text[0] == '"':
            string = mark
        elif text in "({<":
            depth += 1
        elif text in ")}>":
            depth -= 1
        elif end > WIDTH // 4 and (best is None or depth <= best[0]):
            best = depth, end
    if best:
        return line[: best[1]].rstrip(), line[best[1] :]
    if string is None:
        return None
    start, end = max(string.start(), 2 * indent), min(string.end(), WIDTH - 1)
    after_vector = line.rfind("}, ", max(start, WIDTH // 2), end)
    space = after_vector + 2 if after_vector > 0 else line.rfind(" ", start, end)
    if space < 0:  # a long opcode stays whole
        space = line.find(" ", max(start, end), string.end())
    return (f'{line[: space + 1]}"', f'"{line[space + 1 :]}') if space > 0 else None
