"""Conversions, bit for bit."""

import math

import numpy as np
import pytest

from tests.gpu import pure, rounding

INTEGERS = ["u8", "u16", "u32", "u64", "s8", "s16", "s32", "s64"]
FLOATS = ["f16", "bf16", "f32", "f64"]


def to_integers(modifiers, lanes):
    *_, to, source = modifiers
    limits, mode = np.iinfo(rounding.dtype(to)), rounding.mode_of(modifiers)
    if not rounding.is_float(source):
        return np.clip(lanes, limits.min, limits.max) if "sat" in modifiers else lanes
    for_nan = 1 << limits.bits - 1 if source == "f64" or limits.bits == 64 else 0
    low, high = limits.min, limits.max

    def convert(value):
        whole = rounding.to_integer(*value.as_integer_ratio(), mode) if math.isfinite(value) else value
        return for_nan if math.isnan(value) else min(max(whole, low), high)

    return [convert(value) for value in lanes.tolist()]


def to_floats(modifiers, lanes):
    to, mode = modifiers[-2], rounding.mode_of(modifiers)
    if f"{mode}i" in modifiers:
        d = {"rn": np.rint, "rz": np.trunc, "rm": np.floor, "rp": np.ceil}[mode](lanes)
    else:
        d = rounding.to_floats(map(rounding.exactly, lanes.tolist()), to, mode, "ftz" in modifiers and to == "f32")
    return rounding.clamp(d, modifiers, to)


def cvt(modifiers, a=None, hi=None, lo=None):
    *_, to, source = modifiers
    lanes = rounding.unpack(np.stack([lo, hi], axis=1).ravel() if a is None else a, source)
    # The spec's pitfalls describe the two departures from the manual: `.ftz` to f16, and `.rna` on a NaN.
    lanes = rounding.flush(lanes, source) if "ftz" in modifiers and source == "f32" and to != "f16" else lanes
    d = rounding.pack((to_floats if rounding.is_float(to) else to_integers)(modifiers, lanes), to)
    if "rna" in modifiers:
        return np.where(np.isnan(a), (a.view(np.uint32) >> 13) - ("satfinite" in modifiers) << 13, d)
    return d


def range_ends(rng, format_, count):
    """Values within a few quarter steps of where a format underflows, turns normal and overflows."""
    quarters = rng.integers(-6, 7, count) / 4
    least = format_.least_normal * 2.0**-format_.fraction_bits
    step = 2.0 ** (math.frexp(format_.largest)[1] - 1 - format_.fraction_bits)
    ends = [least * quarters, format_.least_normal + least * quarters, format_.largest + step * quarters]
    return np.choose(rng.integers(3, size=count), ends) * rng.choice([-1, 1], count)


def check(gpu, project, where):
    def inputs(modifiers, rng, operands):
        drawn = {name: rounding.near_ties(rng, each, modifiers[-1]) for name, each in operands.items()}
        if modifiers[-1] in ("f32", "f64") and rounding.is_float(modifiers[-2]):
            with np.errstate(over="ignore"):
                for each in drawn.values():
                    each[:256] = range_ends(rng, rounding.format_of(modifiers[-2]), 256)
        return drawn

    def agree(modifiers, got, expected):
        return rounding.same_lanes(modifiers[-2], got, expected)

    pure.check(gpu, project, "cvt", cvt, where=where, inputs=inputs, agree=agree)


@pytest.mark.executes("cvt")
@pytest.mark.parametrize("source", INTEGERS)
def test_from_integers(gpu, project, source):
    check(gpu, project, lambda modifiers: modifiers[-1] == source)


@pytest.mark.executes("cvt")
@pytest.mark.parametrize("source", FLOATS)
def test_floats_to_integers(gpu, project, source):
    check(gpu, project, lambda modifiers: modifiers[-1] == source and modifiers[-2] in INTEGERS)


@pytest.mark.executes("cvt")
@pytest.mark.parametrize("to", [*FLOATS, "tf32", "e4m3", "e5m2"])
def test_between_floats(gpu, project, to):
    check(gpu, project, lambda modifiers: modifiers[-1] not in INTEGERS and rounding.element(modifiers[-2]) == to)


@pytest.mark.executes("cvt.pack")
def test_cvt_pack(gpu, project):
    def pack(modifiers, a, b, c=0):
        bits = int(modifiers[3][1:])
        low = -(1 << bits - 1) if modifiers[3][0] == "s" else 0
        upper, lower = (min(max(value, low), low + (1 << bits) - 1) % (1 << bits) for value in (a, b))
        return (c << bits | upper) << bits | lower

    pure.check(gpu, project, "cvt.pack", pure.each(pack))
