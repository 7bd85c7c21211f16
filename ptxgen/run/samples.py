"""Seeded inputs for each type: the values at which instructions tend to go wrong, mixed with random ones."""

from __future__ import annotations

import functools
import math
import re
from random import Random

from ptxgen.errors import Invalid
from ptxgen.run import exact
from ptxgen.run.exact import Format
from ptxgen.run.values import Codec, Image, codec


def draw(rng: Random, held: Codec, count: int) -> bytes:
    """The bytes of `count` elements."""
    if held.format:
        return held.join([_float(rng, held.format) for _ in range(count * held.lanes)])
    return held.join([_integer(rng, held.width) for _ in range(count * held.lanes)])


def image(rng: Random, geometry: str, type_: str, channels: int) -> Image:
    """Random texels of `channels` elements each, in one of PTX's geometries, such as `2d` or the layered `a1d`."""
    if not (shape := re.fullmatch(r"(a(?=[12]))?([123])d", geometry)):
        raise Invalid(f"an image is 1d, 2d, 3d, a1d or a2d, not {geometry!r}")
    if channels not in (1, 2, 4) or (held := codec(type_)).size * channels > 16:
        raise Invalid("a texel has 1, 2 or 4 elements, and at most 16 bytes")
    made = Image(held, bytearray(), int(shape[2]), bool(shape[1]), channels)
    made.data += rng.randbytes(math.prod(made.extent) * channels * held.size)
    return made


@functools.cache
def _integer_edges(width: int) -> list[int]:
    powers = [1 << shift for shift in (0, 3, 4, 5, 6, 7, 8, 15, 16, 23, 24, 31, 32, 63) if shift < width]
    return sorted({sign * (power + step) % (1 << width) for power in powers for step in (-1, 0, 1) for sign in (1, -1)})


def _integer(rng: Random, width: int) -> int:
    top = 1 << width - 1
    match rng.randrange(6):
        case 0:
            return rng.choice(_integer_edges(width))
        case 1:
            return rng.choice([0, 1, 2 * top - 1, top, top - 1])
        case 2:  # such as a position or a shift
            return rng.randrange(min(70, 2 * top))
        case 3:
            return _near_tie(rng, rng.getrandbits(width), width) % (2 * top)
    return rng.getrandbits(width)


@functools.cache
def _float_edges(format_: Format) -> list[int]:
    """Specials, and values around where each format or integer type ends."""
    numbers: list[exact.Number] = [0.0, 0.0, math.inf, math.nan, 0.5, 1, 1.5, 2.5, 127.5, 255.5, 2**31, 2**32, 2**63]
    numbers *= 4
    for other in exact.FORMATS.values():
        least = math.ldexp(other.least_normal, -other.fraction_bits)
        last_step = math.ldexp(1, math.frexp(other.largest)[1] - 1 - other.fraction_bits)
        if other.bits <= format_.bits:
            numbers += [least, least / 2, least * 1.5, other.least_normal, other.least_normal - least / 2]
            numbers += [other.least_normal - least, other.largest, other.largest + last_step / 2]
    return [format_.encode(sign * number) for number in numbers for sign in (1, -1)]


def _float(rng: Random, format_: Format) -> int:
    kind = rng.randrange(6)
    if kind < 2:
        return rng.choice(_float_edges(format_))
    if kind == 2:
        return rng.getrandbits(format_.bits - format_.padding) << format_.padding
    ordinary = format_.encode(math.ldexp(rng.uniform(-2, 2), rng.randint(-8, 8))) >> format_.padding
    if kind == 3:
        ordinary = _near_tie(rng, ordinary, format_.fraction_bits) % (1 << format_.bits - format_.padding)
    return ordinary << format_.padding


def _near_tie(rng: Random, bits: int, width: int) -> int:
    """Moved onto, or next to, a point halfway between two values of some coarser format."""
    place = rng.randrange(width)
    return ((bits >> place | 1) << place) + rng.choice([-1, 0, 0, 1])
