"""The preprocessor's view of C++: its tokens, and the directives of a file.

A grammar cannot see into a `#define`, or past a macro that stands for a string, so asm statements are read from these.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

COMMENT = r"//(?>(?:[^\\\n]++|\\\r?\n|\\)*)|/\*(?s:.*?)(?:\*/|\Z)"
_QUOTED = r'"(?>(?:[^"\\\n]++|\\\r?\n|\\.)*)"'
STRING = r'(?:u8|[uUL])?R"(?P<fence>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)|' + _QUOTED
CHARACTER = r"(?<![0-9a-fA-F])'(?:[^'\\\n]|\\.){1,10}'"
DIRECTIVE = rf'^[ \t]*\#(?>(?:[^\\/"\n]++|\\\r?\n|{COMMENT}|{_QUOTED}|[^\n])*)'

_TOKEN = re.compile(
    rf"(?P<directive>{DIRECTIVE})|(?P<space>[ \t]+|\\\r?\n|\s|{COMMENT})|(?P<string>{STRING})|(?P<name>[A-Za-z_]\w*)"
    rf"|(?P<other>[0-9][\w.']*|{CHARACTER}|\#\#|\.\.\.|.)",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\(\r?\n|x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "\n": "", "\r\n": ""}


class Token(NamedTuple):
    kind: str  # directive, string, name or other
    text: str
    start: int
    end: int
    spaced: bool = False  # whether space comes before it
    macros: frozenset[str] = frozenset()  # those whose expansion made it, which it does not call again


def tokens(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """With `end`, the text is the inside of a directive, where a `#` that starts a line is an operator."""
    spaced = False
    for found in _TOKEN.finditer(text, start, len(text) if end is None else end):
        kind = found.lastgroup or ""
        if kind == "directive" and end is not None:
            mark = text.index("#", found.start())
            after = mark + (2 if text.startswith("##", mark) else 1)
            yield Token("other", text[mark:after], mark, after, True)
            yield from tokens(text, after, end)
            return
        if kind != "space":
            yield Token(kind, found[0], found.start(), found.end(), spaced)
        spaced = kind == "space"


def string_value(literal: str) -> str:
    if not literal.startswith('"'):
        return literal[literal.index("(") + 1 : literal.rfind(")")]
    return _ESCAPE.sub(_unescaped, literal[1:-1]) if "\\" in literal else literal[1:-1]


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if code[0] == "x" and code[1:] else _ESCAPED.get(code, code)


def directive_parts(directive: str) -> tuple[str, str]:
    """Its keyword, and the rest on one line without comments."""
    plain = re.sub(rf"\\\r?\n|{COMMENT}", " ", directive)
    found = re.match(r"\s*#\s*(\w*)(.*)", plain, re.DOTALL)
    assert found
    return found[1], " ".join(found[2].split())
