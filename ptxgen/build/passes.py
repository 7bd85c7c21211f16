"""Splits a command into passes, which can be built side by side and built again one at a time.

`nvcc -gencode ...sm_80 -gencode ...sm_90 -c` has two: the device code for sm_80, and that for sm_90 with the host code.
The compiler itself says which targets a command has, so `-arch=all` and a missing `-arch` need no rule here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ptxgen.build.database import Command
from ptxgen.build.flags import Argument, Input

HOST = "the host"

_NVCC_TARGET = re.compile(r"-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code")
_NVCC_LTO = re.compile(r"-d?lto|--(dlink-time-opt|lto)|--?(gen-opt-lto|ltoir)")
_CLANG_TARGET = re.compile(r"--(no-)?(offload|cuda-gpu)-arch=.*|--(cuda|offload)-(device-only|host-only|compile-.*)")


@dataclass(frozen=True, eq=False)
class Pass:
    command: Command
    target: str  # such as `sm_90a`; `compute_90` where the command ships only PTX; or HOST
    arguments: tuple[Argument, ...]
    mode: str  # the flag that builds it
    host: str  # the preprocessor's family: `gcc`, `clang`, or empty for any other
    all_targets: str = ""  # the value of __CUDA_ARCH_LIST__ in the whole command

    @property
    def has_kernels(self) -> bool:
        return self.target != HOST

    @property
    def ptx_mode(self) -> str:
        return "-ptx" if self.command.is_nvcc else "-S"

    @property
    def folders(self) -> list[Path]:
        """Those in which the command's own files are looked for."""
        inputs = [argument for argument in self.arguments if isinstance(argument, Input)]
        return [self.command.source.parent, *(each.path if each.is_folder else each.path.parent for each in inputs)]

    def __str__(self) -> str:
        return f"{self.command.source.name} for {self.target}"


def question(command: Command) -> Pass:
    """Makes the compiler print its steps, and run none."""
    return Pass(command, HOST, (*command.arguments, "--dryrun" if command.is_nvcc else "-###"), command.mode, host="")


def of(command: Command, steps: str) -> list[Pass]:
    """`steps` is the answer to the `question`."""
    if command.is_nvcc:
        return list(_of_nvcc(command, steps))
    host = "clang" if "clang version" in steps else "gcc" if "gcc version" in steps else ""
    targets = dict.fromkeys(re.findall(r'"-cc1" "-triple" "nvptx.*?"-target-cpu" "(\w+)"', steps))
    if not targets:
        return [Pass(command, HOST, command.arguments, "-c", host)]
    shared = [word for word in command.arguments if isinstance(word, Input) or not _CLANG_TARGET.fullmatch(word)]
    passes = [
        Pass(command, target, (*shared, "--cuda-device-only", f"--offload-arch={target}"), "-c", host)
        for target in targets
    ]
    if re.search(r'"-cc1" "-triple" "(?!nvptx)', steps):
        passes.append(Pass(command, HOST, (*command.arguments, "--cuda-host-only"), "-c", host))
    return passes


def _of_nvcc(command: Command, steps: str) -> Iterator[Pass]:
    host = "clang" if "--clang" in steps else "gcc" if "--gnu_version" in steps else ""
    assembled: dict[str, list[str]] = {}  # for each virtual architecture, the real ones
    for tool, target in re.findall(r'^#\$ [^=\n]*?\b(cicc|ptxas)"? .*?-arch[ =](\w+)', steps, re.MULTILINE):
        if tool == "cicc":
            reals = assembled.setdefault(target, [])
        elif target.startswith("sm_"):
            reals.append(target)
    if not assembled:
        yield Pass(command, HOST, command.arguments, "-c", host)
        return
    shared = list(_without_nvcc_targets(command.arguments))
    all_targets = found[1] if (found := re.search(r"__CUDA_ARCH_LIST__=([\d,]+)", steps)) else ""
    pairs = [(virtual, target) for virtual, reals in assembled.items() for target in reals or [virtual]]
    # The host code goes with a real target where there is one, as that is sure to assemble.
    with_host = ([(virtual, target) for virtual, target in pairs if target != virtual] or pairs)[-1]
    for virtual, target in pairs:
        # PTX that is shipped alone is assembled too, as the driver will do.
        code = f"-gencode=arch={virtual},code={target.replace('compute', 'sm')}"
        mode = "-c" if (virtual, target) == with_host and command.mode == "-c" else "-cubin"
        yield Pass(command, target, (*shared, code), mode, host, all_targets if "," in all_targets else "")


def _without_nvcc_targets(arguments: Sequence[Argument]) -> Iterator[Argument]:
    rest = iter(arguments)
    for word in rest:
        if isinstance(word, Input):
            yield word
        elif _NVCC_TARGET.fullmatch(word):
            next(rest, None)
        elif not (_NVCC_TARGET.fullmatch(word.partition("=")[0]) or _NVCC_LTO.fullmatch(word)):
            yield word
