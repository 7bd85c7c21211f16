"""Exact floating-point arithmetic on Python's integers, rounded once to any PTX format.

A value of any format is held as a Python float, which it fits exactly. An exact result is a pair (numerator,
denominator), or a float where it is a zero, an infinity or NaN.
"""

import functools
import math
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

from tests.gpu import pure, values

FLOATS = values.FLOATS | {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}
MODES = ("rn", "rna", "rz", "rm", "rp")


@dataclass(frozen=True)
class Format:
    fraction_bits: int
    least_exponent: int
    largest: float

    @property
    def least_normal(self):
        return 2.0**self.least_exponent


def element(type_):
    """`f16` for `f16x2`."""
    return type_.partition("x")[0]


def is_float(type_):
    return element(type_) in FLOATS


@functools.cache
def format_of(type_):
    if type_ == "tf32":
        return Format(10, -126, (2 - 2.0**-10) * 2.0**127)
    info = ml_dtypes.finfo(FLOATS[element(type_)])
    return Format(info.nmant, info.minexp, float(info.max))


def dtype(type_):
    """NumPy's type for one lane."""
    name = element(type_)
    return np.dtype(FLOATS.get(name) or f"{'i' if name[0] == 's' else 'u'}{int(name[1:]) // 8}")


def unpack(registers, type_):
    """The lanes of all registers in one row, lowest first, as float64 or as Python's integers."""
    return np.ascontiguousarray(registers).view(dtype(type_)).astype(np.float64 if is_float(type_) else object)


def pack(lanes, type_, count=pure.COUNT):
    """`count` registers that hold these lanes. Floats must fit the format exactly; integers wrap."""
    size = dtype(type_).itemsize
    if is_float(type_):
        held = np.asarray(lanes, np.float64).astype(dtype(type_))
    else:
        held = (np.asarray(lanes, object) % (1 << 8 * size)).astype(f"u{size}")
    return held if type_ in ("f32", "f64") else held.view(f"u{held.nbytes // count}")


def same_lanes(type_, got, expected):
    """Where each lane has the expected bits. Any NaN equals any other."""
    if not is_float(type_):
        return got == expected
    return pure.same(None, unpack(got, type_), unpack(expected, type_))


def mode_of(modifiers):
    return next((word.removesuffix("i") for word in modifiers if word.removesuffix("i") in MODES), "rn")


def to_integer(numerator, denominator, mode):
    whole, rest = divmod(numerator, denominator)
    if not rest or mode == "rm":
        return whole
    if mode == "rp":
        return whole + 1
    if mode == "rz":
        return whole + (numerator < 0)
    if 2 * rest != denominator:
        return whole + (2 * rest > denominator)
    return whole + (numerator > 0 if mode == "rna" else whole & 1)


def to_float(exact, format_, mode):
    if isinstance(exact, float):
        return exact
    numerator, denominator = exact
    size, sign = abs(numerator), -1.0 if numerator < 0 else 1.0
    exponent = size.bit_length() - denominator.bit_length()
    exponent -= size << max(-exponent, 0) < denominator << max(exponent, 0)
    step = max(exponent, format_.least_exponent) - format_.fraction_bits
    steps = abs(to_integer(numerator << max(-step, 0), denominator << max(step, 0), mode))
    if steps.bit_length() + step <= 1024 and (magnitude := math.ldexp(steps, step)) <= format_.largest:
        return sign * magnitude
    return sign * (format_.largest if mode in ("rz", "rp" if sign < 0 else "rm") else math.inf)


def to_floats(results, type_, mode, ftz):
    """Rounds exact results. `.ftz` keeps the full precision below the normal range, and then flushes."""
    format_ = format_of(type_)
    format_ = replace(format_, least_exponent=format_.least_exponent - 1) if ftz else format_
    lanes = np.array([to_float(exact, format_, mode) for exact in results])
    return flush(lanes, type_) if ftz else lanes


def _ordinary(value):
    return value != 0 and math.isfinite(value)


def exactly(value):
    """An integer or a float as an exact result."""
    return value.as_integer_ratio() if _ordinary(value) else float(value)


def product(a, b):
    if not (_ordinary(a) and _ordinary(b)):
        return a * b
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    return p * r, q * s


def total(x, y, mode):
    """The sum of two exact results. Terms that cancel give +0, or -0 when rounding down."""
    if isinstance(x, float) and isinstance(y, float):
        return -(-x - y) if mode == "rm" else x + y
    if isinstance(x, float) or isinstance(y, float):
        special, other = (x, y) if isinstance(x, float) else (y, x)
        return other if special == 0 else special
    if numerator := x[0] * y[1] + y[0] * x[1]:
        return numerator, x[1] * y[1]
    return -0.0 if mode == "rm" else 0.0


def quotient(a, b):
    if not (_ordinary(a) and _ordinary(b)):
        return a / b if b else a * math.copysign(math.inf, b)
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    return (p * s, q * r) if r > 0 else (-p * s, -q * r)


def root(a):
    """A stand-in for the square root that rounds as it does: 64 bits or more, then a 1 if any would follow."""
    if a < 0 or not _ordinary(a):
        return math.nan if a < 0 else a
    p, q = a.as_integer_ratio()
    floor = math.isqrt(square := p * q << 128)
    return 2 * floor + (floor * floor != square), q << 65


def flush(lanes, type_):
    """`.ftz`: subnormals become zeros of the same sign."""
    return np.where(np.abs(lanes) < format_of(type_).least_normal, np.copysign(0.0, lanes), lanes)


def clamp(lanes, modifiers, type_):
    """What `.sat`, `.relu` and `.satfinite` make of rounded results."""
    if "sat" in modifiers:
        return np.where(lanes > 0, np.minimum(lanes, 1.0), 0.0)
    if "relu" in modifiers:
        lanes = np.where(lanes <= 0, 0.0, lanes)
    largest = format_of(type_).largest
    return np.clip(lanes, -largest, largest) if "satfinite" in modifiers else lanes


def near_ties(rng, registers, type_):
    """The registers, with a third of their lanes moved onto or beside a halfway point of some coarser format."""
    bits = registers.view(f"u{dtype(type_).itemsize}")
    width = format_of(type_).fraction_bits if is_float(type_) else 8 * bits.itemsize
    at = rng.integers(0, width, bits.size).astype(bits.dtype)
    moved = ((bits >> at | 1) << at) + rng.choice([-1, 0, 0, 1], bits.size).astype(bits.dtype)
    return np.where(rng.random(bits.size) < 1 / 3, moved, bits).view(registers.dtype)
