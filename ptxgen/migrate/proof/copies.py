"""The texts that are built in place of a user's file, and what the compiler makes of their markers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from ptxgen.build.machine_code import stable_name
from ptxgen.migrate import patch
from ptxgen.source import files
from ptxgen.source.model import Edit

_UP_TO_THE_TEXT = re.compile(r"(?>(?:/\*.*?\*/|//[^\n]*|[^(])*)\(", re.DOTALL)
_MARKER = re.compile(r"/\*ptxgen:(\d+)\*/")
_FUNCTION = re.compile(
    r"^(?:\.\w+\s+)*?\.(?:entry|func)\s+(?:\.attribute\S*\s*)?(?:\([^)]*\)\s*)?([\w$]+)", re.MULTILINE
)
# Comments, variables and debug data name functions without calling them.
_NO_CODE = re.compile(r"//.*|^(?:\.\w+ )?\.(?:global|const) .*|^[ \t]*\.section\s(?s:.*)", re.MULTILINE)
_ENDS_A_BRANCH = re.compile(r"\s*#\s*(else|elif|endif)")


def with_old_line_numbers(text: str, edits: Iterable[Edit]) -> str:
    """The edited text, with `#line` wherever its lines have moved.

    So `__LINE__` in an assert or in a kernel's name stays as it was, and an error names a line of the user's file.
    """
    if re.search(r"^[ \t]*#[ \t]*(line\b|\d)", text, re.MULTILINE):  # it has a numbering of its own
        return files.edited(text, edits)
    parts: list[str] = []
    counted: int | None = 1  # the number that the compiler will give the next line
    has_moved = False
    for number, line in _numbered(patch.lines_of(text), edits):
        is_continued = bool(parts) and parts[-1].rstrip().endswith("\\")
        if counted != number and not is_continued:
            parts.append(f"#line {number}\n")
            counted, has_moved = number, True
        parts.append(line)
        # A `#line` in a branch that is not taken has no effect.
        counted = None if counted is None or (has_moved and _ENDS_A_BRANCH.match(line)) else counted + 1
    return "".join(parts)


def _numbered(old: list[str], edits: Iterable[Edit]) -> Iterator[tuple[int, str]]:
    position = 0
    for change in patch.changes(old, edits):
        yield from enumerate(old[position : change.start], position + 1)
        for number, line in enumerate(change.lines, change.start + 1):
            yield max(min(number, change.end), 1), line
        position = change.end
    yield from enumerate(old[position:], position + 1)


def with_markers(text: str, numbers: Mapping[int, int]) -> str:
    """The text with a PTX comment in each asm statement. `numbers` has the comment's number by the statement's offset.

    Such a copy is never measured, since the compiler merges equal statements only while their texts are equal.
    """
    openings = ((_UP_TO_THE_TEXT.match(text, start), number) for start, number in numbers.items())
    return files.edited(text, [Edit(at.end(), at.end(), f'"/*ptxgen:{n}*/" ') for at, n in openings if at])


def markers_by_function(ptx: str) -> dict[str, frozenset[int]]:
    """For each function of the PTX, the markers in it and in the functions that it may call."""
    _, *parts = _FUNCTION.split(_NO_CODE.sub("", ptx))
    bodies: dict[str, str] = {}
    for name, body in zip(parts[::2], parts[1::2], strict=True):  # a declaration may come before the definition
        bodies[name] = bodies.get(name, "") + body
    own = {name: set(map(int, _MARKER.findall(body))) for name, body in bodies.items()}
    named = {name: bodies.keys() & set(re.findall(r"[\w$]+", body)) for name, body in bodies.items()}
    in_tables = bodies.keys() & set(re.findall(r"[\w$]+", " ".join(re.findall(r"= \{.*\};|= [\w$]+;", ptx))))
    markers = {}
    for name in bodies:
        reached, seen = [name], {name}
        for caller in reached:
            callees = named[caller] | in_tables if ".callprototype" in bodies[caller] else named[caller]
            reached += callees - seen
            seen |= callees
        markers[stable_name(name)] = frozenset[int]().union(*(own[function] for function in reached))
    return markers
