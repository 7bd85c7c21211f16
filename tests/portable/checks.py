"""What the portable helpers must compute. Each check takes a module of `SOURCE`, on a GPU, a model or an emulator."""

import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

from tests.portable import builds

SOURCE = builds.source(Path(__file__).with_name("kernels.cu").read_text(), "compat/cub.cuh")
INTEGERS = ["uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"]
SIZES = [1, 3, 8, 16, 20]
ATOMIC_TYPES = {
    "int32": "int",
    "uint32": "u32",
    "int64": "long",
    "uint64": "u64",
    "float32": "float",
    "float64": "double",
}


def _rows(module, kernel, cases, columns):
    out = np.zeros((len(cases), columns), cases.dtype)
    module.launch(kernel, cases, out, np.array([len(cases)], np.uint32), block=4)
    return out


def fields(module, name):
    bits, signed, rng = np.dtype(name).itemsize * 8, name[0] == "i", np.random.default_rng(1)
    edges = sorted({0, 1, 5, bits - 1, bits, bits + 1, 31, 32, 33, 63, 64, 65, 255, 256, 260, 2**31, 2**32 - 1})
    spans = [*itertools.product(edges, edges), *rng.integers(0, bits, (100, 2)).tolist()]
    cases = [[*rng.integers(0, 2**bits, 2, np.uint64).tolist(), *span] for span in spans for _ in range(4)]

    def widened(digits):
        return sum(digit << n for n, digit in enumerate(digits + [digits[-1] * signed] * (64 - bits)))

    expected = []
    for value, field, start, length in cases:
        digits = [value >> n & 1 for n in range(bits)]
        sign = digits[min(start + length, bits) - 1] if signed and length else 0
        taken = digits[start : start + length]
        inserted = [field >> (n - start) & 1 if start <= n < start + length else digits[n] for n in range(bits)]
        expected.append([widened(taken + [sign] * (bits - len(taken))), widened(inserted)])
    assert_array_equal(_rows(module, f"fields_{name}", np.array(cases, np.uint64), 2), np.array(expected, np.uint64))


def words(module):
    rng = np.random.default_rng(2)
    cases = rng.integers(0, 2**32, (600, 3), np.uint32)
    cases[:300, 2] = range(300)
    cases[-1] = 0x03020100, 0x07060504, 0x7531
    expected = []
    for a, b, c in cases.tolist():
        pool, nibbles = (b << 32 | a).to_bytes(8, "little"), [c >> 4 * n & 15 for n in range(4)]
        permuted = int.from_bytes(bytes(pool[n] if n < 8 else 255 * (pool[n - 8] > 127) for n in nibbles), "little")
        shifts = (a >> c) + b, (a << min(c, 32)) + b
        row = permuted, *shifts, a + b + c, a >> c % 32 & 31, (b << 32 | a) >> c % 64, a & ~0xF00 | (b & 15) << 8
        expected.append([each % 2**32 for each in row])
    found = _rows(module, "words", cases, 7)
    assert found[-1, 0] == 0x07050301
    assert_array_equal(found, expected)


