"""Matrices for the tensor-core tests: their values, their bits, and their places in a warp's registers.

Floating-point inputs are small whole numbers. Every partial sum is then exact, so the order and the precision of the
hardware's sum, which the manual leaves open, cannot show, and results are compared bit for bit.
"""

import re
import zlib

import ml_dtypes
import numpy as np

FORMATS = {
    "f64": np.float64,
    "f32": np.float32,
    "tf32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
}
LANE = np.arange(32)[:, None]
GROUP, THREAD = LANE // 4, LANE % 4


def bits(type_):
    return np.dtype(FORMATS[type_]).itemsize * 8 if type_ in FORMATS else int(type_[1:])


def types(opcode):
    return [word for word in opcode.split(".") if word in FORMATS or re.fullmatch(r"[su][48]|s32|b1", word)]


def shape(opcode):
    return tuple(map(int, re.search(r"\.m(\d+)n(\d+)k(\d+)", opcode).groups()))


def seeded(text):
    return np.random.default_rng(zlib.crc32(text.encode()))


def encode(values, type_):
    """The bytes of the values along the last axis, the first value in the lowest bits."""
    if type_ in FORMATS:
        return np.ascontiguousarray(values.astype(np.float64).astype(FORMATS[type_])).view(np.uint8)
    spread = (values[..., None] >> np.arange(bits(type_)) & 1).astype(np.uint8)
    return np.ascontiguousarray(np.packbits(spread.reshape(*values.shape[:-1], -1), axis=-1, bitorder="little"))


def difference(got, expected, type_):
    """Words for how the bytes `got` differ from the values `expected`, or None. The sign of a zero is left open."""
    dtype = FORMATS.get(type_, np.int32)
    got, expected = got.view(dtype).ravel(), encode(expected, type_).view(dtype).ravel()
    if len(bad := np.flatnonzero(got != expected)):
        return f"{len(bad)} of {len(got)} wrong; at {bad[:4]} got {got[bad[:4]]}, expected {expected[bad[:4]]}"
    return None


def assert_all_agree(differences):
    wrong = [f"{name}: {words}" for name, words in differences.items() if words]
    assert differences
    assert not wrong, f"{len(wrong)} of {len(differences)} cases differ:\n" + "\n".join(wrong[:8])


def _draw(rng, type_, rows, columns):
    """Values of the type. Every even row has one sign."""
    if type_ in FORMATS:
        low, high = -4, 5
    else:
        low = -(1 << bits(type_) - 1) if type_[0] == "s" else 0
        high = low + (1 << bits(type_))
    values = rng.integers(low, high, (rows, columns))
    values[0::4] = rng.integers(0, high, values[0::4].shape)
    values[2::4] = rng.integers(low, 0 if low else high, values[2::4].shape)
    return values


def problem(rng, m, n, k, atype, btype):
    """A, B and C. Some elements of C make the sum overflow `.s32`, or round in `.f64`."""
    a, b, c = _draw(rng, atype, m, k), _draw(rng, btype, n, k).T, rng.integers(-100, 101, (m, n))
    if atype == "f64":  # one product in each of these sums, so that they round once
        a[1::2] *= np.arange(k) == rng.integers(0, k, (m // 2, 1))
        c[1::2] = rng.choice([-3, 3], (m // 2, n)) << 54
    elif atype not in FORMATS:  # these sums move one way only, so it does not matter at which step they saturate
        c[::2, ::2] = rng.choice([-(2**31) + 3, 2**31 - 4], c[::2, ::2].shape)
    return a, b, c


def multiply_add(words, a, b, c):
    """`A * B + C` under an opcode's words."""
    exact = ((a[:, :, None] ^ b).sum(1) if "xor" in words else a @ b) + c
    if "satfinite" in words:
        return exact.clip(-(2**31), 2**31 - 1)
    if "f64" not in words:
        return exact
    nearest = exact.astype(np.float64)
    error = nearest.astype(np.int64) - exact
    direction = -1 if "rm" in words else 1 if "rp" in words else -np.sign(exact) if "rz" in words else 0
    return np.where(error * direction < 0, np.nextafter(nearest, np.copysign(np.inf, direction)), nearest)


def _per_register(type_):
    return max(1, 32 // bits(type_))


def a_fragment(a, type_):
    """Each lane's elements of 8 or 16 rows of A."""
    packed, halves = _per_register(type_), len(a) // 8
    register, within = divmod(np.arange(a.size // 32), packed)
    return a[GROUP + register % halves * 8, (register // halves * 4 + THREAD) * packed + within]


def b_fragment(b, type_):
    packed = _per_register(type_)
    register, within = divmod(np.arange(b.size // 32), packed)
    return b[(register * 4 + THREAD) * packed + within, GROUP]


def c_fragment(c):
    """Each lane's elements of 8 or 16 rows of an accumulator."""
    halves = len(c) // 8
    pair, within = divmod(np.arange(c.size // 32), 2)
    return c[GROUP + pair % halves * 8, pair // halves * 8 + THREAD * 2 + within]


def sparsify(rng, a, type_, ordered):
    """A with half of each chunk zeroed, the elements that it keeps, and each chunk's four bits of metadata."""
    rows, k = a.shape
    if type_ == "tf32":
        kept = rng.integers(0, 2, (rows, k // 2, 1))
        codes, chunks = np.where(kept[..., 0], 0b1110, 0b0100), a.reshape(rows, -1, 2, 1)
    else:
        chunks = a.reshape(rows, -1, 4, 2 if bits(type_) == 4 else 1)
        kept = rng.random(chunks.shape[:3]).argsort()[..., :2]
        kept = np.sort(kept) if ordered else kept
        codes = kept[..., 0] | kept[..., 1] << 2
    packed, sparse = np.take_along_axis(chunks, kept[..., None], 2), np.zeros_like(chunks)
    np.put_along_axis(sparse, kept[..., None], packed, 2)
    return sparse.reshape(rows, k), packed.reshape(rows, k // 2), codes


def metadata(codes, type_, selector):
    """Each lane's register for 16 rows. Lanes that the selector leaves out hold other, valid positions."""
    suppliers, nibble = codes.shape[1] // 4, np.arange(8)
    supplier = THREAD % suppliers
    if bits(type_) >= 16:  # four chunks of two rows
        mine = codes[GROUP + nibble // 4 * 8, supplier * 4 + nibble % 4]
    else:  # eight chunks of one row
        mine = codes[GROUP + supplier % 2 * 8, supplier // 2 * 8 + nibble]
    return encode(np.where(THREAD // suppliers == selector, mine, 0b0100), "u4")
