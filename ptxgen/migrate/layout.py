"""Sets new code in the place of an asm statement, with its indentation and its comments."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Sequence

from ptxgen.source.model import Edit, Source
from ptxgen.source.tokens import CHARACTER, COMMENT, STRING, string_value, tokens

WIDTH = 120
_PIECE = re.compile(rf"(?P<comment>{COMMENT})|(?P<string>{STRING})|{CHARACTER}")
_BREAK = re.compile(rf"(?:{STRING}|{CHARACTER}|[^,]|,(?! ))+,?")


def one_line(expression: str) -> str:
    """Without its comments and line breaks."""
    return "".join(" " * token.spaced + token.text for token in tokens(expression, 0, len(expression))).strip()


def comments(statement: str) -> list[str]:
    """Those of the C++, and those inside the PTX."""
    found = []
    for piece in _PIECE.finditer(statement):
        if piece["comment"]:
            found.append(piece[0])
        elif piece["string"] and "/" in piece[0]:
            found += re.findall(r"//[^\n]*|/\*.*?\*/", string_value(piece[0]))
    return [comment.rstrip().rstrip("\\").rstrip() for comment in found]


def python_comments(call: str) -> list[str]:
    """Those of the Python, and those inside the PTX."""
    found = []
    for token in tokenize.generate_tokens(io.StringIO(call).readline):
        if token.type == tokenize.COMMENT:
            found.append(token.string.rstrip())
        elif token.type == tokenize.STRING and token.string[0] in "'\"rR" and "//" in token.string:
            found += [f"#{comment.rstrip()}" for comment in re.findall(r"//([^\r\n]*)", ast.literal_eval(token.string))]
    # What was an escape, such as \ud800, stays one, since the file's encoding may not have that character.
    return [re.sub(r"[^\t -~]", lambda c: c[0] if c[0] in call else ascii(c[0])[1:-1], text) for text in found]


def edit(source: Source, start: int, end: int, lines: Sequence[str], *, in_macro: bool, is_scoped: bool) -> Edit:
    """`is_scoped` puts several statements in braces, so that they still are one and their variables end there."""
    text = source.text
    line_start = text.rfind("\n", 0, start) + 1
    before, line_end = text[line_start:start], text.find("\n", end) + 1 or len(text)
    indent = before[: len(before) - len(before.lstrip())]
    newline = "\r\n" if text[:line_end][-2:] == "\r\n" else "\n"
    step = "\t" if "\t" in indent else "  " if len(indent) % 4 else "    "
    kept = comments(text[start:end])
    semicolon = re.match(r"[ \t]*;|\s*\n[ \t]*;", text[end : end + 200])
    is_expression = len(lines) == 1 and not re.match(r"(if|while|const) |auto& |[\w:<>]+ \w+[ {;]", lines[0])
    if is_expression:
        lines = [lines[0].removesuffix(";")]
    elif semicolon:
        end += semicolon.end()
    if not (lines or kept) and semicolon and not (before.strip() or text[end:line_end].strip()):
        return Edit(line_start, max(line_end, end), "")
    opening, closing = ("{", "}") if semicolon else ("do {", "} while (0)")
    if in_macro:
        inline = [f"/* {re.sub(r'^/[/*]+|[*]/', '', one_line_comment(comment)).strip()} */" for comment in kept]
        return Edit(start, end, " ".join([*inline, *(lines if is_expression else (opening, *lines, closing))]))
    if is_expression or not is_scoped or (semicolon and len(lines) == 1 and lines[0].startswith("while ")):
        rows = [row for line in lines for row in wrapped(line, len(before), step)]
    elif len(lines) == 1 and len(before) + len(lines[0]) + 4 <= WIDTH:
        rows = [f"{opening} {lines[0]} {closing}"]
    else:
        body = (step + row for line in lines for row in wrapped(line, len(indent + step), step))
        rows = [opening, *body, closing]
    return Edit(start, end, (newline + indent).join([*kept, *(rows or [""])]))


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