def _truncated(exact, usual):
    """The float next to an exact value on the side of zero. `usual` serves for infinities, NaN and a zero's sign."""
    if not math.isfinite(usual) or not (value := exact()):
        return usual
    exponent = math.frexp(value)[1]
    exponent -= abs(value) < Fraction(2) ** (exponent - 1)
    step = Fraction(2) ** max(exponent - 24, -149)
    return math.copysign(min(abs(value) // step * step, Fraction(float(np.finfo(np.float32).max))), value)


def toward_zero(module):
    rng = np.random.default_rng(3)
    edges = [0.0, -0.0, 1.0, -1.0, 1 + 2**-23, 3e38, -3e38, 1e-45, -1e-30, 1e-20, math.inf, -math.inf, math.nan]
    near = rng.normal(size=(600, 3)).astype(np.float32)
    near[:300, 2] = -near[:300, 0] * near[:300, 1]
    wild = rng.integers(0, 2**32, (600, 3), np.uint32).view(np.float32)
    cases = np.concatenate([np.array(list(itertools.product(edges, repeat=3)), np.float32), near, wild])

    def reference(a, b, c):
        product = _truncated(lambda: Fraction(a) * Fraction(b), a * b)
        return product, _truncated(lambda: Fraction(a) * Fraction(b) + Fraction(c), a * b + c)

    expected = np.array([reference(*row) for row in cases.tolist()], np.float32)
    found, numbers = _rows(module, "toward_zero", cases, 2), ~np.isnan(expected)
    assert_array_equal(found, expected)
    assert_array_equal(np.signbit(found[numbers]), np.signbit(expected[numbers]))


def places(module, warp):
    out = np.zeros((2, 1, 2, 5 * 3 * 6, 8), np.uint64)
    module.launch("places", out, grid=(2, 1, 2), block=(5, 3, 6))
    for z, y, x, thread in np.ndindex(out.shape[:-1]):
        lane = thread % warp
        ranges = range(lane), range(lane + 1), range(lane + 1, warp), range(lane, warp)
        masks = [sum(1 << n for n in each) for each in ranges]
        assert out[z, y, x, thread].tolist() == [lane, thread // warp, thread, *masks, 100 * z + 10 * y + x]


def votes(module, warp):
    rng = np.random.default_rng(4)
    mixed = rng.choice([0, 1, 2, 7, 8, 0x802, 0x1002, 0x80000002], 128).astype(np.uint32)
    lone = np.where(np.arange(128) == 127, 2, 0).astype(np.uint32)
    for labels, teams in itertools.product([mixed, mixed | 2, mixed & ~np.uint32(2), lone, lone ^ 2], [1, 3]):
        groups = [[n for n in range(t - t % warp, t - t % warp + warp) if n % teams == t % teams] for t in range(128)]
        members = np.array([sum(1 << n % warp for n in group) for group in groups], np.uint64)
        out, label = np.zeros((128, 11), np.uint64), labels.tolist()
        module.launch("votes", labels, members, out, block=128)
        ayes = [bool(each & 2) for each in label]
        for t, group in enumerate(groups):
            whole = range(t - t % warp, t - t % warp + warp)
            matches = [
                sum(1 << n % warp for n in lanes if (label[n] - label[t]) % 2**bits == 0)
                for lanes, bits in [(group, 0), (group, 3), (group, 12), (group, 32), (whole, 2)]
            ]
            ballot = sum(ayes[n] << n % warp for n in group)
            polls = [ballot, any(ayes[n] for n in group), all(ayes[n] for n in group)]
            assert out[t].tolist() == [*polls, *matches, all(ayes), any(ayes), label[t ^ 1] << 32 | label[127 - t]]


def shuffles(module, warp, size):
    rng = np.random.default_rng(size)
    values = rng.integers(0, 256, (warp, size), np.uint8)
    for steps in [np.full(warp, 1), np.full(warp, warp - 1), rng.integers(0, 8, warp), rng.integers(0, 200, warp)]:
        out = np.zeros((7, 4, warp, size), np.uint8)
        module.launch(f"shuffles_{size}", values, out, steps.astype(np.uint32), block=warp)
        lane, step = np.arange(warp), steps % warp
        for power in range(warp.bit_length()):
            width = 2**power
            first = lane - lane % width
            up = np.where(lane - step >= first, lane - step, lane)
            down = np.where(lane + step < first + width, lane + step, lane)
            xor = np.where(lane ^ step < first + width, lane ^ step, lane)
            assert_array_equal(out[power], values[np.array([up, down, xor, first + step % width])], f"width {width}")


def cub_shuffles(module, warp):
    out = np.zeros((warp, 9), np.float32)
    module.launch("cub_shuffles", out, block=warp)
    assert out[:, 0].tolist() == [1, 2, *range(1, warp - 1)]
    for lane in range(warp):
        up, down, index = lane - (lane % 8 > 3), lane + 2 * (lane % 8 <= 3), lane - lane % 16 + 3
        sources = [lane - 2 * (lane % 32 >= 2), up, down, index, up, lane + 2 * (lane % 32 < 30), index, 19]
        assert (out[lane, 1:] - 1).tolist() == sources, lane


def rounds(module, storage, count, grid, block):
    blocks, wrong = int(np.prod(grid)), np.zeros(1, np.uint32)
    board = np.zeros((2, blocks), np.uint32)
    module.launch("rounds", storage, board, np.array([count], np.uint32), wrong, grid=grid, block=block)
    assert wrong[0] == 0
    assert_array_equal(board[count % 2], count * blocks + np.arange(blocks))


def contention_source(name):
    kernels = Path(__file__).with_name("contention.cu").read_text()
    return builds.source(f"using T = {ATOMIC_TYPES[name]};\n#define INTEGER {int('int' in name)}\n{kernels}")


def contention(module, name, scope, blocks):
    """Takes a module of `contention_source(name)`."""
    integer, rng = "int" in name, np.random.default_rng(5)
    count = 128 * blocks
    if integer:
        values = rng.integers(np.iinfo(name).min, np.iinfo(name).max, count, name)
    else:  # sums of these are exact in any order
        values = (rng.integers(-500, 500, count) / 2).astype(name)
    cell, olds = np.array([0, 0, 0, 0, 9, 0, 0, 0, 0x7FFFFFFF, 2, 0], name), np.zeros((count, 2), name)
    cell[2:4] = values[0]
    module.launch(f"on_{scope}", cell, values, olds, grid=blocks, block=128)
    assert_array_equal(np.sort(olds[:, 0]), np.arange(count))
    assert_array_equal(np.sort(np.append(olds[:, 1], cell[4])), np.sort(np.append(values, np.array([9], name))))
    sums = [(-values).sum(dtype=name), values.sum(dtype=name)]
    assert_array_equal(cell[[0, 1, 5, 2, 3, 7]], np.array([count, *sums, values.min(), values.max(), 1], name), scope)
    assert 1 <= cell[6] <= count
    if integer:
        combined = np.bitwise_or.reduce(values & 0x55555) | 2, np.bitwise_xor.reduce(values)
        assert [*cell[8:]] == [0x7F800000, *combined]
