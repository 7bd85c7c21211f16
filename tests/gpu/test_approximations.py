"""Approximate functions, held to the manual's error bounds and to its results for zeros, infinities and NaN."""

import numpy as np
import pytest

from tests.gpu import pure, rounding


def ulp(exact, type_):
    format_ = rounding.format_of(type_)
    return np.ldexp(1.0, np.frexp(np.maximum(np.abs(exact), format_.least_normal))[1] - 1 - format_.fraction_bits)


def divide(modifiers, a, b):
    if "approx" in modifiers:  # it multiplies by a reciprocal, which is zero for a huge divisor
        b = np.where(np.abs(b) > 2.0**126, b * np.inf, b)
    return a / b, 2 * ulp(a / b, "f32")


def reciprocal(modifiers, a):
    # The manual gives no bound for doubles. Input and result each keep 20 fraction bits.
    return 1 / a, ulp(1 / a, "f32") if "f32" in modifiers else 2.0**-19 / np.abs(a)


def reciprocal_root(modifiers, a):
    # Likewise; the double form without `.ftz` is held to the bound for floats.
    exact = 1 / np.sqrt(a)
    return exact, exact * 2.0 ** (-19 if modifiers[-2:] == ["ftz", "f64"] else -22.9)


def wave(function):
    return lambda modifiers, a: (function(a), 2.0 ** np.where(np.abs(a) <= 2 * np.pi, -20.5, -14.7))


def logarithm(modifiers, a):
    return np.log2(a), 2.0**-22 * np.maximum(np.abs(np.log2(a)), 1)


def power(modifiers, a):
    exact, type_ = np.exp2(a), rounding.element(modifiers[-1])
    if type_ == "f32":  # its bound counts from the rounded result
        return exact.astype(np.float32).astype(np.float64), 2 * ulp(exact, type_)
    return exact, exact * 2.0 ** {"f16": -9.9, "bf16": -7}[type_]


def tangent(modifiers, a):
    bf16 = 2.0**-8 * np.where(np.abs(a) == 0.74609375, 1.0001, 1)  # see the spec's pitfall
    bounds = {"f32": 2.0**-11 * np.abs(np.tanh(a)), "f16": 2.0**-10.987, "bf16": bf16}
    return np.tanh(a), bounds[rounding.element(modifiers[-1])]


# Each gives the true value, computed in double precision, and the error that is allowed.
FUNCTIONS = {
    "div": divide,
    "rcp": reciprocal,
    "sqrt": lambda modifiers, a: (np.sqrt(a), 2.0**-23 * np.sqrt(a)),
    "rsqrt": reciprocal_root,
    "sin": wave(np.sin),
    "cos": wave(np.cos),
    "lg2": logarithm,
    "ex2": power,
    "tanh": tangent,
}


class Bounds:
    """A reference that keeps the allowed error of the form at hand, for the comparison that follows it."""

    def reference(self, modifiers, **operands):
        type_ = modifiers[-1]
        lanes = [rounding.unpack(each, type_) for each in operands.values()]
        lanes = [rounding.flush(each, type_) for each in lanes] if "ftz" in modifiers else lanes
        self.exact, error = FUNCTIONS[modifiers[0]](modifiers, *lanes)
        self.error = np.maximum(error, ulp(0.0, type_))  # no subnormal result can keep a relative bound
        self.special = ~np.isfinite(self.exact) | np.any([(each == 0) | np.isinf(each) for each in lanes], axis=0)
        return rounding.pack(self.exact, type_)

    def agree(self, modifiers, got, expected):
        type_ = modifiers[-1]
        format_, lanes = rounding.format_of(type_), rounding.unpack(got, type_)
        same_sign = np.signbit(lanes) == np.signbit(self.exact)
        close = np.abs(lanes - self.exact) <= self.error
        close |= np.isinf(lanes) & same_sign & (np.abs(self.exact) + self.error > format_.largest)
        if "ftz" in modifiers:
            close &= lanes == rounding.flush(lanes, type_)
            close |= (lanes == 0) & same_sign & (np.abs(self.exact) - self.error < format_.least_normal)
        if modifiers[-2:] == ["ftz", "f64"]:
            close &= got.view(np.uint64) & 0xFFFFFFFF == 0
        return np.where(self.special, pure.same(modifiers, lanes, self.exact), close)


def where_bounded(modifiers, rng, operands):
    """Keeps the inputs to those for which the manual promises something."""
    a = operands["a"]
    if modifiers[0] in ("sin", "cos"):
        return {"a": np.where(np.isfinite(a) & (np.abs(a) > 314), rng.uniform(-314, 314, a.size).astype(a.dtype), a)}
    if modifiers == ["div", "approx", "f32"]:
        b = operands["b"]
        return {"b": np.where((b != 0) & (np.abs(b) < 2.0**-126), 3, b)}
    return {}


@pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.executes(name)) for name in FUNCTIONS])
def test_error_bounds(gpu, project, name):
    def approximate(modifiers):
        return "approx" in modifiers or "full" in modifiers

    bounds = Bounds()
    pure.check(gpu, project, name, bounds.reference, where=approximate, inputs=where_bounded, agree=bounds.agree)
