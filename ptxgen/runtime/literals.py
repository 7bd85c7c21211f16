"""The constant that a Python number becomes. The kernel languages lack some narrow floats, and round others twice."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..core.errors import PtxError


class _Format(NamedTuple):
    bits: int
    fraction_bits: int
    has_infinity: bool = True  # without one, only the code with all bits set is NaN


_NARROW = {"f16": _Format(16, 10), "bf16": _Format(16, 7), "e5m2": _Format(8, 2), "e4m3": _Format(8, 3, False)}


def constant(number: float, type_name: str) -> tuple[float, str]:
    """The number and the type to give to the kernel language. For 1 as an f16, these are 0x3C00 and u16."""
    if type_name in ("f32", "f64") and number == 0 and math.copysign(1, number) < 0:  # Triton 3.6 drops this sign
        return 1 << (int(type_name[1:]) - 1), f"u{type_name[1:]}"
    if type_name in ("f32", "f64", "pred"):
        return number, type_name
    if type_name in _NARROW:
        return _encode(number, type_name), f"u{_NARROW[type_name].bits}"
    if type_name not in ("u8", "u16", "u32", "u64"):
        raise PtxError(f"a Python number cannot stand for {type_name}; pass a value of that type")
    return number % 2 ** int(type_name[1:]), type_name


def _encode(number: float, type_name: str) -> int:
    """Rounds to the nearest value, and a tie to the even one."""
    bits, fraction_bits, has_infinity = _NARROW[type_name]
    sign = 1 << (bits - 1)
    nan = sign - 1
    if math.isnan(number):
        return nan
    code = too_large = nan >> fraction_bits << fraction_bits if has_infinity else nan
    if math.isfinite(number):
        least_exponent = 2 - 2 ** (bits - fraction_bits - 2)
        exponent = math.frexp(max(abs(number), 2.0**least_exponent))[1] - 1
        significand = round(math.ldexp(abs(number), fraction_bits - exponent))
        code = min(((exponent - least_exponent) << fraction_bits) + significand, too_large)
    if code == nan:
        raise PtxError(f"{type_name} has no infinity, and cannot hold {number}")
    return code | sign if math.copysign(1, number) < 0 else code
