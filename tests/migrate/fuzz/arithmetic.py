"""What PTX's instructions compute. A value is always its bits, as an integer that is not negative."""

import math
import operator
import re
import struct
from fractions import Fraction

TYPE = re.compile(r"[bsuf](8|16|32|64)|pred")
_FLOAT_FORMAT = {32: ("<f", 24, -149), 64: ("<d", 53, -1074)}  # for struct, bits of precision, the least exponent
_NAN = {32: 0x7FFFFFFF, 64: 0xFFF8000000000000}
_ROUNDINGS = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}
_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_RELATIONS |= {"lo": operator.lt, "ls": operator.le, "hi": operator.gt, "hs": operator.ge}
_LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_CARRY_IN = {"addc": "add", "subc": "sub", "madc": "mad"}
_MODIFIERS = {
    *(
        "cc",
        "lo",
        "hi",
        "wide",
        "sat",
        "l",
        "r",
        "wrap",
        "clamp",
        "equ",
        "neu",
        "ltu",
        "leu",
        "gtu",
        "geu",
        "num",
        "nan",
    ),
    *_ROUNDINGS,
    *(f"{mode}i" for mode in _ROUNDINGS),
    *_RELATIONS,
    *_LOGIC,
}


class Unknown(Exception):
    """PTX that the interpreter lacks."""


def width(type_):
    return 1 if type_ == "pred" else int(type_[1:])


