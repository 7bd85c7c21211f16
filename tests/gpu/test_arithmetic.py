"""Integer and exactly rounded floating-point arithmetic, bit for bit."""

import operator

import numpy as np
import pytest

from tests.gpu import pure, rounding

OUT_OF_BOUNDS = 0x7FF7  # the NaN that `.oob` looks for


def executing(names):
    return [pytest.param(name, marks=pytest.mark.executes(name)) for name in names]


def is_exact_float(modifiers):
    return rounding.is_float(modifiers[-1]) and not {"approx", "full"} & set(modifiers)


def same_lanes(modifiers, got, expected):
    return rounding.same_lanes(modifiers[-1], got, expected)


def kept_part(modifiers, product):
    return product >> 8 * rounding.dtype(modifiers[-1]).itemsize if "hi" in modifiers else product


INTEGER = {
    "add": lambda modifiers, a, b: a + b,
    "sub": lambda modifiers, a, b: a - b,
    "mul": lambda modifiers, a, b: kept_part(modifiers, a * b),
    "mad": lambda modifiers, a, b, c: kept_part(modifiers, a * b) + c,
    "div": lambda modifiers, a, b: np.where((a < 0) == (b < 0), a // b, -(-a // b)),
    "abs": lambda modifiers, a: abs(a),
    "neg": lambda modifiers, a: -a,
    "min": lambda modifiers, a, b: np.minimum(a, b),
    "max": lambda modifiers, a, b: np.maximum(a, b),
}


@pytest.mark.parametrize("name", executing(INTEGER))
def test_integers(gpu, project, name):
    def reference(modifiers, **operands):
        type_ = modifiers[-1]
        result = f"{type_[0]}{2 * int(type_[1:])}" if "wide" in modifiers else type_
        lanes = {key: rounding.unpack(each, result if key == "c" else type_) for key, each in operands.items()}
        d, limits = INTEGER[name](modifiers, **lanes), np.iinfo(rounding.dtype(type_))
        d = np.clip(d, limits.min, limits.max) if "sat" in modifiers else d
        return rounding.pack(np.maximum(d, 0) if "relu" in modifiers else d, result)

    def inputs(modifiers, rng, operands):
        return {"b": np.where(operands["b"] == 0, 7, operands["b"])} if name == "div" else {}

    pure.check(gpu, project, name, reference, where=lambda m: not rounding.is_float(m[-1]), inputs=inputs)


def fused(mode, a, b, c):
    return rounding.total(rounding.product(a, b), rounding.exactly(c), mode)


EXACT = {
    "add": lambda mode, a, b: fused(mode, a, 1.0, b),
    "sub": lambda mode, a, b: fused(mode, a, 1.0, -b),
    "mul": lambda mode, a, b: rounding.product(a, b),
    "fma": fused,
    "mad": fused,
    "div": lambda mode, a, b: rounding.quotient(a, b),
    "rcp": lambda mode, a: rounding.quotient(1.0, a),
    "sqrt": lambda mode, a: rounding.root(a),
    "abs": lambda mode, a: rounding.exactly(abs(a)),
    "neg": lambda mode, a: rounding.exactly(-a),
}


def float_lanes(modifiers, operands):
    lanes = [rounding.unpack(each, modifiers[-1]) for each in operands.values()]
    return [rounding.flush(each, modifiers[-1]) for each in lanes] if "ftz" in modifiers else lanes


def rounded(modifiers, **operands):
    type_, mode, exact = modifiers[-1], rounding.mode_of(modifiers), EXACT[modifiers[0]]
    rows = zip(*(each.tolist() for each in float_lanes(modifiers, operands)), strict=True)
    d = rounding.to_floats((exact(mode, *row) for row in rows), type_, mode, "ftz" in modifiers)
    if "oob" in modifiers:
        d[operator.or_(*(operands[key].view(np.uint16) & 0x7FFF == OUT_OF_BOUNDS for key in "ab"))] = 0.0
    return rounding.pack(rounding.clamp(d, modifiers, type_), type_)


def hard_cases(modifiers, rng, operands):
    """Adds ties, products that all but cancel against `c`, and results at the edge of the subnormals."""
    type_ = modifiers[-1]
    drawn = {key: rounding.near_ties(rng, each, type_) for key, each in operands.items()}
    lanes = {key: each.view(rounding.dtype(type_)) for key, each in drawn.items()}
    format_ = rounding.format_of(type_)
    if "b" in lanes:
        steps = rng.integers(-3, 4, (2, 256)) * 2.0**-format_.fraction_bits
        lanes["a"][:256], lanes["b"][:256] = 2 * format_.least_normal * (1 + steps[0]), (1 + steps[1] / 2) / 2
        lanes["b"][:256] *= 4 if modifiers[0] == "div" else 1
    if "c" in lanes:
        with np.errstate(all="ignore"):
            lanes["c"][:256], lanes["c"][256:512] = 0, -lanes["a"][256:512] * lanes["b"][256:512]
    if "oob" in modifiers:
        for each in lanes.values():
            each.view(np.uint16)[rng.integers(each.size, size=64)] = [OUT_OF_BOUNDS, OUT_OF_BOUNDS | 0x8000] * 32
    return drawn


@pytest.mark.parametrize("name", executing(EXACT))
def test_exactly_rounded_floats(gpu, project, name):
    pure.check(gpu, project, name, rounded, where=is_exact_float, inputs=hard_cases, agree=same_lanes)


def extreme(modifiers, **operands):
    a, b = float_lanes(modifiers, operands)
    x, y = (np.abs(a), np.abs(b)) if "abs" in modifiers else (a, b)
    below = (x < y) | (x == y) & np.signbit(x)
    d = np.where(np.isnan(y) | ~np.isnan(x) & (below == (modifiers[0] == "min")), x, y)
    if "xorsign" in modifiers:
        d = np.where(np.signbit(a) != np.signbit(b), -d, d)
    if "NaN" in modifiers:
        d[np.isnan(a) | np.isnan(b)] = np.nan
    return rounding.pack(d, modifiers[-1])


@pytest.mark.parametrize("name", executing(["min", "max"]))
def test_float_extremes(gpu, project, name):
    def with_zeros(modifiers, rng, operands):
        for each in operands.values():
            each.view(rounding.dtype(modifiers[-1]))[:64] = rng.choice([0.0, -0.0], 64)
        return operands

    pure.check(gpu, project, name, extreme, where=is_exact_float, inputs=with_zeros, agree=same_lanes)


@pytest.mark.executes("testp")
def test_testp(gpu, project):
    def testp(modifiers, a):
        subnormal = (a != 0) & (np.abs(a) < np.finfo(a.dtype).tiny)
        return {
            "finite": np.isfinite(a),
            "infinite": np.isinf(a),
            "number": ~np.isnan(a),
            "notanumber": np.isnan(a),
            "normal": np.isfinite(a) & ~subnormal,
            "subnormal": subnormal,
        }[modifiers[1]]

    pure.check(gpu, project, "testp", testp)


@pytest.mark.executes("copysign")
def test_copysign(gpu, project):
    pure.check(gpu, project, "copysign", lambda modifiers, sign, magnitude: np.copysign(magnitude, sign))
