"""The C++ compilers that turn device code into PTX."""

from __future__ import annotations

import re
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ptxgen.core.gates import Version
from ptxgen.errors import InputError
from ptxgen.toolchain import process

# What NVRTC says of C++ that only nvcc can compile: a header of the host's, or a function for the host.
NEEDS_NVCC = re.compile(r"(?:cannot|could not) open source file|host functions are not allowed")


@dataclass(frozen=True)
class Compiled:
    ptx: str  # empty if the compiler failed
    log: str  # calls the input `source.cu`


@dataclass(frozen=True)
class Compiler(ABC):
    """Compiles as C++17, unless an option says otherwise."""

    path: Path
    timeout: float = process.TIMEOUT
    include_dirs: tuple[Path, ...] = ()  # searched after those of the options

    @property
    @abstractmethod
    def release(self) -> Version: ...

    @abstractmethod
    def compile(self, source: str, target: str, options: Sequence[str] = ()) -> Compiled: ...

    @property
    def splices(self) -> bool:
        return self.release >= Version(12, 5)

    def _output(self, *arguments: str | Path) -> str:
        return process.run([self.path, *arguments], self.timeout).stdout

    def _version(self, pattern: str, text: str) -> Version:
        if not (found := re.search(pattern, text)):
            raise InputError.of(f"{self.path} does not answer as {type(self).__name__.lower()} does")
        return Version.parse(found[1])

    def _compile_file(self, source: str, options: Sequence[str]) -> Compiled:
        with tempfile.TemporaryDirectory(prefix="ptxgen-") as folder:
            (file := Path(folder, "source.cu")).write_text(source, "utf-8")
            done = process.run(
                [self.path, *self._completed(options), file, "-o", file.with_suffix(".ptx")], self.timeout
            )
            return Compiled("" if done.returncode else file.with_suffix(".ptx").read_text("utf-8"), done.stderr)

    def _completed(self, options: Sequence[str]) -> list[str]:
        standard = [] if any(option.startswith("-std=") for option in options) else ["-std=c++17"]
        return [*standard, *options, *(f"-I{folder}" for folder in self.include_dirs)]


class Nvcc(Compiler):
    @cached_property
    def release(self) -> Version:
        return self._version(r"release (\d+\.\d+)", self._output("--version"))

    def __str__(self) -> str:
        return f"nvcc {self.release}"

    def compile(self, source: str, target: str, options: Sequence[str] = ()) -> Compiled:
        return self._compile_file(source, ["-ptx", f"-arch={target.replace('sm', 'compute')}", *options])


class Nvrtc(Compiler):
    @property
    def _worker(self) -> list[str | Path]:
        return [sys.executable, "-I", "-S", Path(__file__).with_name("nvrtc_worker.py"), self.path]

    @cached_property
    def _description(self) -> str:
        return process.run(self._worker, self.timeout).stdout

    @cached_property
    def release(self) -> Version:
        return self._version(r"^(\d+\.\d+)", self._description)

    @property
    def numbers(self) -> list[int]:
        """The numbers of the targets that it knows."""
        return [int(word) for word in self._description.split()[1:]]

    def __str__(self) -> str:
        return f"NVRTC {self.release}"

    def compile(self, source: str, target: str, options: Sequence[str] = ()) -> Compiled:
        done = process.run(
            [*self._worker, f"-arch={target.replace('sm', 'compute')}", *self._completed(options)],
            self.timeout,
            source,
        )
        return Compiled(done.stdout, done.stderr)


class Clang(Compiler):
    """Without any CUDA header or library."""

    @cached_property
    def release(self) -> Version:
        return self._version(r"clang version (\d+\.\d+)", self._output("--version"))

    @property
    def splices(self) -> bool:
        return self.release.major >= 22

    @property
    def newest_ptx(self) -> Version:
        return Version(8, 8) if self.release.major >= 21 else Version(8, 5)

    def __str__(self) -> str:
        return f"clang {self.release.major}"

    def compile(self, source: str, target: str, options: Sequence[str] = ()) -> Compiled:
        feature = f"--cuda-feature=+ptx{self.newest_ptx.major}{self.newest_ptx.minor}"
        device = ["-x", "cuda", "--cuda-device-only", f"--cuda-gpu-arch={target}", "-nocudainc", "-nocudalib", feature]
        return self._compile_file(source, [*device, "--cuda-path=/nonexistent", "-S", "-O2", *options])
