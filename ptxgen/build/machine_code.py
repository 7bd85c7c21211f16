"""Measures each kernel of a compiled file, from what cuobjdump prints."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass

from ptxgen.build.diagnostics import Failure

CUOBJDUMP_FLAGS = ("--dump-resource-usage", "--dump-elf", "--dump-sass")

_USAGE = re.compile(r"^ Function (\S+):\n\s+REG:(\d+) STACK:(\w+) SHARED:\d+ LOCAL:(\d+)", re.MULTILINE)
# The usage of a device function that is yet to be linked reads as 0. The attributes in the ELF file have it.
_ATTRIBUTE = re.compile(r"function: (\S+)\(0x\w+\)\s+(register count|frame size): (\w+)")
_FUNCTION = re.compile(r"^\s+Function : (\S+)$", re.MULTILINE)
_OPCODE = re.compile(r"^\s+/\*[0-9a-f]{4,}\*/\s+(?:\{\s+)?(?:@\S+ )?(\w+)", re.MULTILINE)
_ENCODING = re.compile(r"/\* (0x[0-9a-f]{16}) \*/")
_PADDING, _LOCAL_ACCESSES = "NOP", ("LDL", "STL")

# Names that are private to a file hold a hash of its path, and at times a process id. Each states its length first.
_NVCC_STATIC = re.compile(r"__nv_static_(\d+)_")
_NVCC_SCOPE = re.compile(r"(?<=\d\d)(_GLOBAL__N_|_INTERNAL)_[0-9a-f]{8}_(\d+)_")
_CLANG_STATIC = re.compile(r"(__|\.)(static|intern)(__|\.)[0-9a-f]+$")


@dataclass(frozen=True)
class MachineCode:
    """Of one kernel, or of a device function that is compiled on its own."""

    instructions: int
    registers: int
    local_bytes: int  # each thread's stack and other local memory, which is where spills go
    local_accesses: int  # the instructions that load or store there
    digest: str  # of the instructions, bit for bit


def read(listing: str) -> dict[str, MachineCode]:
    """By `stable_name`. Raises `Failure` if a measure is missing, since two zeros would pass for no harm."""
    usage = {name: numbers for name, *numbers in _USAGE.findall(listing)}
    attributes = {(name, kind): int(value, 0) for name, kind, value in _ATTRIBUTE.findall(listing)}
    _, *parts = _FUNCTION.split(listing)
    kernels = {}
    for name, code in zip(parts[::2], parts[1::2], strict=True):
        registers, stack, local = (int(word) if word.isdigit() else 0 for word in usage.get(name, "000"))
        registers = registers or attributes.get((name, "register count"), 0)
        stack = stack or attributes.get((name, "frame size"), 0)
        opcodes = _OPCODE.findall(code)
        while opcodes[-1:] == [_PADDING]:
            opcodes.pop()
        if not (registers and opcodes):
            raise Failure(f"it lists no registers or no instructions for {name}")
        digest = hashlib.sha256("".join(_ENCODING.findall(code)).encode()).hexdigest()
        accesses = sum(opcode in _LOCAL_ACCESSES for opcode in opcodes)
        kernels[stable_name(name)] = MachineCode(len(opcodes), registers, stack + local, accesses, digest)
    return kernels


def stable_name(name: str) -> str:
    """A mangled name without the parts that differ from one build to the next."""
    if found := _NVCC_STATIC.match(name):
        name = name[found.end() + int(found[1]) + 1 :]
    while found := _NVCC_SCOPE.search(name):
        # The length may follow a name that ends in a digit. It has three digits only if the file's name needs them.
        start, least = found.start(), len(found[0]) + int(found[2])
        digits = 3 if int(name[start - 2 : start]) < least and name[start - 3].isdigit() else 2
        plain = "12_GLOBAL__N_1" if found[1] == "_GLOBAL__N_" else "9_INTERNAL"
        name = name[: start - digits] + plain + name[start + int(name[start - digits : start]) :]
    return _CLANG_STATIC.sub("", name)
