"""The names that some source files mention, for a render that keeps only the functions which they may call.

Whether a name is a call depends on macros, `using` and argument-dependent lookup, so every name counts that could be
one. So do the names in strings, where a program that compiles at run time keeps its kernels.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ptxgen.errors import InputError, Problems
from ptxgen.source import files, tokens
from ptxgen.source.model import Source

_COMMENT_OR_LITERAL = re.compile(rf"(?P<comment>{tokens.COMMENT})|{tokens.STRING}|{tokens.CHARACTER}")
_INCLUDE = re.compile(r'#\s*include\s*(?:<|(?P<quoted>\\?"))(?P<path>[^<>"\\\n]+)')
_DEFINE = re.compile(r"#\s*define\s+\w+(?:\((?P<parameters>[^)]*)\))?(?P<body>.*)")
_PASTE = re.compile(r"\w+(?:\s*##\s*\w+)+")
# In a string, `\n` may stand right before a name.
_WORD = re.compile(r"(?P<before>\bstd::|::\s*(?:template\s+)?|(?<!\.)\.|->|\\[nrt])?(?P<word>\w+)(?P<hole>[{%$])?")
_OPCODE_ROOT = re.compile(r"""["']\s*([a-z]\w*)[."' ]""")


@dataclass
class Mentions:
    code: dict[Source, str] = field(default_factory=dict)  # each file that was read, less its comments and includes
    words: set[str] = field(default_factory=set)
    qualified: set[str] = field(default_factory=set)  # those of them that may name something in another namespace
    includes: set[str] = field(default_factory=set)  # as written, between the brackets or quotes
    opcode_roots: set[str] = field(default_factory=set)  # the first words of what Python may pass to `call`
    patterns: set[str] = field(default_factory=set)  # for names that are put together, such as `mma_\w*_f32`
    pastes_anything: bool = False  # a macro such as `CONCAT(a, b)` can join any words

    @property
    def sources(self) -> list[Path]:
        return [source.path for source in self.code]

    def may_name(self, name: str) -> bool:
        return name in self.words or self.may_put_together(name)

    def may_put_together(self, name: str) -> bool:
        is_joined = self.pastes_anything and _is_made_of(name, self.words)
        return is_joined or bool(self.patterns and self._pattern.fullmatch(name))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(self.patterns))


def _is_made_of(name: str, words: set[str]) -> bool:
    """Single letters do not count: any program has enough of them to spell `add`."""
    ends = {0}
    for end in range(1, len(name) + 1):
        if any(name[start:end] in words and (end - start > 1 or not name[start].isalpha()) for start in ends):
            ends.add(end)
    return len(name) in ends


def read(paths: Iterable[Path]) -> Mentions:
    """Of the files and folders, and of the files that those include by a path from their own folder."""
    found, problems, seen = Mentions(), Problems(), set()
    pending, opens_namespace = list(_sources(paths)), False
    while pending:
        if (real := os.path.realpath(path := pending.pop())) in seen:
            continue
        seen.add(real)
        with problems.at():
            if files.is_rendered(source := files.read(path)):
                continue
            text = re.sub(r"\r\n?", "\n", source.text)
            text = text if source.is_python else _without_comments(text)
            for include in _INCLUDE.finditer(text):
                found.includes.add(include["path"])
                if include["quoted"] and os.path.isfile(beside := path.parent / include["path"]):  # noqa: PTH113
                    pending.append(beside)
            found.code[source] = _INCLUDE.sub("", text)
            _add_words(found, found.code[source], source.is_python)
            _add_pastes(found, text)
            opens_namespace |= bool(re.search(r"\busing\s+namespace\s+(?!std\b)", text))
    problems.raise_any()
    if opens_namespace:
        found.qualified = found.words
    return found


def _sources(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not (sources := list(files.walk([path], as_a_build=True))):
            raise InputError.of(f"the folder {str(path)!r} has no C++ or Python file")
        yield from sources


def _without_comments(text: str) -> str:
    text = _COMMENT_OR_LITERAL.sub(lambda found: " " if found["comment"] else found[0], text)
    return text.replace("\\\n", "")


def _add_words(found: Mentions, text: str, is_python: bool) -> None:
    for before, word, hole in set(_WORD.findall(text)):
        if before == "std::" or (before in (".", "->") and not is_python):
            continue
        found.words.add(word)
        if before.startswith("::"):
            found.qualified.add(word)
        # The start of a name, as in `"cvt_rn_" + type` or `f"mma_m16n8k{depth}"`.
        if "_" in word.lstrip("_") and (hole or word.endswith("_")):
            found.patterns.add(rf"{word}\w*")
    if is_python and re.search(r"\b(call|available)\b", text):
        found.opcode_roots.update(_OPCODE_ROOT.findall(text))


def _add_pastes(found: Mentions, text: str) -> None:
    for define in _DEFINE.finditer(text):
        parameters = {"__VA_ARGS__", *re.findall(r"\w+", define["parameters"] or "")}
        for paste in _PASTE.findall(define["body"]):
            pieces = re.findall(r"\w+", paste)
            if all(piece in parameters or piece == "_" for piece in pieces):
                found.pastes_anything = True
            else:
                found.patterns.add("".join(r"\w*" if piece in parameters else piece for piece in pieces))
