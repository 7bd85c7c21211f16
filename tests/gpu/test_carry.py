"""The carry flag, from one call to the next, against Python's integers."""

import itertools

import numpy as np
import pytest

TYPES = {"u32": "unsigned", "s32": "int", "u64": "unsigned long long", "s64": "long long"}


def joined(limbs, bits):
    return sum(limb % (1 << bits) << bits * n for n, limb in enumerate(limbs))


def split(number, bits, count):
    return [number >> bits * n & (1 << bits) - 1 for n in range(count)]


def rippling(rng, drawn):
    """Many limbs become 0 or all ones, so that carries travel far."""
    ones = ~np.zeros_like(drawn)
    rows = rng.integers(0, 4, (len(drawn), 1))
    return np.where(rng.random(drawn.shape) < 0.85, np.choose(rows, [ones, ~ones, drawn, drawn]), drawn)


# The calls for the three limbs of a number: one writes the flag, one reads and writes it, one reads it.
STEPS = {
    "add": ("add_cc", "addc_cc", "addc"),
    "sub": ("sub_cc", "subc_cc", "subc"),
    "lo": ("mad_lo_cc", "madc_lo_cc", "madc_lo"),
    "hi": ("mad_hi_cc", "madc_hi_cc", "madc_hi"),
}


def kernel(step, type_):
    names = "ab" if step in ("add", "sub") else "abc"
    loads = " ".join(f"T {x}{n} = {x}[at + {n}];" for x in names for n in range(3))
    calls = " ".join(
        f"d[at + {n}] = ptxgen::{call}({', '.join(f'{x}{n}' for x in names)});" for n, call in enumerate(STEPS[step])
    )
    cxx = TYPES[type_]
    return f"""extern "C" __global__ void {step}_{type_}({cxx}* d, {cxx}* a, {cxx}* b, {cxx}* c) {{
      using T = {cxx};
      int at = 3 * (blockIdx.x * blockDim.x + threadIdx.x);
      {loads}
      {calls}
    }}"""


@pytest.mark.executes("add.cc", "addc", "sub.cc", "subc", "mad.cc", "madc")
def test_the_flag_passes_between_single_calls(gpu):
    headers = [f"#include <ptxgen/{name}.cuh>" for name in ("add_cc", "addc", "sub_cc", "subc", "mad_cc", "madc")]
    cases = list(itertools.product(STEPS, TYPES))
    module = gpu.compile("\n".join(headers + [kernel(*case) for case in cases]))
    rng = np.random.default_rng(0)
    for step, type_ in cases:
        bits = int(type_[1:])
        held = f"{'i' if type_[0] == 's' else 'u'}{bits // 8}"
        a, b, c = (rippling(rng, rng.integers(0, 1 << bits, (1024, 3), f"u{bits // 8}")).view(held) for _ in range(3))
        expected = []
        for x, y, z in zip(a.tolist(), b.tolist(), c.tolist(), strict=True):
            if step in ("add", "sub"):
                total = joined(x, bits) + (1 if step == "add" else -1) * joined(y, bits)
            else:
                halves = [p * q >> bits * (step == "hi") for p, q in zip(x, y, strict=True)]
                total = joined(halves, bits) + joined(z, bits)
            expected.append(split(total, bits, 3))
        d = np.zeros(a.shape, f"u{bits // 8}")
        module.launch(f"{step}_{type_}", d, a, b, c, grid=8, block=128)
        np.testing.assert_array_equal(d, np.array(expected, d.dtype), f"{step} {type_}")
