"""Reads the errors that nvcc, ptxas, gcc and clang print."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

Line = tuple[Path, int]  # the path is a real one

_DIAGNOSTIC = re.compile(
    r"(?:^|[:;]\s+|^\w+ )(?:fatal |catastrophic )?(error|fatal|warning)(?: #[\w-]+)?\s*: (.*)", re.I
)
_LINE = re.compile(r"^(/.*?)(?:\((\d+)\)|:(\d+)(?::\d+)?):")
_LINE_IN_WORDS = re.compile(r"at line (\d+) of (/.*)$")
_INCLUDED_FROM = re.compile(r"^(?:In file included|\s+) from (/.*?):(\d+)")
_REQUIRED_FROM = re.compile(r":\d+:\s+required (from|by)")  # gcc prints this before the error, not after


@dataclass
class Error:
    message: str = ""
    lines: list[Line] = field(default_factory=list)  # its own first, then those of its notes and instantiations
    included_from: list[Line] = field(default_factory=list)  # the nearest first; only gcc and clang say it


class Failure(Exception):
    """A program failed. Its argument is what the program printed."""

    @cached_property
    def errors(self) -> list[Error]:
        """At least one."""
        errors: list[Error] = []
        current, coming = Error(), Error()
        for text in str(self).splitlines():
            if found := _INCLUDED_FROM.match(text):
                # clang starts at the source file. gcc ends there, and indents all lines but the first.
                place = len(coming.included_from) if text.startswith(" ") else 0
                coming.included_from.insert(place, _line(found[1], found[2]))
            elif _REQUIRED_FROM.search(text):
                coming.lines += _lines(text)
            elif not text.startswith(" ") and (found := _DIAGNOSTIC.search(text)):
                current, coming = Error(found[2].strip(), _lines(text) + coming.lines, coming.included_from), Error()
                if found[1].lower() != "warning":
                    errors.append(current)
            else:
                current.lines += _lines(text)
        return errors or [Error(str(self).strip().rpartition("\n")[2])]


def _lines(text: str) -> list[Line]:
    if found := _LINE.match(text):
        return [_line(found[1], found[2] or found[3])]
    return [_line(found[2], found[1])] if (found := _LINE_IN_WORDS.search(text)) else []


def _line(path: str, number: str) -> Line:
    return Path(os.path.realpath(path)), int(number)
