"""Inputs for operands of each PTX type: edge values mixed with seeded random ones."""

import ml_dtypes
import numpy as np

FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64, "tf32": np.float32}


def dtype(type_):
    """How an operand is held in NumPy. Formats that C++ lacks are held as their bits."""
    if type_.kind == "bool":
        return np.dtype(bool)
    return np.dtype(f"{ {'signed': 'i', 'float': 'f'}.get(type_.kind, 'u') }{min(type_.bits, 64) // 8}")


def _mix(rng, count, *pools):
    return np.stack([rng.choice(pool, count) for pool in pools])[rng.integers(len(pools), size=count), np.arange(count)]


def _random_bits(rng, bits, count):
    return rng.integers(0, 1 << bits, count, dtype=f"u{bits // 8}")


def integers(rng, bits, count):
    powers = [1 << shift for shift in (0, 3, 4, 5, 6, 7, 8, 15, 16, 23, 24, 31, 32, 63) if shift < bits]
    edges = {sign * (power + step) % (1 << bits) for power in powers for step in (-1, 0, 1) for sign in (1, -1)}
    extremes = [0, 1, (1 << bits) - 1, 1 << bits - 1, (1 << bits - 1) - 1]
    pools = [np.array(pool, f"u{bits // 8}") for pool in (sorted(edges), extremes, range(70))]
    return _mix(rng, count, *pools, _random_bits(rng, bits, count), _random_bits(rng, bits, count))


def floats(rng, format_, count):
    """The bits of floats: specials, halfway cases, ordinary magnitudes, and any pattern at all."""
    info = ml_dtypes.finfo(format_)
    edges = [0, 0.5, 1, 1.5, 2, 2.5, 3, 127.5, 255.5, 448, 65504, 2.0**31, 2.0**32, 2.0**63, np.inf, np.nan]
    edges += [float(each) for each in (info.max, info.tiny, info.smallest_subnormal, info.eps)]
    edges += [1 + float(info.eps), float(info.tiny) / 2]
    ordinary = rng.standard_normal(count) * 2.0 ** rng.integers(-8, 9, count)
    with np.errstate(over="ignore"):
        pools = [
            np.array(pool).astype(format_).view(f"u{info.bits // 8}")
            for pool in (edges + [-e for e in edges], ordinary)
        ]
    return _mix(rng, count, *pools, _random_bits(rng, info.bits, count))


def sample(rng, type_, count):
    """`count` values; a type of more than 64 bits gets a row of uint64 for each."""
    if type_.kind == "bool":
        return rng.integers(0, 2, count).astype(bool)
    if type_.bits > 64:
        return integers(rng, 64, count * type_.bits // 64).reshape(count, -1)
    element, _, lanes = type_.name.partition("x")
    lanes = int(lanes or 1)
    if element in FLOATS:
        return floats(rng, FLOATS[element], count * lanes).view(dtype(type_))
    return integers(rng, max(type_.bits // lanes, 8), count * min(lanes, type_.bits // 8)).view(dtype(type_))