def number(bits, type_):
    """The Python number that the low bits stand for in this type."""
    size = width(type_)
    bits &= (1 << size) - 1
    if type_[0] == "f":
        return struct.unpack(_FLOAT_FORMAT[size][0], bits.to_bytes(size // 8, "little"))[0]
    return bits - (1 << size) if type_[0] == "s" and bits >> (size - 1) else bits


def float_bits(value, size, mode="rn"):
    """Rounds a float, an integer or a Fraction once."""
    layout, precision, least = _FLOAT_FORMAT[size]
    if value != value:
        return _NAN[size]
    if value not in (0, math.inf, -math.inf):
        exact, sign = Fraction(value), -1 if value < 0 else 1
        exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
        if abs(exact) >= Fraction(2) ** exponent:
            exponent += 1
        step = Fraction(2) ** max(exponent - precision, least)
        magnitude = abs(_ROUNDINGS[mode](exact / step) * step)
        largest = (2**precision - 1) * 2 ** (3 - least - 2 * precision)
        if magnitude > largest:
            magnitude = math.inf if mode in ("rn", "rp" if sign > 0 else "rm") else largest
        value = math.copysign(magnitude, sign)
    return int.from_bytes(struct.pack(layout, value), "little")


def compute(words, inputs, carry):
    """The result of an opcode such as `["add", "cc", "u32"]`, and the carry flag after it."""
    name, types = words[0], [word for word in words if TYPE.fullmatch(word)]
    modifiers = set(words[1:]) - set(types)
    if not types or modifiers - _MODIFIERS:
        raise Unknown(".".join(words))
    size = width(types[0])
    if name == "cvt":
        return _converted(number(inputs[0], types[1]), *types, modifiers), carry
    if name in ("mov", "selp"):
        return (inputs[0] if name == "mov" or inputs[2] else inputs[1]) % (1 << size), carry
    values = [number(bits, types[0]) for bits in inputs]
    if name == "setp":
        return _compared(values, inputs, modifiers), carry
    if types[0][0] == "f":
        return _float(name, values, size, modifiers), carry
    if "wide" in modifiers:
        return (values[0] * values[1] + sum(inputs[2:])) % (1 << 2 * size), carry
    if "cc" in modifiers or name in _CARRY_IN:
        total = _with_carry(_CARRY_IN.get(name, name), values, size, modifiers, carry if name in _CARRY_IN else 0)
        return total % (1 << size), int(not 0 <= total < 1 << size) if "cc" in modifiers else carry
    result = _integer(name, values, inputs, types[0], modifiers)
    return (_clamped(result, types[0]) if "sat" in modifiers else result) % (1 << size), carry


def _product(a, b, size, modifiers):
    return (a * b >> size if "hi" in modifiers else a * b) % (1 << size)


def _with_carry(name, values, size, modifiers, carry):
    a, b = (_product(*values[:2], size, modifiers), values[2]) if name == "mad" else values
    a, b = a % (1 << size), b % (1 << size)
    return a - b - carry if name == "sub" else a + b + carry


def _integer(name, values, inputs, type_, modifiers):
    """`values` are the inputs in the instruction's type. A count of bits is taken from `inputs`, as it has its own."""
    a, b, c = (*values, 0, 0)[:3]
    size = width(type_)
    match name:
        case "add":
            return a + b
        case "sub":
            return a - b
        case "mul" | "mad":
            return _product(a, b, size, modifiers) + c
        case "div":
            return math.trunc(Fraction(a, b))
        case "rem":
            return a - b * math.trunc(Fraction(a, b))
        case "neg":
            return -a
        case "abs":
            return abs(a)
        case "min":
            return min(a, b)
        case "max":
            return max(a, b)
        case "sad":
            return abs(a - b) + c
        case "and" | "or" | "xor":
            return _LOGIC[name](a, b)
        case "not":
            return ~a
        case "shl":
            return a << min(inputs[1] % 2**32, size)
        case "shr":
            return a >> min(inputs[1] % 2**32, size)
        case "shf":
            count = min(c, 32) if "clamp" in modifiers else c % 32
            return (b << 32 | a) >> (32 - count if "l" in modifiers else count)
        case "popc":
            return a.bit_count()
        case "clz":
            return size - a.bit_length()
        case "brev":
            return int(f"{a:0{size}b}"[::-1], 2)
        case "bfe":
            start, length = inputs[1] % 256, inputs[2] % 256
            field, is_signed = (a >> start) % (1 << length), type_[0] == "s"
            return field - (1 << length) if is_signed and length and field >> (length - 1) else field
        case "bfi":
            mask = ((1 << inputs[3] % 256) - 1) << inputs[2] % 256
            return (b & ~mask) | (a << inputs[2] % 256 & mask)
        case "prmt":
            return sum(_picked(b << 32 | a, c >> 4 * n & 15) << 8 * n for n in range(4))
        case "lop3":
            rows = ((a >> n & 1) << 2 | (b >> n & 1) << 1 | c >> n & 1 for n in range(32))
            return sum((inputs[3] >> row & 1) << n for n, row in enumerate(rows))
    raise Unknown(name)


def _picked(eight_bytes, selector):
    byte = eight_bytes >> 8 * (selector & 7) & 255
    if selector < 8:
        return byte
    return 255 if byte >= 128 else 0


def _clamped(value, type_):
    size = width(type_)
    low = -(1 << size - 1) if type_[0] == "s" else 0
    return min(max(value, low), low + (1 << size) - 1)


def _compared(values, inputs, modifiers):
    a, b = values[:2]
    (relation,) = modifiers - _LOGIC.keys()
    if a != a or b != b:
        holds = relation.endswith("u") or relation == "nan"
    else:
        holds = relation == "num" or (relation != "nan" and _RELATIONS[relation[:2]](a, b))
    for name in modifiers & _LOGIC.keys():
        holds = _LOGIC[name](holds, bool(inputs[2]))
    return int(holds)


def _float(name, values, size, modifiers):
    mode = next(iter(modifiers & _ROUNDINGS.keys()), "rn")
    match name:
        case "neg":
            result = -values[0]
        case "abs":
            result = abs(values[0])
        case "min" | "max":
            numbers = [value for value in values if value == value] or values
            result = (min if name == "min" else max)(numbers, key=lambda value: (value, math.copysign(1, value)))
        case "add" | "sub":
            result = _fused(values[0], 1.0, values[1] if name == "add" else -values[1], mode)
        case "mul":
            result = _fused(*values, math.copysign(0, math.copysign(1, values[0]) * math.copysign(1, values[1])), mode)
        case "fma":
            result = _fused(*values, mode)
        case _:
            raise Unknown(f"{name} of floats")
    return float_bits(_saturated(result) if "sat" in modifiers else result, size, mode)


def _fused(a, b, c, mode):
    """a * b + c, exactly."""
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    if exact := Fraction(a) * Fraction(b) + Fraction(c):
        return exact
    signs = math.copysign(1, a) * math.copysign(1, b), math.copysign(1, c)
    return math.copysign(0, min(signs) if mode == "rm" else max(signs))


def _saturated(value):
    return min(value, 1) if value > 0 else 0


def _converted(value, to, from_, modifiers):
    """A result of a signed type is extended to 64 bits, since its register may be wider than the type."""
    mode = next((word for word in modifiers if word[:2] in _ROUNDINGS), "rn")
    if from_[0] == "f" and mode.endswith("i") and math.isfinite(value):
        whole = _ROUNDINGS[mode[:2]](value)
        value = math.copysign(whole, value) if to[0] == "f" else whole
    if to[0] == "f":
        return float_bits(_saturated(value) if "sat" in modifiers else value, width(to), mode[:2])
    if value != value:
        return 1 << width(to) - 1 if 64 in (width(from_), width(to)) else 0
    return number(_clamped(value, to) if from_[0] == "f" or "sat" in modifiers else value, to) % 2**64
