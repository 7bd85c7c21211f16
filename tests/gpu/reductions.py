"""Inputs and references for the asynchronous reductions."""

import ml_dtypes
import numpy as np

TYPES = {
    "u32": (np.uint32, "unsigned"),
    "s32": (np.int32, "int"),
    "u64": (np.uint64, "unsigned long long"),
    "s64": (np.int64, "long long"),
    "f16": (np.float16, "__half"),
    "bf16": (ml_dtypes.bfloat16, "__nv_bfloat16"),
    "f32": (np.float32, "float"),
    "f64": (np.float64, "double"),
}

OPERATIONS = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "inc": lambda old, limit: np.where(old >= limit, 0, old + 1),
    "dec": lambda old, limit: np.where((old == 0) | (old > limit), limit, old - 1),
    "and_op": np.bitwise_and,
    "or_op": np.bitwise_or,
    "xor_op": np.bitwise_xor,
}


def pairs(**types):
    """(operation, type) for each type listed under an operation."""
    return [(op, name) for op, names in types.items() for name in names.split()]


BETWEEN_BLOCKS = pairs(
    add="u32 s32 u64 s64", min="u32 s32", max="u32 s32", inc="u32", dec="u32", and_op="u32", or_op="u32", xor_op="u32"
)
IN_GLOBAL = pairs(
    add="u32 s32 u64 s64 f16 bf16 f32 f64",
    min="u32 s32 u64 s64 f16 bf16",
    max="u32 s32 u64 s64 f16 bf16",
    inc="u32",
    dec="u32",
    and_op="u32 u64",
    or_op="u32 u64",
    xor_op="u32 u64",
)


def operands(name, count):
    """Two arrays of both signs. Half of the integers are tiny, so that they tie, and half of the floats subnormal."""
    dtype, rng = np.dtype(TYPES[name][0]), np.random.default_rng(count)
    if name[0] in "us":
        values = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (2, count), dtype)
        values[:, ::2] %= 3
    else:
        values = rng.normal(0, 100, (2, count))
        values[:, ::2] = rng.choice([-9, -2, 1, 5], (2, count // 2)) * float(ml_dtypes.finfo(dtype).smallest_subnormal)
    return values.astype(dtype)


def assert_same_bits(found, expected):
    bits = f"u{found.itemsize}"
    np.testing.assert_array_equal(found.view(bits), expected.astype(found.dtype).view(bits))
