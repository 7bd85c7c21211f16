"""A PTX register or number as a C++ expression, and its conversion to the type that a wrapper wants.

A constraint says little of an operand's type: `"r"` takes an `int`, an `unsigned` or an enum alike, while a wrapper
selects its form by the type. So every operand is cast, unless its type is known to be the right one already.
"""

from __future__ import annotations

import math
import re
import struct
from dataclasses import dataclass

from ptxgen.match import constraints, ptx_text
from ptxgen.migrate.declarations import CxxType, is_postfix, is_unary
from ptxgen.migrate.model import Left

FLOATS = {"float": "f32", "double": "f64"}


@dataclass(frozen=True)
class Value:
    text: str
    register: str  # `b32`, `f32`, `pred` and so on, or `constant`
    type: CxxType | None = None  # None where it is not known

    @property
    def is_float(self) -> bool:
        return self.register in FLOATS.values()

    @property
    def is_constant(self) -> bool:
        return self.register == constraints.CONSTANT

    @property
    def number(self) -> str:
        """Its type, if that is known to be a plain number."""
        if self.is_float:
            return holder(self.register)
        return self.type.number if self.type and not self.type.is_volatile else ""

    @property
    def grouped(self) -> str:
        """As the operand of an operator."""
        return self.text if is_unary(self.text) else f"({self.text})"


def register_of(ptx_type: str) -> str:
    """The kind of C++ variable that holds a register declared as `.u32`, `.f16x2` or the like."""
    if ptx_type in ("pred", "f32", "f64", constraints.CONSTANT):
        return ptx_type
    if found := re.fullmatch(r"(?:[bsu]|b?f)(8|16|32|64|128)(x2)?", ptx_type):
        return f"b{int(found[1]) * (2 if found[2] else 1)}"
    raise Left("it declares a register of a type that C++ has no variable for")


def holder(register: str) -> str:
    """The C++ type of a variable for such a register."""
    special = {"pred": "bool", "f32": "float", "f64": "double", "b128": "bytes<16>"}
    return special.get(register, f"uint{register[1:]}_t")


def register_for(cxx_type: str, bits: int) -> str:
    """The other way round."""
    return FLOATS.get(cxx_type, "pred" if cxx_type == "bool" else f"b{bits}")


def is_integer(cxx_type: str) -> bool:
    return bool(re.fullmatch(r"u?int\d+_t", cxx_type))


def literal(text: str) -> Value | None:
    """A number in PTX's spelling."""
    if (number := ptx_text.integer(text)) is not None:
        return Value(text.rstrip("U").replace(" ", "") if number else "0", constraints.CONSTANT)
    if re.fullmatch(r"[1-9][0-9]{0,8}(?: ?[-+] ?[1-9][0-9]{0,7}){1,9}", text):  # C++ adds these up as PTX does
        return Value(text, constraints.CONSTANT)
    if found := re.fullmatch(r"0[fF]([0-9a-fA-F]{8})|0[dD]([0-9a-fA-F]{16})", text):
        (value,) = struct.unpack(">f" if found[1] else ">d", bytes.fromhex(found[1] or found[2]))
        if not math.isfinite(value):
            raise Left(f"C++ has no literal for {text}")
        if found[2]:
            return Value(repr(value), "f64")
        shortest = (repr(float(f"{value:.{digits}g}")) for digits in range(1, 10))
        return Value(next(t for t in shortest if _as_f32(float(t)) == found[1].lower()) + "f", "f32")
    return Value(text, "f64") if re.fullmatch(r"-?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?", text) else None


def _as_f32(value: float) -> str:
    try:
        return struct.pack(">f", value).hex()
    except OverflowError:  # rounded up past the largest float
        return ""


class Speller:
    """Writes types and casts for one file, in the words that the file already has."""

    def __init__(self, text: str, namespace: str) -> None:
        self.namespace = namespace
        self._own = set(re.findall(r"(?<![\w:])u?int(?:8|16|32|64)_t\b", text))

    def type(self, name: str) -> str:
        if name in self._own or not (is_integer(name) or name.startswith("bytes")):
            return name
        return {"int32_t": "int", "uint32_t": "unsigned"}.get(name, f"{self.namespace}::{name}")

    def bit_cast(self, text: str, wanted: str) -> str:
        return f"{self.namespace}::bit_cast<{self.type(wanted)}>({text})"

    def convert(self, value: Value, wanted: str) -> str:
        """The value as exactly that type: the same bits, or the same number where an integer changes its width."""
        if value.number == wanted or value.type == CxxType(wanted) or (value.register == "pred" and wanted == "bool"):
            return value.text
        if value.is_constant:
            return self._constant(value, wanted)
        if is_integer(wanted) and not value.is_float and value.register != "b128":
            return f"{self.type(wanted)}({value.text})"
        if wanted == "float" and value.register == "f64" and literal(value.text):
            return f"float({value.text})"
        # bit_cast takes a reference, which device code cannot form to a host's constexpr variable. So it gets a copy.
        is_copied = value.type is None and re.fullmatch(r"[A-Za-z_][\w:]*", value.text) and value.register != "b128"
        own = f"{self.type(holder(value.register))}({value.text})" if is_copied else value.text
        return self.bit_cast(own, wanted)

    def _constant(self, value: Value, wanted: str) -> str:
        number = ptx_text.integer(value.text)
        if wanted == "bool":
            return f"{value.grouped} != 0" if number is None else "true" if number else "false"
        if not is_integer(wanted):
            raise Left(f"the integer {value.text} stands for an operand that is no integer")
        if number is not None and wanted == "uint32_t" and 0 <= number < 2**32:
            return f"{value.text}u"
        if number is not None and wanted == "int32_t" and abs(number) < 2**31:
            return value.text
        return f"{self.type(wanted)}({value.text})"

    def pointer(self, text: str, pointee: str) -> str:
        """A C-style cast, which alone takes integers and every kind of pointer."""
        may_be_macro = text.isupper() and text.isidentifier()
        return f"({pointee}*){text if is_postfix(text) and not may_be_macro else f'({text})'}"
