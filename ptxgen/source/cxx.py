"""Finds the asm statements of a C++ file, in plain code and in macros."""

from __future__ import annotations

import bisect
import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ptxgen.errors import InputError
from ptxgen.source import conditions, cxx_statement, files
from ptxgen.source.cxx_statement import KEYWORDS
from ptxgen.source.macros import Choices, Macro, Stream
from ptxgen.source.model import Asm, Condition, Scan, Source, Unread, Unreadable
from ptxgen.source.tokens import CHARACTER, COMMENT, DIRECTIVE, STRING, directive_parts, tokens

MAX_READINGS = 32  # of one statement
MAX_STATEMENTS = 20_000  # in one file, counting each reading; more would not fit in 2 GB
MAX_INCLUDES = 200  # searched for a macro

_LANDMARK = re.compile(
    rf"(?P<directive>{DIRECTIVE})|{COMMENT}|{STRING}|{CHARACTER}|(?P<name>[A-Za-z_]\w*)", re.MULTILINE
)
_KEYWORD = re.compile(r"asm(?:__)?\b")


def scan(source: Source) -> Scan:
    return _Reader(source).read() if _KEYWORD.search(source.text) else Scan()


def conditions_at(source: Source) -> Callable[[int], tuple[Condition, ...] | None]:
    """A function from an offset to the conditions of the `#if`s around it, or to None inside an `#if 0`."""
    nesting = conditions.Nesting()
    starts, held = [0], [nesting.conditions]
    for found in _LANDMARK.finditer(source.text):
        if found.lastgroup == "directive":
            nesting.follow(*directive_parts(found[0]))
            starts.append(found.end())
            held.append(nesting.conditions)

    def at(offset: int) -> tuple[Condition, ...] | None:
        under = held[bisect.bisect_right(starts, offset) - 1]
        return None if conditions.is_dead(under) else under

    return at


def defining_conditions(source: Source) -> dict[str, tuple[Condition, ...]]:
    """For each flag that the file defines in one place alone, as in `#define HAS_TMA 1`, the `#if`s around that."""
    directives = _Directives.read(source)
    flags = {
        name: [macro for macro in rivals if source.text[macro.start : macro.end].strip() != "0"]
        for name, rivals in directives.macros.items()
    }
    return {
        name: macros[0].conditions
        for name, macros in flags.items()
        if len(macros) == 1 and [token.text for token in macros[0].body] in ([], ["1"])
    }


