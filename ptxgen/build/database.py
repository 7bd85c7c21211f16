"""Reads a compile_commands.json, as CMake, Ninja and Bear write it."""

from __future__ import annotations

import json
import os
import re
import shlex
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from ptxgen.build import flags
from ptxgen.errors import InputError, Invalid, Location, first_cause

# Such as `nvcc`, `clang++-22` and `x86_64-linux-gnu-g++`. The words before it are launchers, such as `ccache`.
_COMPILER = re.compile(r"([\w.]+-)*(nvcc|hipcc|(amd)?clang(\+\+)?|gcc|g\+\+|cc|c\+\+|mpicc|mpicxx|mpic\+\+)(-[\d.]+)?")
_REDIRECTION = re.compile(r"[\d&]?>.*|<")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
_MAX_NESTING = 16  # of response files


@dataclass(frozen=True)
class Command:
    """One compilation. It names no output and no relative path, so it can run in any folder."""

    compiler: str
    arguments: tuple[flags.Argument, ...]  # without the source
    source: Path
    mode: str = "-c"  # or the flag with which nvcc makes only device code, such as `-cubin`
    variables: tuple[tuple[str, str], ...] = ()  # to set for the compiler

    @property
    def is_nvcc(self) -> bool:
        return _is_nvcc(self.compiler)


@dataclass(frozen=True, order=True)
class Skipped:
    """A command that could not be used."""

    source: Path
    reason: str
    target: str = ""  # empty if it holds for the whole command


class _Entry(BaseModel):
    directory: str
    file: str = ""
    command: str = ""
    arguments: list[str] = []


def read(path: Path) -> tuple[list[Command], list[Skipped]]:
    """The compilations, each once. Entries that link, copy or run a script are passed over."""
    commands, skipped = [], []
    for entry in _entries(path):
        directory = path.absolute().parent / entry.directory
        source = directory / entry.file
        if not entry.file or not flags.is_source(entry.file):
            continue
        try:
            commands += _compilations(entry.arguments or _split(entry.command), directory, source)
        except Invalid as error:
            skipped.append(Skipped(source, str(error)))
    if not (commands or skipped):
        raise InputError.of("it has no command that compiles C++ or CUDA", Location(str(path)))
    return list(dict.fromkeys(commands)), skipped


def _entries(path: Path) -> list[_Entry]:
    try:
        return TypeAdapter(list[_Entry]).validate_python(json.loads(os.fsdecode(path.read_bytes()).lstrip("\ufeff")))
    except OSError as error:
        raise InputError.of(f"cannot read the file: {error.strerror}", Location(str(path))) from None
    except json.JSONDecodeError as error:
        raise InputError.of(f"not JSON: {error.msg}", Location(str(path), error.lineno, error.colno)) from None
    except ValidationError as error:
        raise InputError.of(f"not a list of compile commands: {first_cause(error)}", Location(str(path))) from None


def _compilations(words: Sequence[str], directory: Path, source: Path) -> list[Command]:
    """The first step of a line such as `cd src && ccache nvcc -c a.cu && touch done` that compiles the source."""
    exported: dict[str, str] = {}
    for step in _steps(words):
        if step[:1] == ["export"]:
            exported = _assigned(step, exported)
            continue
        if step[:1] == ["cd"]:
            directory = directory.joinpath(*step[1:2])
            continue
        start = next((n for n, word in enumerate(step) if "=" not in word and _COMPILER.fullmatch(Path(word).name)), -1)
        if start < 0:
            if "-c" in step and any(_is_same_file(directory / word, source) for word in step):
                raise Invalid(f"{step[0]} is not nvcc, clang or gcc")
            continue
        compiler, is_nvcc = step[start], _is_nvcc(step[start])
        rest, variables = step[start + 1 :], _assigned(step[:start], exported)
        if is_nvcc:  # these flags move into the command, since they too may name targets, folders and outputs
            given, names = os.environ | variables, ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
            first, last = (_split(given.get(name, "")) for name in names)
            rest, variables = [*first, *rest, *last], variables | {name: "" for name in names if name in given}
        arguments = list(_expanded(rest, directory, is_nvcc))
        if spelled := next((word for word in arguments if _is_same_file(directory / word, source)), None):
            if "/" in compiler:
                compiler = str(directory / compiler)
            portable = flags.portable(arguments, directory, is_nvcc)
            mode = next(filter(flags.DEVICE_ONLY.fullmatch, arguments), "-c") if is_nvcc else "-c"
            compiled = flags.in_real_folder(directory / spelled)
            return [Command(compiler, tuple(portable), compiled, mode, tuple(variables.items()))]
    return []


def _assigned(words: Sequence[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """The earlier variables, and those that words such as `PATH=/opt/bin:$PATH` set."""
    variables = dict(earlier)
    for word in filter(_ASSIGNMENT.fullmatch, words):
        name, _, value = word.partition("=")
        variables[name] = string.Template(value).safe_substitute(os.environ | variables)
    return variables


def _steps(words: Sequence[str]) -> Iterator[list[str]]:
    """The commands that a shell would run, without their redirections."""
    step: list[str] = []
    is_redirected = False
    for word in words:
        if word in ("&&", "||", ";", "|"):
            yield step
            step, is_redirected = [], False
        elif is_redirected or _REDIRECTION.fullmatch(word):
            is_redirected = True
        else:
            step.append(word)
    yield step


def _expanded(words: Sequence[str], directory: Path, is_nvcc: bool, depth: int = 0) -> Iterator[str]:
    """With the words of each response file in its place."""
    rest = iter(words)
    for word in rest:
        flag, _, value = word.partition("=")
        if is_nvcc and flag in ("--options-file", "-optf"):
            names = (value or next(rest, "")).split(",")
        elif word.startswith("@"):
            names = [word[1:]]
        else:
            yield word
            continue
        for name in names:
            if depth == _MAX_NESTING:
                raise Invalid(f"the response file {name} includes itself")
            try:
                text = os.fsdecode((directory / name).read_bytes())
            except OSError as error:
                raise Invalid(f"cannot read the response file {name}: {error.strerror}") from None
            yield from _expanded(_split(text), directory, is_nvcc, depth + 1)


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise Invalid(f"cannot split it into words: {str(error).lower()}") from None


def _is_nvcc(compiler: str) -> bool:
    return "nvcc" in Path(compiler).name


def _is_same_file(path: Path, source: Path) -> bool:
    return path.name == source.name and os.path.realpath(path) == os.path.realpath(source)
