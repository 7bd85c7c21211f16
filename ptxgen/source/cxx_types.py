"""The types of C++, as far as an operand of an asm statement needs them told apart."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from ptxgen.source.names import Names
from ptxgen.source.symbols import Scope

SOME_INTEGER = "integer"  # one whose width or sign is not known, such as a `long` or the result of a call
ENUM = "enum"
RECORD = "record"  # a struct, a class or a union
POINTER = -1  # among the levels of a type

_INTEGER = re.compile(r"(?P<unsigned>u?)int(?P<bits>8|16|32|64)_t")
_ALIASES = {"size_t": "uint64_t", "uintptr_t": "uint64_t", "ptrdiff_t": "int64_t", "intptr_t": "int64_t"}
_VECTOR = re.compile(r"(?P<unsigned>u?)(?P<element>char|short|int|longlong|float|double)(?P<length>[1-4])")
_BITS = {"char": 8, "short": 16, "int": 32, "longlong": 64}


@dataclass(frozen=True)
class CxxType:
    """`const float* rows[4]` has the name `float` and the levels `(4, POINTER)`."""

    name: str = ""  # of a number as <stdint.h> has it, of one of CUDA's vectors, or a constant above; or else empty
    levels: tuple[int | None, ...] = ()  # the outermost first. An array has its length, or None if that is not known
    is_const: bool = False  # what is left after all levels
    is_volatile: bool = False  # at any level
    members: tuple[Names, Scope] | None = None  # of a record: its file, and its body

    @property
    def number(self) -> str:
        """Such as `uint32_t` or `float`; empty for any other type."""
        is_number = self.name in ("float", "double", "bool") or _INTEGER.fullmatch(self.name)
        return self.name if is_number and not self.levels else ""

    @property
    def bits(self) -> int | None:
        """Of a number or a pointer."""
        if self.levels:
            return 64 if self.is_pointer else None
        found = _INTEGER.fullmatch(self.name)
        return int(found["bits"]) if found else {"float": 32, "double": 64, "bool": 8}.get(self.name)

    @property
    def is_signed(self) -> bool:
        return self.number.startswith("int")

    @property
    def is_float(self) -> bool:
        return self.number in ("float", "double")

    @property
    def is_integer(self) -> bool:
        return not self.levels and (self.name == SOME_INTEGER or bool(_INTEGER.fullmatch(self.name)))

    @property
    def is_integral(self) -> bool:
        """Whether a cast to an integer keeps its value."""
        return self.is_integer or (not self.levels and self.name in (ENUM, "bool"))

    @property
    def is_record(self) -> bool:
        return self.name == RECORD and not self.levels

    @property
    def is_pointer(self) -> bool:
        return self.levels[:1] == (POINTER,)

    @property
    def is_array(self) -> bool:
        return bool(self.levels) and not self.is_pointer

    @property
    def element(self) -> CxxType:
        """Of an array, or what a pointer points to."""
        return replace(self, levels=self.levels[1:]) if self.levels else UNKNOWN

    @property
    def pointer(self) -> CxxType:
        return replace(self, levels=(POINTER, *self.levels))

    @property
    def decayed(self) -> CxxType:
        """The type of a copy of its value."""
        if self.levels:
            return self.element.pointer
        return replace(self, is_const=False, is_volatile=False)

    @property
    def vector(self) -> tuple[CxxType, int] | None:
        """The element and the length of a type such as `float4`."""
        if self.levels or not (found := _VECTOR.fullmatch(self.name)):
            return None
        bits = _BITS.get(found["element"])
        name = f"{found['unsigned']}int{bits}_t" if bits else found["element"]
        return replace(self, name=name), int(found["length"])


UNKNOWN = CxxType()


def integer(bits: int, is_signed: bool) -> CxxType:
    return CxxType(f"{'' if is_signed else 'u'}int{bits}_t")


def builtin(spelling: str) -> CxxType:
    """The type that keywords such as `unsigned short` spell, or a name from <stdint.h> or CUDA."""
    name = re.sub(r"^(?:::)?(?:cuda::)?(?:std::)?", "", spelling)
    if name in ("float", "double", "bool", "void") or _INTEGER.fullmatch(name) or _VECTOR.fullmatch(name):
        return CxxType(name)
    if name in _ALIASES:
        return CxxType(_ALIASES[name])
    words = name.split()
    if not words or not {"signed", "unsigned", "char", "short", "int", "long"}.issuperset(words):
        return UNKNOWN
    if words == ["char"] or words.count("long") == 1:  # these depend on the host
        return CxxType(SOME_INTEGER)
    bits = 8 if "char" in words else 16 if "short" in words else 64 if "long" in words else 32
    return integer(bits, "unsigned" not in words)
