"""Joins headers into one that includes nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping

from ptxgen import ownership
from ptxgen.errors import InputError
from ptxgen.outputs.cuda import portable
from ptxgen.outputs.environment import Templates
from ptxgen.outputs.tree import File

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
    texts = {file.path: file.content.decode() for file in files}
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


def takes(file: File, folder: str) -> bool:
    """Whether the single header has this support file. `folder` is that of the headers."""
    name = file.path.removeprefix(f"{folder}/").removesuffix(".cuh")
    return file.path.endswith(".cuh") and name not in portable.HEADERS


def named(name: str, text: str, templates: Templates, variables: Mapping[str, object]) -> File:
    """It always has a mark, since its folder is no output folder and so has no record."""
    if name.split() != [name] or name.endswith((".json", ".rst", ".inc")):
        raise InputError.of(f"give the single header a name such as ptx.cuh, without spaces, not {name!r}")
    mark = ownership.mark(name)
    banner = templates.render("cuda/banner.j2", **variables, mark=mark, path=name)
    if ownership.marked_source(banner.encode(), name) is None:
        banner = f"// {mark}\n{banner}"
    return File(name, (banner + text.rstrip("\n") + "\n").encode())
