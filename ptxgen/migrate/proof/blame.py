"""Guesses which conversions a compiler's error is about."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ptxgen.build.diagnostics import Error, Line
from ptxgen.migrate.model import Conversion
from ptxgen.migrate.proof.search import Kept


class Blame:
    """A number stands for the group of conversions at that index."""

    def __init__(self, groups: Sequence[Sequence[Conversion]], include_folders: Sequence[Path]) -> None:
        self._include_folders = include_folders
        self._included = cache(self._find_included)
        self._by_line: dict[Line, set[int]] = defaultdict(set)
        self._by_file: dict[Path, set[int]] = defaultdict(set)
        self._by_header: dict[str, set[int]] = defaultdict(set)
        for number, group in enumerate(groups):
            for conversion in group:
                source, path = conversion.source, Path(os.path.realpath(conversion.source.path))
                self._by_file[path].add(number)
                for header in conversion.replacement.headers:
                    self._by_header[header].add(number)
                for edit in conversion.replacement.edits:
                    for line in range(source.location(edit.start).line, source.location(edit.end).line + 1):
                        self._by_line[path, line].add(number)

    def at_its_lines(self, error: Error, kept: Kept) -> Kept:
        """Those in the first of the error's lines that has any."""
        return next(filter(None, (kept & self._by_line.get(line, set()) for line in error.lines)), Kept())

    def including_its_header(self, error: Error, kept: Kept) -> Kept:
        """Those that bring in the header that the error is in, if that is one of ours."""
        if not error.lines:
            return Kept()
        path = error.lines[0][0]
        users = [numbers for header, numbers in self._by_header.items() if path in self._included(header)]
        return kept & set[int]().union(*users)

    def in_including_files(self, errors: Sequence[Error]) -> Kept:
        """Those in the files whose #include led to one of the errors."""
        ways = ([line for line in error.included_from if line[0] in self._by_file] for error in errors)
        return Kept(self._in_files([way[0] for way in ways if way]))

    def in_its_files(self, error: Error, kept: Kept) -> Kept:
        return kept & self._in_files(error.lines)

    def _in_files(self, lines: Sequence[Line]) -> set[int]:
        return set[int]().union(*(self._by_file.get(path, ()) for path, _ in lines))

    def _find_included(self, header: str) -> set[Path]:
        """The real paths of the header and of all that it may include by quotes."""
        paths = [Path(os.path.realpath(folder / header)) for folder in self._include_folders]
        for path in paths:
            for name in re.findall(
                r'^#\s*include "(.*)"', path.read_text(encoding="utf-8") if path.is_file() else "", re.MULTILINE
            ):
                if (included := Path(os.path.realpath(path.parent / name))) not in paths:
                    paths.append(included)
        return set(paths)
