"""Bit counts and searches, masks, 24-bit products, remainders and dot products."""

import numpy as np
import pytest

from tests.gpu import pure

NOT_FOUND = 0xFFFFFFFF


def width(modifiers):
    return int(modifiers[-1][1:])


def extend(value, bits, type_):
    value &= (1 << bits) - 1
    return value - (1 << bits) if type_[0] == "s" and bits and value >> bits - 1 else value


def limited(modifiers, count):
    return min(count, 32) if "clamp" in modifiers else count % 32


def popc(modifiers, a):
    return a.bit_count()


def clz(modifiers, a):
    return width(modifiers) - a.bit_length()


def brev(modifiers, a):
    return int(f"{a:0{width(modifiers)}b}"[::-1], 2)


def bfind(modifiers, a):
    length = max(a, ~a).bit_length()
    if length == 0:
        return NOT_FOUND
    return width(modifiers) - length if "shiftamt" in modifiers else length - 1


def szext(modifiers, a, width):
    return extend(a, limited(modifiers, width), modifiers[-1])


def bmsk(modifiers, pos, len):
    return (1 << limited(modifiers, len)) - 1 << limited(modifiers, pos)


def mad24(modifiers, a, b, c=0):
    type_ = modifiers[-1]
    product = extend(a, 24, type_) * extend(b, 24, type_)
    total = (product >> 16 if "hi" in modifiers else product) + c
    return min(max(total, -(2**31)), 2**31 - 1) if "sat" in modifiers else total


def sad(modifiers, a, b, c):
    return c + abs(a - b)


def dot(modifiers, a, b, c):
    lanes, first = int(modifiers[0][2]), 2 * ("hi" in modifiers)
    left = [extend(a >> 32 // lanes * i, 32 // lanes, modifiers[-2]) for i in range(lanes)]
    right = [extend(b >> 8 * (first + i), 8, modifiers[-1]) for i in range(lanes)]
    return c + sum(x * y for x, y in zip(left, right, strict=True))


REFERENCES = {each.__name__: each for each in (popc, clz, brev, bfind, szext, bmsk, mad24, sad)}
REFERENCES |= {"mul24": mad24, "dp4a": dot, "dp2a": dot}


@pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.executes(name)) for name in REFERENCES])
def test_any_input(gpu, project, name):
    pure.check(gpu, project, name, pure.each(REFERENCES[name]))


@pytest.mark.executes("fns")
def test_fns(gpu, project):
    def fns(modifiers, mask, base, offset):
        walk = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
        found = [position for position in walk if mask >> position & 1]
        nth = max(abs(offset), 1)
        return found[nth - 1] if nth <= len(found) else NOT_FOUND

    def inputs(modifiers, rng, operands):
        return {
            "base": operands["base"] % 32,
            "offset": rng.integers(-34, 35, pure.COUNT) // rng.choice([1, 8], pure.COUNT),
        }

    pure.check(gpu, project, "fns", pure.each(fns), inputs=inputs)


@pytest.mark.executes("rem")
def test_rem_has_the_sign_of_the_dividend(gpu, project):
    def rem(modifiers, a, b):
        return -(-a % abs(b)) if a < 0 else a % abs(b)

    def nonzero(modifiers, rng, operands):
        return {"b": np.where(operands["b"] == 0, 3, operands["b"])}

    pure.check(gpu, project, "rem", pure.each(rem), inputs=nonzero)
