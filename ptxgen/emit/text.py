"""Puts users' prose into C++ comments and RST so that it stays text."""

from __future__ import annotations

import functools
import re
import textwrap
from collections.abc import Iterable


@functools.lru_cache(maxsize=4096)
def comment(text: str, marker: str = "//") -> str:
    """Line comments. A backslash at a line's end, or its trigraph, would swallow the next line of code."""
    lines = textwrap.wrap(" ".join(text.split()), 116, break_long_words=False, break_on_hyphens=False)
    return "\n".join(f"{marker} {line}{' .' * line.endswith(chr(92))}".replace("??", "? ?") for line in lines)


@functools.lru_cache(maxsize=4096)
def rst(text: str) -> str:
    """One line of RST in which `backquoted` text is code and nothing else is markup."""
    pieces = re.split(r"`([^`\s](?:[^`]*[^`\s])?)`", " ".join(text.split()))
    line = ""
    for n, piece in enumerate(pieces):
        if n % 2 == 0:
            line += re.sub(r"([\\*`|@\[\]<>]|_(?![A-Za-z0-9])|:(?! ))", r"\\\1", piece)
        else:
            before = "" if not line or line[-1] in " (" else "\\ "
            after = "" if not pieces[n + 1] or pieces[n + 1][0] in " .,;:)" else "\\ "
            line += f"{before}``{piece}``{after}"
    # A bullet, an enumerator or a directive could start the line.
    return "\\ " + line if re.match(r"\w+[.)]( |$)|(?!``)\W", line) else line


def rst_paragraphs(text: str) -> str:
    return "\n\n".join(rst(paragraph) for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip())


def lines(items: Iterable[str], indent: int = 0) -> str:
    return "\n".join(" " * indent + item if item else "" for item in items)
