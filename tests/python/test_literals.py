"""The bits of a Python number in a narrow float, against those of ml_dtypes and NumPy."""

import math

import ml_dtypes
import numpy as np
import pytest

from ptxgen.core.errors import PtxError
from ptxgen.runtime.literals import constant

FORMATS = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "e5m2": ml_dtypes.float8_e5m2,
    "e4m3": ml_dtypes.float8_e4m3fn,
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_value_and_every_tie_is_encoded_as_the_libraries_do(name):
    dtype = np.dtype(FORMATS[name])
    bits = np.dtype(f"u{dtype.itemsize}")
    with np.errstate(invalid="ignore"):
        values = np.arange(2 ** (8 * dtype.itemsize)).astype(bits).view(dtype).astype(np.float64)
    values = np.sort(values[~np.isnan(values)])
    numbers = np.concatenate([values, (values[1:] + values[:-1]) / 2])
    assert [constant(number, name)[0] for number in numbers.tolist()] == numbers.astype(dtype).view(bits).tolist()


def test_what_a_format_cannot_hold():
    assert constant(-1e30, "f16") == (0xFC00, "u16")
    assert constant(math.nan, "e4m3") == (0x7F, "u8")
    for number, name in (500, "e4m3"), (math.inf, "e4m3"), (1, "ue8m0"):
        with pytest.raises(PtxError, match=name):
            constant(number, name)
