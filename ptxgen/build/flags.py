"""Makes a compiler's arguments fit to run in another folder: no outputs, and no relative paths."""

from __future__ import annotations

import os
import re
import shlex
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Input:
    """An include folder or a forced include. It is read from the mirror, as `flag` and the path in one word."""

    flag: str
    path: Path
    is_folder: bool


Argument = str | Input

_SOURCES = (".cu", ".cuh", ".hip", ".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hpp", ".hxx")
_LINKED = (".o", ".a", ".so")

# Each spelling, and the one that both nvcc and the host compilers know.
_INPUTS = {
    **dict.fromkeys(["-I", "--include-path", "--include-directory"], "-I"),
    **dict.fromkeys(["-isystem", "--system-include"], "-isystem"),
    **dict.fromkeys(["-include", "--pre-include", "--include"], "-include"),
    **{flag: flag for flag in ("-iquote", "-idirafter", "-imacros")},
}
_NVCC_INPUTS = ("-I", "-isystem", "-include")

# These name a part of the toolchain, or another file that is read where it is.
_TOOL_PATH = re.compile(
    r"-ccbin|--compiler-bindir|-ldir|--libdevice-directory|--sysroot|-isysroot|-B|-resource-dir|--gcc-toolchain"
    r"|--gcc-install-dir|--(cuda|ptxas|rocm|hip)-path|--?specs|--config|-fplugin|-fsanitize-\w+list|-fprofile-.*use"
)
# These say what to make or where to put it. The first kind has a value, after `=` or in the next word.
_OUTPUT = re.compile(
    r"-o|--output(-file|-directory)?|-odir|-M[FTQJ]|--dependency-(output|target-name)|--?keep-dir|--?time"
    r"|--?fdevice-time-trace|--?serialize-diagnostics|-aux-info|-dump(dir|base)|-include-pch|-dependency-file"
)
DEVICE_ONLY = re.compile(r"--?(ptx|cubin|fatbin|optix-ir)")
_MODE = re.compile(
    rf"{DEVICE_ONLY.pattern}|-[cSE]|--compile|--?(cuda|lib|shared|run|link|keep|dryrun|objtemp)|-fsyntax-only"
    r"|--objdir-as-tempdir|--?save-temps(=.*)?|-M(M?D?|[PG]|[FTQJ].+)|-Wp,-M.*|--generate-\S*dependenc\S*"
    r"|-f(time-trace|dump-|opt-info|optimization-record-file|modules-cache-path|module-output|proc-stat-report).*"
    r"|-fdiagnostics-(color|format).*|-fcolor-diagnostics|-Winvalid-pch|-emit-(llvm|pch)"
)
_HOST_OPTIONS = ("-Xcompiler", "--compiler-options")
# The next word belongs to these, whatever it looks like.
_WITH_A_WORD = re.compile(r"-X[\w-]+|--\w+-options|-mllvm|-[DUx]")


def is_source(name: str) -> bool:
    return name.lower().endswith(_SOURCES)


def in_real_folder(path: Path) -> Path:
    """A file that is a link stays one, since its quoted includes are looked for beside the link."""
    return Path(os.path.realpath(path.parent), path.name)


def portable(words: Sequence[str], directory: Path, is_nvcc: bool) -> Iterator[Argument]:
    """The arguments of a command that ran in `directory`, without the files that it compiles, links or writes."""
    rest = deque(_without_xclang(words))
    while rest:
        word = rest.popleft()
        flag, value = _parts(word, is_nvcc)
        takes_value = flag in _INPUTS or flag in _HOST_OPTIONS or _OUTPUT.fullmatch(flag) or _TOOL_PATH.fullmatch(flag)
        if takes_value and word == flag and rest and not flag.startswith("-fprofile"):
            value = rest.popleft()
        if flag in _INPUTS:
            for name in value.split(",") if is_nvcc else [value]:
                yield from _input(_INPUTS[flag], name, directory, is_nvcc)
        elif flag in _HOST_OPTIONS:
            yield from _host_options(value, directory)
        elif _TOOL_PATH.fullmatch(flag) and value:
            is_program_name = flag in ("-ccbin", "--compiler-bindir") and "/" not in value
            path = value if is_program_name or not (directory / value).exists() else str(directory / value)
            yield from [f"{flag}={path}"] if word.startswith(f"{flag}=") else [flag, path]
        elif _WITH_A_WORD.fullmatch(word) and rest:
            yield from (word, rest.popleft())
        elif word in ("-dc", "--device-c"):
            yield "-rdc=true"
        elif not (_OUTPUT.fullmatch(flag) or _MODE.fullmatch(word) or word in ("-dw", "--device-w") or _is_file(word)):
            yield word


def _is_file(word: str) -> bool:
    return not word.startswith("-") and "=" not in word and (is_source(word) or word.endswith(_LINKED))


def _parts(word: str, is_nvcc: bool) -> tuple[str, str]:
    """The flag and the value of `-Isrc` or `--sysroot=/opt`. The value of a flag that stands alone is empty."""
    flag, _, value = word.partition("=")
    if flag in _INPUTS or _OUTPUT.fullmatch(flag):
        return flag, value
    joined = ["-I", "-isystem", "-iquote", "-idirafter", "-B", *([] if is_nvcc else ["-include", "-o"])]
    return next(((start, word.removeprefix(start)) for start in joined if word.startswith(start)), (flag, value))


def _input(flag: str, name: str, directory: Path, is_nvcc: bool) -> Iterator[Argument]:
    path, is_folder = directory / name, flag not in ("-include", "-imacros")
    if not (is_folder or path.exists()):
        yield from (flag, name)  # the compiler finds it in an include folder
        return
    if is_nvcc:
        flag = f"{flag}=" if flag in _NVCC_INPUTS else f"-Xcompiler={flag}"
    yield Input(flag, Path(os.path.realpath(path)) if is_folder else in_real_folder(path), is_folder)


def _host_options(value: str, directory: Path) -> Iterator[Argument]:
    """nvcc splits them at commas and hands them to a shell. They stay as written unless one names a file."""
    try:
        words = shlex.split(re.sub(r"(?<!\\),", " ", value))
    except ValueError:
        words = []
    arguments = list(portable(words, directory, is_nvcc=False))
    if arguments == list(words):
        yield from ("-Xcompiler", value)
        return
    for argument in arguments:
        if isinstance(argument, Input):
            yield Input(f"-Xcompiler={argument.flag}", argument.path, argument.is_folder)
        else:
            yield from ("-Xcompiler", shlex.quote(argument).replace(",", r"\,"))


def _without_xclang(words: Sequence[str]) -> Iterator[str]:
    """CMake asks clang for a precompiled header by `-Xclang -include -Xclang FILE`, which means `-include FILE`."""
    wrapped = ("-include", "-include-pch", "-emit-pch")
    for n, word in enumerate(words):
        before, after = words[max(n - 1, 0)], words[min(n + 1, len(words) - 1)]
        if not (word == "-Xclang" and (after in wrapped or before in wrapped[:2])):
            yield word
