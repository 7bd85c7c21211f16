"""The carry flag, through single instructions and through chains, against Python's integers."""

import itertools

import numpy as np
import pytest

from tests.gpu import pure, values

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


CHAINS = {
    "add.cc": ("carry", lambda a, b: a + b),
    "sub.cc": ("borrow", lambda a, b: a - b),
    "mad.cc": ("top", lambda d, a, b: d + a * b),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.executes(name)) for name in CHAINS])
def test_chains_and_their_first_instruction(gpu, project, name):
    last, exact = CHAINS[name]

    def chain(modifiers, **operands):
        bits = int(modifiers[-1][1:])
        if "c" in operands:
            return (operands["a"] * operands["b"] >> bits * ("hi" in modifiers)) + operands["c"]
        if not modifiers.slot("n"):
            return exact(**operands)
        whole = {key: joined(each, bits) if isinstance(each, list) else each for key, each in operands.items()}
        *limbs, top = split(exact(**whole), bits, len(operands["a"]) + 1)
        return {"d": limbs, last: top}

    pure.check(
        gpu, project, name, pure.each(chain), inputs=far_carries, where=lambda modifiers: not is_wide(modifiers.form)
    )


def far_carries(modifiers, rng, operands):
    """Limbs that pass a carry on, and a carry in that is 0 half of the time."""
    found = {key: rippling(rng, drawn) for key, drawn in operands.items() if drawn.ndim == 2}
    for key in operands.keys() & {"carry_in", "borrow_in"}:
        found[key] = np.where(rng.random(len(operands[key])) < 0.5, 0, operands[key])
    return found


def is_wide(form):
    return "new_top" in form.operands


@pytest.mark.executes("mad.cc", "madc")
@pytest.mark.parametrize("name", ["mad.cc", "madc"])
def test_chains_of_whole_products(gpu, project, name):
    def chain(modifiers, a, b, c, top, carry_in=0, low=None, term=0):
        carry = carry_in != 0 if low is None else low + term >> 32
        total = joined([*c, top], 32) + joined(a, 64) * b + carry
        *limbs, new_top = split(total, 32, len(c) + 1)
        return {"d": limbs, "new_top": new_top} | ({} if low is None else {"low": low + term})

    pure.check(
        gpu, project, name, pure.each(chain), inputs=far_carries, where=lambda modifiers: is_wide(modifiers.form)
    )


@pytest.mark.executes("addc", "subc")
@pytest.mark.parametrize(("name", "last"), [("addc", "carry"), ("subc", "borrow")])
def test_chains_with_a_carry_in(gpu, project, name, last):
    def chain(modifiers, a, b, **carry_in):
        bits = int(modifiers[-1][1:])
        term = joined(b, bits) + (carry_in[f"{last}_in"] != 0)
        *limbs, top = split(joined(a, bits) + (term if name == "addc" else -term), bits, len(a) + 1)
        return {"d": limbs, last: top}

    pure.check(
        gpu, project, name, pure.each(chain), inputs=far_carries, where=lambda modifiers: modifiers.slot("n") != ""
    )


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
      int at = 3 * ({pure.INDEX});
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
        a, b, c = (rippling(rng, values.integers(rng, bits, 3 * 1024).reshape(-1, 3)).view(held) for _ in range(3))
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
