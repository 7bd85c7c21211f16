"""Scalar and SIMD video instructions.

ptxas emulates the scalar ones, and departs from the manual in ways that depend on its release. So each scalar form
must match, on every input, either the manual or an exact model of those departures.
"""

import functools
import operator

import numpy as np
import pytest

from tests.gpu import pure

OPERATIONS = {
    "vadd": operator.add,
    "vsub": operator.sub,
    "vabsdiff": lambda a, b: abs(a - b),
    "vmin": np.minimum,
    "vmax": np.maximum,
    "vavrg": lambda a, b: np.sign(a + b) * (abs(a + b) + 1 >> 1),
    "vshl": lambda a, b: a.astype(object) << b.astype(object),
    "vshr": operator.rshift,
}
SECOND = {"add": operator.add, "min": np.minimum, "max": np.maximum}
WIDTHS = {"b": 8, "h": 16, "": 32}


def marked(names):
    return [pytest.param(name, marks=pytest.mark.executes(name)) for name in names]


def types(modifiers):
    """Those of the result and of the two sources; a comparison's result is unsigned."""
    return ["u32", *(word for word in modifiers if word in ("u32", "s32"))][-3:]


def field(word, type_, bits, index=0):
    value = word.astype(np.int64) >> bits * index & (1 << bits) - 1
    return value - (value >> bits - 1 << bits) if type_ == "s32" else value


def clamp(value, type_, bits):
    lowest = -(1 << bits - 1) if type_ == "s32" else 0
    return np.minimum(np.maximum(value, lowest), lowest + (1 << bits) - 1)


def merge(word, value, bits, index):
    mask = (1 << bits) - 1
    return word.astype(np.int64) & ~(mask << bits * index) | (value & mask) << bits * index


def operate(modifiers, a, b):
    if modifiers[0].startswith("vset"):
        return getattr(operator, modifiers[3])(a, b).astype(np.int64)
    if modifiers[0] in ("vshl", "vshr"):
        b = np.minimum(b, 32) if "clamp" in modifiers else b % 32
    return OPERATIONS[modifiers[0].rstrip("24")](a, b)


def sources(modifiers, a, b, apart, bpart):
    _, atype, btype = types(modifiers)
    return field(a, atype, WIDTHS[modifiers.slot("asel")], apart), field(
        b, btype, WIDTHS[modifiers.slot("bsel")], bpart
    )


