"""Comparisons and selections."""

import operator

import ml_dtypes
import numpy as np
import pytest

from tests.gpu import pure, values

ORDERED = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
UNSIGNED = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
BOOLEAN = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def numbers(modifiers, raw):
    """The operand's values, with a column for each lane."""
    format_ = values.FLOATS.get(modifiers[-1].partition("x")[0])
    if format_ is None:
        return raw[:, None]
    wide = raw.view(format_).astype(np.float64).reshape(len(raw), -1)
    return np.where(abs(wide) < float(ml_dtypes.finfo(format_).tiny), 0, wide) if "ftz" in modifiers else wide


def compare(modifiers, a, b):
    a, b, name = numbers(modifiers, a), numbers(modifiers, b), UNSIGNED.get(modifiers[1], modifiers[1])
    unordered = np.isnan(a) | np.isnan(b)
    if name in ("num", "nan"):
        return unordered == (name == "nan")
    return np.where(unordered, name.endswith("u"), ORDERED[name[:2]](a, b))


def combined(modifiers, truth, c):
    return truth if c is None else BOOLEAN[modifiers[2]](truth, c[:, None])


def often_equal(modifiers, rng, operands):
    return {"b": np.where(rng.random(pure.COUNT) < 0.2, operands["a"], operands["b"])}


@pytest.mark.executes("setp")
@pytest.mark.parametrize("kind", "busf")
def test_setp(gpu, project, kind):
    def setp(modifiers, a, b, c=None):
        truth = compare(modifiers, a, b)
        both = combined(modifiers, truth if truth.shape[1] == 2 else np.hstack([truth, ~truth]), c)
        return {"p": both[:, 0], "q": both[:, 1]}

    pure.check(gpu, project, "setp", setp, inputs=often_equal, where=lambda modifiers: modifiers[-1][0] == kind)


@pytest.mark.executes("set")
@pytest.mark.parametrize("result", ["u16", "s16", "u32", "s32", "f32", "f16", "bf16", "f16x2", "bf16x2"])
def test_set(gpu, project, result):
    def set_(modifiers, a, b, c=None):
        truth = combined(modifiers, compare(modifiers, a, b), c)
        if format_ := values.FLOATS.get(result.partition("x")[0]):
            lanes = truth.astype(format_)
        else:
            lanes = -truth.astype(f"i{int(result[1:]) // 8 // truth.shape[1]}")
        return lanes[:, 0] if result == "f32" else lanes.view(f"u{lanes[0].nbytes}")[:, 0]

    pure.check(gpu, project, "set", set_, inputs=often_equal, where=lambda modifiers: modifiers[-2] == result)


@pytest.mark.executes("selp", "slct")
def test_selections(gpu, project):
    pure.check(gpu, project, "selp", lambda modifiers, a, b, c: np.where(c, a, b))
    pure.check(gpu, project, "slct", lambda modifiers, a, b, c: np.where(numbers(modifiers, c)[:, 0] >= 0, a, b))
