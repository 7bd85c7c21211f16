"""Sets new code in the place of an asm statement, with its indentation and its comments."""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ptxgen.migrate.registers import Line
from ptxgen.source.model import Edit, Source
from ptxgen.source.tokens import CHARACTER, COMMENT, STRING, string_value, tokens

WIDTH = 120
_PIECE = re.compile(rf"(?P<comment>{COMMENT})|(?P<string>{STRING})|{CHARACTER}")
_BREAK = re.compile(rf"(?:{STRING}|{CHARACTER}|[^,]|,(?! ))+,?")


def one_line(expression: str) -> str:
    """Without its comments and line breaks."""
    return "".join(" " * token.spaced + token.text for token in tokens(expression, 0, len(expression))).strip()


@dataclass(frozen=True)
class _Comment:
    text: str
    offset: int
    is_trailing: bool  # code stands before it on its line


def _comments(source: Source, start: int, end: int) -> list[_Comment]:
    """Those of the C++, and those inside the PTX."""
    found: list[tuple[str, int]] = []
    for piece in _PIECE.finditer(source.text, start, end):
        if piece["comment"]:
            found.append((piece[0], piece.start()))
        elif piece["string"] and "/" in piece[0]:
            offset = piece.start()
            for comment in re.findall(r"//[^\n]*|/\*.*?\*/", string_value(piece[0])):
                offset = max(source.text.find(comment[:2], offset + 1, piece.end()), offset)
                found.append((comment, offset))
    return [
        _Comment(text.rstrip().rstrip("\\").rstrip(), offset, bool(_before(source, offset).strip(' \t"')))
        for text, offset in found
    ]


def _before(source: Source, offset: int) -> str:
    """The start of the offset's line."""
    return source.text[source.text.rfind("\n", 0, offset) + 1 : offset]


def edit(source: Source, start: int, end: int, lines: Sequence[Line], *, in_macro: bool, is_scoped: bool) -> Edit:
    """`is_scoped` makes one statement of the lines, in braces, so that their variables end there."""
    text, before = source.text, _before(source, start)
    line_end = text.find("\n", end) + 1 or len(text)
    indent = before[: len(before) - len(before.lstrip())]
    newline = "\r\n" if text[line_end - 2 : line_end] == "\r\n" else "\n"
    step = "\t" if "\t" in indent else "  " if len(indent) % 4 else "    "
    comments, codes = _comments(source, start, end), [line.text for line in lines]
    semicolon = re.match(r"\s*;", text[end : end + 200])
    is_expression = len(lines) == 1 and lines[0].is_expression
    if is_expression:
        codes = [codes[0].removesuffix(";")]
    elif semicolon:
        end += semicolon.end()
    opening, closing = ("{", "}") if semicolon else ("do {", "} while (0)")
    if in_macro:
        inline = [f"/* {re.sub(r'^/[/*]+|[*]/', '', one_line_comment(own.text)).strip()} */" for own in comments]
        return Edit(start, end, " ".join([*inline, *(codes if is_expression else (opening, *codes, closing))]))
    if not (lines or comments or is_scoped) and semicolon and not (before.strip() or text[end:line_end].strip()):
        return Edit(start - len(before), max(line_end, end), "")
    above = [comment.text for comment in comments]
    if is_expression or not is_scoped or (semicolon and len(lines) == 1 and codes[0].startswith("while ")):
        rows = [*above, *([row for code in codes for row in wrapped(code, len(before), step)] or [""])]
    elif len(lines) <= 1 and len(before) + len("".join(codes)) + 4 <= WIDTH:
        rows = [*above, " ".join([opening, *codes, closing]) if codes else opening + closing]
    else:
        body = _commented(lines, comments, len(indent + step), step)
        rows = [opening, *(step + row for row in body), closing]
    return Edit(start, end, (newline + indent).join(rows))


def _commented(lines: Sequence[Line], comments: Sequence[_Comment], column: int, step: str) -> Iterator[str]:
    """A comment goes behind the code of the instruction that it followed, or above that of the one that it preceded."""
    placed = [(line.offset, number) for number, line in enumerate(lines) if line.offset is not None]
    above: dict[int, list[str]] = defaultdict(list)
    behind: dict[int, list[str]] = defaultdict(list)
    for comment in comments:
        following = bisect.bisect(placed, (comment.offset, 0))
        if comment.is_trailing and following and "\n" not in comment.text:
            behind[placed[following - 1][1]].append(comment.text)
        else:
            above[placed[following][1] if following < len(placed) else 0].append(comment.text)
    for number, line in enumerate(lines):
        *rows, last = wrapped(line.text, column, step)
        yield from (*above[number], *rows, "  ".join([last, *behind[number]]))


def one_line_comment(comment: str) -> str:
    return " ".join(re.sub(r"\\\r?\n", " ", comment).split())


def wrapped(line: str, column: int, step: str) -> list[str]:
    """Breaks it after commas."""
    rows = [""]
    for piece in (found[0] for found in _BREAK.finditer(line)):
        if rows[-1] and column + len(rows[-1]) + len(piece) > WIDTH:
            rows.append(step + piece.lstrip())
        else:
            rows[-1] += piece
    return rows