def wrap(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def scalar(modifiers, a, b, c=None, apart=0, bpart=0, dpart=0):
    """As the manual has it."""
    dtype, bits = types(modifiers)[0], WIDTHS[modifiers.slot("dsel")]
    result = operate(modifiers, *sources(modifiers, a, b, apart, bpart))
    if "sat" in modifiers:
        result = clamp(result, dtype, bits)
    if modifiers[-1] in SECOND:
        return SECOND[modifiers[-1]](result, field(c, dtype, 32))
    return result if c is None else merge(c, result, bits, dpart)


def emulated_scalar(modifiers, a, b, c=None, apart=0, bpart=0, dpart=0, unshifted=False):
    """With the departures that the specs' pitfalls list; `unshifted` adds the one that ptxas 13.5 has mended."""
    name, (dtype, atype, _), bits = modifiers[0], types(modifiers), WIDTHS[modifiers.slot("dsel")]
    result = operate(modifiers, *sources(modifiers, a, b, apart, bpart)).astype(object)
    if "sat" in modifiers:
        if name in ("vshl", "vshr"):
            result = clamp(wrap(result, 34), dtype, 32)
        elif bits < 32:
            result = clamp(result % 2**64, dtype, bits)
        else:
            result = np.maximum(result, 0) if dtype == "u32" else clamp(result, dtype, 32)
    if modifiers[-1] in ("min", "max"):
        ctype = atype if name == "vset" else dtype
        narrowed = name in ("vadd", "vsub") or (name in ("vshl", "vshr") and "sat" in modifiers)
        result = wrap(result, 32 if narrowed else 64)
        return SECOND[modifiers[-1]](result % 2**64 if ctype == "u32" else result, field(c, ctype, 32))
    if "add" in modifiers:
        return result + c
    if unshifted and (bits, dpart) == (16, 1):
        result >>= 16
    return result if c is None else merge(c, result, bits, dpart)


def multiply_add(modifiers, a, b, c, type_, wrapping=False):
    negated = modifiers.slot("negate")
    product, c = a.astype(object) * b, c.astype(object)
    total = (-product if negated == "neg_a" else product) + (-c if negated == "neg_c" else c) + ("po" in modifiers)
    total = total % 2**64 if wrapping and type_ == "u32" and {"shr7", "shr15"} & set(modifiers) else total
    total >>= 7 * ("shr7" in modifiers) + 15 * ("shr15" in modifiers)
    return clamp(total, type_, 32) if "sat" in modifiers else total


def sum_type(modifiers):
    return "s32" if modifiers.slot("negate") or "s32" in types(modifiers)[1:] else "u32"


def vmad(modifiers, a, b, c, apart=0, bpart=0):
    type_ = sum_type(modifiers)
    return multiply_add(modifiers, *sources(modifiers, a, b, apart, bpart), field(c, type_, 32), type_)


def emulated_vmad(modifiers, a, b, c, apart=0, bpart=0):
    """Every whole word counts as signed."""
    a, b = sources(modifiers, a, b, apart, bpart)
    return multiply_add(modifiers, wrap(a, 32), wrap(b, 32), field(c, "s32", 32), sum_type(modifiers), wrapping=True)


class AnyOf:
    """A reference and an `agree` for `pure.check`: all results of a form must follow one and the same model."""

    def __init__(self, manual, *others):
        self.manual, self.others, self.operands = manual, others, {}

    def __call__(self, modifiers, **operands):
        self.operands = operands
        return self.manual(modifiers, **operands)

    def agree(self, modifiers, got, expected):
        good = got == expected
        for model in self.others:
            if not good.all():
                good = got == model(modifiers, **self.operands) % 2**32
        return good


@pytest.mark.parametrize("share", range(4))
@pytest.mark.parametrize("name", marked(["vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset", "vmad"]))
def test_scalar(gpu, project, name, share):
    """Each pair of leading types gets its own parts, so that together they select every byte and half."""
    first, second = divmod(share, 2)
    leading = [("u32", "s32")[first], ("u32", "s32")[second]]
    parts = [{"apart": up + first, "bpart": up + second, "dpart": up + (first ^ second)} for up in (0, 2)]
    if name == "vmad":
        models = AnyOf(vmad, emulated_vmad)
    else:
        models = AnyOf(scalar, emulated_scalar, functools.partial(emulated_scalar, unshifted=True))
    pure.check(
        gpu, project, name, models, agree=models.agree, immediates=parts, where=lambda words: words[1:3] == leading
    )


def simd(modifiers, a, b, c, mask, **selectors):
    dtype, atype, btype = types(modifiers)
    bits, both = 32 // int(modifiers[0][-1]), b.astype(np.int64) << 32 | a
    d = c
    for lane in map(int, str(mask)):
        left, right = field(both, atype, bits, selectors[f"a{lane}"]), field(both, btype, bits, selectors[f"b{lane}"])
        result = operate(modifiers, left, right)
        if "sat" in modifiers:
            result = clamp(result, dtype, bits)
        d = d + result if "add" in modifiers else merge(d, result, bits, lane)
    return d


@pytest.mark.parametrize(
    "name",
    marked(stem + lanes for lanes in "24" for stem in ("vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset")),
)
def test_simd(gpu, project, name):
    """Every form runs with PTX's defaults, and with each mask and drawn selectors."""
    lanes, rng = int(name[-1]), np.random.default_rng(list(name.encode()))
    masks = [int("".join(str(n) for n in reversed(range(lanes)) if bits >> n & 1)) for bits in range(1, 1 << lanes)]
    digits = [f"{side}{lane}" for side in "ab" for lane in range(lanes)]
    drawn = [{"mask": mask} | {digit: int(rng.integers(2 * lanes)) for digit in digits} for mask in masks]
    pure.check(gpu, project, name, simd, immediates=[{}, *drawn])
