"""Bit fields, byte permutes and shifts."""

import pytest

from tests.gpu import pure


def width(modifiers):
    return int(modifiers[1][1:])


def bfe(modifiers, a, pos, len):
    bits = width(modifiers)
    if bits == 32:  # the 64-bit forms take both operands whole; see the spec's pitfall
        pos, len = pos & 0xFF, len & 0xFF
    kept = max(0, min(len, bits - pos))
    field = a >> min(pos, bits) & (1 << kept) - 1
    negative = modifiers[1][0] == "s" and len > 0 and a >> min(pos + len - 1, bits - 1) & 1
    return field - (1 << kept) if negative else field


def below_512(modifiers, rng, operands):
    return {"pos": operands["pos"] % 512, "len": operands["len"] % 512}


@pytest.mark.executes("bfe")
def test_bfe(gpu, project):
    pure.check(gpu, project, "bfe", pure.each(bfe), inputs=below_512)


@pytest.mark.executes("bfi")
def test_bfi(gpu, project):
    def bfi(modifiers, a, b, pos, len):
        if width(modifiers) == 32:
            pos, len = pos & 0xFF, len & 0xFF
        mask = (1 << len) - 1 << pos
        return b & ~mask | a << pos & mask

    pure.check(gpu, project, "bfi", pure.each(bfi), inputs=below_512)


@pytest.mark.executes("prmt")
def test_prmt(gpu, project):
    picks = {
        "f4e": lambda c, i: c + i,
        "b4e": lambda c, i: (c - i) % 8,
        "rc8": lambda c, i: c,
        "ecl": max,
        "ecr": min,
        "rc16": lambda c, i: c % 2 * 2 + i % 2,
    }

    def prmt(modifiers, a, b, selector):
        source = (b << 32 | a).to_bytes(8, "little")
        if modifiers[-1] in picks:
            chosen = [source[picks[modifiers[-1]](selector & 3, i)] for i in range(4)]
        else:
            nibbles = [selector >> 4 * i & 15 for i in range(4)]
            chosen = [source[n] if n < 8 else 255 * (source[n - 8] >> 7) for n in nibbles]
        return int.from_bytes(bytes(chosen), "little")

    pure.check(gpu, project, "prmt", pure.each(prmt))


@pytest.mark.executes("shl", "shr")
def test_shifts(gpu, project):
    pure.check(gpu, project, "shl", pure.each(lambda modifiers, a, amount: a << min(amount, 64)))
    pure.check(gpu, project, "shr", pure.each(lambda modifiers, a, amount: a >> amount))
