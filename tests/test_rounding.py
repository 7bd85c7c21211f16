"""The exact reference of the GPU tests, against the host's own IEEE arithmetic."""

import math

import numpy as np
import pytest

from tests.gpu import pure, rounding, values

OPERATIONS = {
    "add": (np.add, lambda a, b: rounding.total(rounding.exactly(a), rounding.exactly(b), "rn")),
    "mul": (np.multiply, rounding.product),
    "div": (np.divide, rounding.quotient),
    "sqrt": (lambda a, b: np.sqrt(a), lambda a, b: rounding.root(a)),
}


@pytest.mark.parametrize("type_", ["f16", "f32", "f64"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_nearest_even_is_what_numpy_computes(name, type_):
    host, exact = OPERATIONS[name]
    rng, held = np.random.default_rng(0), values.FLOATS[type_]
    a, b = (values.floats(rng, held, 2000).view(held) for _ in range(2))
    format_ = rounding.format_of(type_)
    got = [rounding.to_float(exact(x, y), format_, "rn") for x, y in zip(a.tolist(), b.tolist(), strict=True)]
    with np.errstate(all="ignore"):
        assert pure.same(None, np.array(got), host(a, b).astype(np.float64)).all()


@pytest.mark.parametrize(
    ("value", "rn", "rna", "rz", "rm", "rp"),
    [
        (2049, 2048, 2050, 2048, 2048, 2050),
        (-2049, -2048, -2050, -2048, -2050, -2048),
        (2051, 2052, 2052, 2050, 2050, 2052),
        (65520, math.inf, math.inf, 65504, 65504, math.inf),
        (-1e6, -math.inf, -math.inf, -65504, -math.inf, -65504),
        (2.0**-25, 0, 2.0**-24, 0, 0, 2.0**-24),
    ],
)
def test_each_mode_at_the_ties_and_ends_of_f16(value, rn, rna, rz, rm, rp):
    exact, half = rounding.exactly(value), rounding.format_of("f16")
    assert [rounding.to_float(exact, half, mode) for mode in rounding.MODES] == [rn, rna, rz, rm, rp]
