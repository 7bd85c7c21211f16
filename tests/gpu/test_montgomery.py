"""The Montgomery example, and the asm by hand that it is measured against, against Python's integers."""

import itertools
import random

import numpy as np
import pytest

from tests.adoption.test_carry_chains import MONTGOMERY, MONTGOMERY_OPTIONS

R = 1 << 256
MODULI = {
    "secp256k1": R - 2**32 - 977,
    "P-256": R - 2**224 + 2**192 + 2**96 - 1,
    "25519": 2**255 - 19,
    "largest": R - 1,
    "small": 65537,
    "random": random.Random(0).getrandbits(256) | 1,
}
COUNT = 4096


def limbs(numbers):
    return np.frombuffer(b"".join(number.to_bytes(32, "little") for number in numbers), np.uint32).reshape(-1, 8).copy()


def factors(modulus):
    """Every pair of some extremes, and then random pairs."""
    rng = random.Random(modulus)
    extremes = [number % modulus for number in (0, 1, 2, -1, -2, R, R - 1, R // 2, 2**32 - 1, 2**224, modulus // 2)]
    pairs = list(itertools.product(extremes, repeat=2))
    return pairs + [(rng.randrange(modulus), rng.randrange(modulus)) for _ in range(COUNT - len(pairs))]


@pytest.mark.parametrize("kernel", ["montgomery_kernel", "by_hand_kernel"])
def test_products(gpu, kernel):
    module = gpu.compile(MONTGOMERY, *MONTGOMERY_OPTIONS)
    for name, modulus in MODULI.items():
        pairs, inverse = factors(modulus), pow(R, -1, modulus)
        a, b = (limbs(column) for column in zip(*pairs, strict=True))
        parameter = modulus.to_bytes(32, "little") + (-pow(modulus, -1, 2**32) % 2**32).to_bytes(16, "little")
        products = np.zeros_like(a)
        module.launch(kernel, products, a, b, parameter, grid=COUNT // 128, block=128)
        np.testing.assert_array_equal(products, limbs(x * y * inverse % modulus for x, y in pairs), name)
