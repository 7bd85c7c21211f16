"""Bitwise logic, funnel shifts and moves."""

import operator

import numpy as np
import pytest

from tests.gpu import pure

BOOLEAN = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


@pytest.mark.executes("and", "or", "xor", "not", "cnot")
def test_bitwise(gpu, project):
    def combine(modifiers, a, b):
        return BOOLEAN[modifiers[0]](a, b)

    for name in BOOLEAN:
        pure.check(gpu, project, name, combine)
    pure.check(gpu, project, "not", lambda modifiers, a: ~a)
    pure.check(gpu, project, "cnot", lambda modifiers, a: a == 0)


@pytest.mark.executes("lop3")
def test_lop3_with_every_table(gpu, project):
    def lop3(modifiers, a, b, c, table, q=None):
        d = np.zeros_like(a)
        for row in range(8):
            if table >> row & 1:
                d |= (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
        return d if q is None else {"d": d, "p": BOOLEAN[modifiers[1]](d != 0, q)}

    pure.check(gpu, project, "lop3", lop3, immediates=[{"table": table} for table in range(256)])


@pytest.mark.executes("shf")
def test_shf(gpu, project):
    def shf(modifiers, low, high, amount):
        amount = min(amount, 32) if "clamp" in modifiers else amount % 32
        both = high << 32 | low
        return both << amount >> 32 if "l" in modifiers else both >> amount

    pure.check(gpu, project, "shf", pure.each(shf))


@pytest.mark.executes("mov")
def test_mov(gpu, project):
    def mov(modifiers, a=None, parts=None):
        bits = 1 if "pred" in modifiers else int(modifiers[-1][1:])
        if parts is not None:
            packed = parts.view(f"<u{min(bits, 64) // 8}")
            return packed if bits > 64 else packed[:, 0]
        if count := modifiers.slot("count"):
            return a.view(f"<u{bits // int(count) // 8}").reshape(len(a), -1)
        return a

    pure.check(gpu, project, "mov", mov)
