"""Joins headers into one that includes nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from ptxgen.emit.tree import File

_INCLUDE = re.compile(r'^#include "([^"\n]+)"\n', re.MULTILINE)


def joined(files: Iterable[File], roots: Iterable[str]) -> str:
    """The `roots` in order. Each header that they include takes the place of its first `#include`."""
    texts = {file.path: file.content.decode().partition("\n")[2] for file in files}  # without its mark
    done: set[str] = set()

    def expand(path: str) -> str:
        def included(line: re.Match[str]) -> str:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), line[1]))
            return expand(target) if target in texts else line[0]

        if path in done:
            return ""
        done.add(path)
        return _INCLUDE.sub(included, texts[path])

    return "".join(map(expand, roots))