class _Directives:
    """What the directives of a file have said so far."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.nesting = conditions.Nesting()
        self.macros: dict[str, list[Macro]] = {}  # several for a name that is defined in several branches
        self.includes: list[str] = []

    @classmethod
    def read(cls, source: Source, until_it_includes: str = "") -> _Directives:
        directives = cls(source)
        for found in _LANDMARK.finditer(source.text):
            if found.lastgroup == "directive":
                directives.follow(found)
                if directives.includes and directives.includes[-1].rpartition("/")[2] == until_it_includes:
                    break
        return directives

    def follow(self, directive: re.Match[str]) -> Macro | None:
        keyword, text = directive_parts(directive[0])
        self.nesting.follow(keyword, text)
        here = self.nesting.conditions
        if keyword == "include":
            self.includes.append(text.strip('<>"'))
        elif keyword == "undef":
            self._forget(text, here)
        elif keyword == "define" and (macro := Macro.parse(self.source, *directive.span(), here)):
            self._forget(macro.name, here)
            self.macros[macro.name].append(macro)
            return macro
        return None

    def _forget(self, name: str, here: tuple[Condition, ...]) -> None:
        self.macros[name] = [old for old in self.macros.get(name, ()) if conditions.contradict(old.conditions, here)]

    @functools.cached_property
    def included(self) -> list[Path]:
        """With no build to tell the include path, a header is looked for beside the file and in the folders above."""
        folders = [
            folder / inner for folder in Path(os.path.realpath(self.source.path)).parents for inner in ("", "include")
        ]
        places = ((folder / name for folder in folders) for name in self.includes)
        found = (next((path for path in paths if os.access(path, os.R_OK)), None) for paths in places)
        return [Path(os.path.normpath(path)) for path in found if path]


@functools.lru_cache(maxsize=1024)
def _header(path: Path, modified: int, until_it_includes: str) -> _Directives:
    try:
        return _Directives.read(files.read(path), until_it_includes)
    except InputError:  # the statement that needed it is reported as unread
        return _Directives(Source(path, ""))


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.found = source, Scan()
        self.directives = _Directives(source)
        self.starters = set(KEYWORDS)  # and the macros that lead to one
        self.holders: list[Macro] = []  # the macros with a keyword in their own body

    def read(self) -> Scan:
        text, read_up_to = self.source.text, 0
        for found in _LANDMARK.finditer(text):
            if found.lastgroup == "directive":
                if macro := self.directives.follow(found):
                    self._note(macro)
            elif found[0] in self.starters and found.start() >= read_up_to:
                read_up_to = self._read_at(found.start(), self.directives.nesting.conditions)
        # A macro that this file never uses is read as it stands.
        reached = {asm.start for asm in self.found.statements} | {unread.offset for unread in self.found.unread}
        for macro in self.holders:
            for token in macro.body:
                if token.text in KEYWORDS and token.start not in reached:
                    self._read_at(token.start, macro.conditions, macro)
        return self.found

    def _note(self, macro: Macro) -> None:
        names = set(re.findall(r"\w+", self.source.text[macro.start : macro.end]))
        if not names.isdisjoint(KEYWORDS):
            self.holders.append(macro)
        if not names.isdisjoint(self.starters):
            self.starters.add(macro.name)

    def _read_at(self, start: int, under: tuple[Condition, ...], inside: Macro | None = None) -> int:
        """Reads what starts here in each way that the preprocessor might. Returns where it ends."""
        if conditions.is_dead(under):
            return start
        if len(self.found.statements) + len(self.found.unread) >= MAX_STATEMENTS:
            limit = f"the file has more than the limit of {MAX_STATEMENTS:,} asm statements"
            raise InputError.of(limit, self.source.location(start))
        plans: list[tuple[int, ...]] = [()]
        end = start
        for _ in range(MAX_READINGS):
            choices = Choices(list(under), plans.pop())
            try:
                statements, end = self._reading(start, choices, inside)
                self.found.statements += statements
            except (Unreadable, RecursionError) as error:
                reason = str(error) if isinstance(error, Unreadable) else "its macros nest too deeply"
                self.found.unread.append(Unread(start, reason))
            plans += choices.other_plans
            if not plans:
                return end
        self.found.unread.append(Unread(start, f"the preprocessor can make more than {MAX_READINGS} statements of it"))
        return end

    def _reading(self, start: int, choices: Choices, inside: Macro | None) -> tuple[list[Asm], int]:
        text, end = self.source.text, inside.end if inside else None
        parameters = inside.parameters or () if inside else ()
        in_statement = False

        def definitions(name: str) -> Sequence[Macro]:
            if name in parameters:
                return ()
            own = self.directives.macros.get(name, ())
            if own or not in_statement or name.strip("_") == "volatile":
                return own
            return next((header.macros[name] for header in self._headers() if header.macros.get(name)), ())

        stream = Stream(self.source, tokens(text, start, end), definitions, choices, parameters)
        statements: list[Asm] = []
        while token := stream.next():
            if token.text in KEYWORDS:
                in_statement = True
                statements += filter(None, [cxx_statement.read(token, stream, start, bool(inside))])
                in_statement = False
            if not stream.pending:
                break
        return statements, stream.position

    def _headers(self) -> Iterator[_Directives]:
        """The files that this one includes, the nearest first, and the header that is likely to include it."""
        own_stem = self.source.path.stem
        siblings = (self.source.path.with_suffix(suffix) for suffix in (".h", ".hpp", ".cuh"))
        paths = self.directives.included + [path for path in siblings if path != self.source.path and path.is_file()]
        for path in paths:
            header = _header(path, path.stat().st_mtime_ns, self.source.path.name if path.stem == own_stem else "")
            yield header
            paths += [inner for inner in header.included if inner not in paths][: max(MAX_INCLUDES - len(paths), 0)]
