"""A number in the text of an asm statement, spelled so that C++ gives it the value that PTX does."""

from __future__ import annotations

import math
import re
import struct

from ptxgen.match import constraints, ptx_text
from ptxgen.migrate.model import Left
from ptxgen.migrate.values import Value
from ptxgen.source.cxx_model import Precedence
from ptxgen.source.cxx_types import UNKNOWN, CxxType

_SUM = re.compile(r"[1-9][0-9]{0,8}(?: ?[-+] ?[1-9][0-9]{0,7}){1,9}")  # C++ adds these up as PTX does
_HEXADECIMAL_FLOAT = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_DECIMAL_FLOAT = re.compile(r"-?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")
_LEAST_NORMAL_F32 = 2.0**-126
_INT = CxxType("int32_t")


def literal(text: str) -> Value | None:
    """A float that is written in decimal is a `double`, as in PTX."""
    if (number := ptx_text.integer(text)) is not None:
        return _integer(text.rstrip("U").replace(" ", "") if number else "0", number)
    if _SUM.fullmatch(text):
        total = sum(int(term) for term in re.findall(r"-?[0-9]+", text.replace(" ", "")))
        return Value(text, constraints.CONSTANT, _INT, Precedence.BINARY, total)
    if found := hexadecimal_float(text):
        value, bits = found
        return _f32(value, text) if bits == 32 else _f64(repr(value), text)
    return _f64(text, text) if _DECIMAL_FLOAT.fullmatch(text) else None


def hexadecimal_float(text: str) -> tuple[float, int] | None:
    """The value and the width of a literal such as `0f3F000000`."""
    if not _HEXADECIMAL_FLOAT.fullmatch(text):
        return None
    packed = bytes.fromhex(text[2:])
    return struct.unpack(">f" if len(packed) == 4 else ">d", packed)[0], 8 * len(packed)


def shortest_f32(value: float) -> str:
    """The fewest decimal digits that round to this finite f32."""
    candidates = (repr(float(f"{value:.{digits}g}")) for digits in range(1, 10))
    return next(text for text in candidates if _rounded(float(text)) == value)


def fitted(number: Value, bits: int, is_f32: bool) -> Value:
    """A float literal as an operand of this many bits. PTX rounds a `double` for an instruction on f32."""
    if number.register == f"f{bits}":
        return number
    if (number.register, bits) == ("f64", 32) and is_f32:
        value = float(number.text)
        if (rounded := _rounded(value)) == value or abs(rounded) >= _LEAST_NORMAL_F32:
            return _f32(rounded, number.text)
    raise Left(f"it is not certain which bits the literal {number.text} stands for in an operand of {bits} bits")


def _integer(text: str, number: int) -> Value:
    precedence = Precedence.PREFIX if number < 0 else Precedence.POSTFIX
    if abs(number) < 2**31:
        return Value(text, constraints.CONSTANT, _INT, precedence, number)
    # Without a suffix, C++ would negate 0x80000000 as an `unsigned`.
    suffix = "ull" if abs(number) >= 2**63 else "ll" if number < 0 else ""
    return Value(text + suffix, constraints.CONSTANT, UNKNOWN, precedence, number)


def _f32(value: float, written: str) -> Value:
    # A compiler may flush a subnormal literal to zero.
    if 0 < abs(value) < _LEAST_NORMAL_F32 or not math.isfinite(value):
        raise Left(f"C++ has no literal for {written}")
    return Value(f"{shortest_f32(value)}f", "f32", CxxType("float"), Precedence.PREFIX)


def _f64(text: str, written: str) -> Value:
    if not math.isfinite(float(text)):
        raise Left(f"C++ has no literal for {written}")
    return Value(text, "f64", CxxType("double"), Precedence.PREFIX)


def _rounded(value: float) -> float:
    try:
        return float(struct.unpack(">f", struct.pack(">f", value))[0])
    except OverflowError:
        return math.inf
