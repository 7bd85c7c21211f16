"""Reads a YAML file into plain text values, and remembers where each one stands."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ptxgen.errors import InputError, Location

MAX_BYTES = 1 << 20
MAX_DEPTH = 20
MAX_VALUES = 50_000

Keys = tuple[str | int, ...]


class _Node(NamedTuple):
    value: str | list[_Node] | dict[str, tuple[Location, _Node]]
    where: Location
    size: int = 1
    depth: int = 0
    keeps_lines: bool = False  # text that starts with `|`


@dataclass(frozen=True)
class Document:
    """A file's content. Every scalar is the text that was typed, so `8.10` and `no` stay as they are."""

    data: Any
    _root: _Node

    def at(self, *keys: str | int, key: bool = False) -> Location:
        """The place of the value under `keys` (or of its key), or of the nearest enclosing value."""
        where, node = self._find(keys)
        return where if key else node.where

    def lines(self, *keys: str | int) -> list[Location]:
        """The place of each line of the text under `keys`. Only a `|` block has more than one."""
        _, node = self._find(keys)
        if not node.keeps_lines:
            return [node.where]
        return [Location(node.where.path, node.where.line + 1 + n) for n in range(str(node.value).count("\n") + 1)]

    def _find(self, keys: Keys) -> tuple[Location, _Node]:
        node, where = self._root, self._root.where
        for step in keys:
            if isinstance(node.value, dict) and isinstance(step, str) and step in node.value:
                where, node = node.value[step]
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                where = node.where
        return where, node


def read(path: Path) -> Document:
    return parse(content_of(path), str(path))


def content_of(path: Path) -> bytes:
    """Up to one byte past the limit."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError.of(f"cannot read the file: {error.strerror}", Location(str(path))) from None


def parse(content: bytes, name: str) -> Document:
    if len(content) > MAX_BYTES:
        raise InputError.of(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB", Location(name))
    if conflict := re.search(rb"^(<{7}|>{7})( |\r?$)", content, re.MULTILINE):
        line = content.count(b"\n", 0, conflict.start()) + 1
        raise InputError.of("unresolved merge conflict", Location(name, line))
    try:
        root = _Composer(yaml.parse(content, yaml.CBaseLoader), name).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, content, name) from None
    except yaml.reader.ReaderError as error:
        where = Location(name, content.count(b"\n", 0, error.position) + 1)
        raise InputError.of(f"not UTF-8 or UTF-16 text: {error.reason}", where) from None
    return Document(_plain(root), root)


def _syntax_error(error: yaml.MarkedYAMLError, content: bytes, name: str) -> InputError:
    mark = error.problem_mark
    where = Location(name, mark.line + 1, mark.column + 1) if mark else Location(name)
    line = b"".join(content.splitlines()[where.line - 1 : where.line])
    if re.match(rb" *\t", line):
        return InputError.of("a tab indents this line; YAML takes spaces only", where)
    if line.startswith(b"```"):
        return InputError.of("this line is a Markdown fence, and no part of the YAML; delete it", where)
    # To YAML such a space is a letter, so the error shows on its line or on the next.
    for number, text in list(enumerate(content.decode(errors="replace").split("\n"), 1))[max(where.line - 2, 0) :][:2]:
        if space := re.match(r"(?: *(?:- )*(?:[\w.-]+:|-)?)([^\S\x00-\x7f])", text):
            cause = f"{unicodedata.name(space[1], 'odd space').lower()} (U+{ord(space[1]):04X})"
            return InputError.of(
                f"a {cause} stands where YAML needs a plain space", Location(name, number, space.end())
            )
    hint = "; quote text that holds ': '" if "mapping values" in str(error.problem) else ""
    return InputError.of(f"not valid YAML: {error.problem}{hint}", where)


def _plain(node: _Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain(child) for key, (_, child) in node.value.items()}
    return [_plain(child) for child in node.value] if isinstance(node.value, list) else node.value


class _Composer:
    """Builds nodes from parser events, so that limits apply before aliases are expanded."""

    def __init__(self, events: Iterator[Any], name: str) -> None:
        self.events, self.name = events, name
        self.anchors: dict[str, _Node] = {}

    def place(self, event: Any) -> Location:
        return Location(self.name, event.start_mark.line + 1, event.start_mark.column + 1)

    def document(self) -> _Node:
        roots = [self.node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        if not roots:
            raise InputError.of("the file is empty", Location(self.name))
        if extra := [root for root in roots[1:] if root.value]:
            raise InputError.of("a second YAML document starts here; a file holds one", extra[0].where)
        return roots[0]

    def node(self, event: Any, depth: int) -> _Node:
        where = self.place(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError.of(f"no finished anchor is named {event.anchor!r}", where)
            node = self.anchors[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            node = _Node(event.value, where, keeps_lines=event.style == "|")
        else:
            node = self.collection(event, where, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def collection(self, start: Any, where: Location, depth: int) -> _Node:
        children, size, below = [], 1, 0
        while depth + below <= MAX_DEPTH and not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            children.append(child := self.node(event, depth))
            size, below = size + child.size, max(below, child.depth)
            if size > MAX_VALUES:
                raise InputError.of(f"more than the limit of {MAX_VALUES:,} values, aliases expanded", where)
        if depth + below > MAX_DEPTH:
            raise InputError.of(f"nested deeper than the limit of {MAX_DEPTH} levels", where)
        value = children if isinstance(start, yaml.SequenceStartEvent) else _mapping(children)
        return _Node(value, where, size, below + 1)


def _mapping(children: list[_Node]) -> dict[str, tuple[Location, _Node]]:
    entries: dict[str, tuple[Location, _Node]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise InputError.of("a key must be plain text; quote it if it starts with { or [", key.where)
        if key.value in entries:
            first = entries[key.value][0].line
            raise InputError.of(f"duplicate key {key.value!r}, first given on line {first}", key.where)
        entries[key.value] = (key.where, value)
    if "<<" not in entries:
        return entries
    where, merged = entries.pop("<<")
    inherited: dict[str, tuple[Location, _Node]] = {}
    for source in merged.value if isinstance(merged.value, list) else [merged]:
        if not isinstance(source.value, dict):
            raise InputError.of("'<<' merges a mapping or a list of mappings", where)
        inherited |= {name: entry for name, entry in source.value.items() if name not in inherited}
    return inherited | entries
