"""Which register a constraint letter gives, and whether an operand of a form can be in such a register."""

from __future__ import annotations

from typing import NamedTuple

from ptxgen.core.operands import Operand
from ptxgen.match.block import Block
from ptxgen.match.spellings import Spellings, Words

CONSTANT = "constant"
INFERRED = "inferred"  # in place of a letter, where the language chooses the register

# `b`, `c` and `N` are LLVM's own, which nvcc lacks.
TYPES = {
    "b": "pred",
    "c": "b16",
    "h": "b16",
    "r": "b32",
    "f": "f32",
    "l": "b64",
    "N": "b64",
    "d": "f64",
    "q": "b128",
    "n": CONSTANT,
    "i": CONSTANT,
}
LETTERS = frozenset({*TYPES, "C"})  # `C` is a string that becomes part of the text
_MAX_NUMBERED = 256  # of the registers of one declaration such as `r<4>`; the others stay without a type
_LETTER_FOR = {"b8": "h", "b16": "h", "b32": "r", "f32": "f", "b64": "l", "f64": "d", "b128": "q"}


def declared_types(block: Block) -> dict[str, str]:
    """The type of each scalar register that the block declares, and with one type only."""
    types: dict[str, str] = {}
    for declared in block.declared:
        if len(declared.words) == 2 and declared.words[0] == "reg":
            type_ = declared.words[1]
            known = type_ == "pred" or (type_[0] in "bsuf" and type_[1:].isdecimal())
            numbers = [""] if declared.count is None else map(str, range(min(declared.count, _MAX_NUMBERED)))
            for name in (declared.name + number for number in numbers):
                types[name] = type_ if known and types.get(name, type_) == type_ else ""
    return types


class Leeway(NamedTuple):
    """Which registers ptxas takes for an opcode's operands, beside those of their own types."""

    wider: bool
    narrower: bool  # 32 bits for 64
    floats: bool  # for integers, since the opcode names bits and no integer type
    only_integers: bool  # the opcode names no other type, although its form may, as `ld.u32` is `ld.b32`

    @classmethod
    def of(cls, words: Words, spellings: Spellings) -> Leeway:
        return cls(
            words[0] in spellings.wider_registers,
            any(set(opcode.split(".")) <= set(words) for opcode in spellings.narrower_registers),
            not {"b32", "b64"}.isdisjoint(words),
            {word[0] for word in words if spellings.kind(word) == "type"} in ({"u"}, {"s"}),
        )


def holds(type_: str, operand: Operand, leeway: Leeway) -> bool:
    """Whether a register of this type, or a constant, can stand for the operand."""
    if type_ == CONSTANT:
        return operand.role not in ("out", "inout")
    if operand.role == "imm":
        return False
    if "pred" in (type_, operand.register):
        return type_ == operand.register
    bits = int(type_[1:])
    if operand.space:
        return not type_.startswith("f") and (bits == 64 or (bits == 32 and operand.space not in ("generic", "global")))
    if type_.startswith("f") and not _takes_float(bits, operand, leeway):
        return False
    if bits > operand.bits:
        return leeway.wider and not (type_.startswith("f") and operand.type and operand.type.kind == "float")
    return bits == operand.bits or operand.bits > 128 or (leeway.narrower and (bits, operand.bits) == (32, 64))


def _takes_float(bits: int, operand: Operand, leeway: Leeway) -> bool:
    if not operand.type:
        return True
    if operand.type.kind in ("signed", "unsigned", "integer"):
        return leeway.floats
    if operand.count or bits == 16:  # such a register holds either kind of half
        return True
    return operand.type.takes_float if operand.type.kind == "opaque" else not leeway.only_integers


def needed(operand: Operand) -> str:
    """What the operand takes, in words."""
    if operand.role == "imm":
        return 'a constant ("n")'
    if operand.register == "pred":
        return "a predicate register"
    letter = f' ("{_LETTER_FOR[operand.register]}")' if operand.bits > 8 and operand.register in _LETTER_FOR else ""
    if operand.space:
        return f"a {operand.bits}-bit address{letter}"
    kind = "floating-point register" if operand.register[0] == "f" else "register"
    return f"{'an' if operand.bits == 8 else 'a'} {operand.bits}-bit {kind}{letter}"
