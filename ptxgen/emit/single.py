"""Joins headers into one that includes nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping

from ptxgen.emit.tree import File

_INCLUDE = re.compile(r'^#include "([^"\n]+)"\n', re.MULTILINE)


def _target(path: str, included: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), included))


def reached(files: Mapping[str, File], roots: Iterable[str]) -> set[str]:
    """The paths of the `roots`, and of the files that they include, directly or not."""
    found, pending = set(), list(roots)
    while pending:
        if (path := pending.pop()) in files and path not in found:
            found.add(path)
            pending += (_target(path, name) for name in _INCLUDE.findall(files[path].content.decode()))
    return found


def joined(files: Iterable[File], roots: Iterable[str]) -> str:
    """The `roots` in order. Each header that they include takes the place of its first `#include`."""
    texts = {file.path: file.content.decode().partition("\n")[2] for file in files}  # without its mark
    done: set[str] = set()

    def expand(path: str) -> str:
        def included(line: re.Match[str]) -> str:
            target = _target(path, line[1])
            return expand(target) if target in texts else line[0]

        if path in done:
            return ""
        done.add(path)
        return _INCLUDE.sub(included, texts[path])

    return "".join(map(expand, roots))
