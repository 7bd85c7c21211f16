"""Lines up the operands that someone wrote with those of a form."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ptxgen.core.lines import Ref
from ptxgen.core.operands import Operand
from ptxgen.core.shapes import Spelled
from ptxgen.match import constraints, ptx_text

# Not `_`, and not a name such as `%r1`, which compilers give to their scalar registers.
_NAME = re.compile(r"(?!_$|%[a-z]{1,2}[0-9]+$)%?[A-Za-z_]\w*")


class Fit(NamedTuple):
    given: dict[str, str]  # what was written for each operand of the form
    misfits: tuple[str, ...]  # in words: a vector of another length, a missing address
    loose: int  # what merely suggests another form, such as a result that is thrown away
    wrong_registers: tuple[tuple[str, Operand], ...] = ()  # each register of another type than its operand needs


def fit(spelled: Spelled, written: Sequence[str], types: Mapping[str, str], leeway: constraints.Leeway) -> Fit:
    """`types` has those of the written registers that are known, such as `b32` for a `%0` with the constraint `r`."""
    form = spelled.form
    parts = form.fill(spelled.statement.operands, form.variant.product.lookup(form.row))
    operands = {part.operand.name: part.operand for part in parts if isinstance(part, Ref)}
    expected = ptx_text.split_operands("".join(f"<{p.operand.name}>" if isinstance(p, Ref) else str(p) for p in parts))
    if not written:  # operands with modifiers of their own are not what a bare opcode asks for
        return Fit({}, (), sum("." in wanted or wanted[0] in "-!" for wanted in expected))
    if len(expected) != len(written):
        count = f"it takes {len(expected)} operand{'s' * (len(expected) != 1)}, not {len(written)}"
        return Fit({}, (count,), abs(len(expected) - len(written)))
    given: dict[str, str] = {}
    misfits: list[str] = []
    wrong_registers: list[tuple[str, Operand]] = []
    loose = 0
    for pattern, text in zip(expected, written, strict=True):
        pairs = _pairs(pattern, text, operands)
        if pairs is None:
            misfits.append(f"{text} stands where it has {re.sub('[<>]', '', pattern)}")
        for name, value in pairs or ():
            if name in operands:
                given[name] = f"{given[name]}, {value}" if given.get(name, value) != value else value
                if operands[name].count and _may_be_vector(value, types):
                    loose += 1
                elif not _takes(operands[name], value):
                    misfits.append(f"{name} is {describe(operands[name])}, not {value}")
                loose += value[0] in "_-!"
                registers = ptx_text.REGISTER.findall(value.partition("+")[0])
                typed = {types[register] for register in registers if types.get(register)}
                if wrong := {type_ for type_ in typed if not constraints.holds(type_, operands[name], leeway)}:
                    wrong_registers += [(text, operands[name]) for text in registers if types.get(text) in wrong]
            elif ptx_text.integer(name) is not None and ptx_text.integer(value) not in (None, ptx_text.integer(name)):
                misfits.append(f"{value} stands where it has {name}")
            else:
                loose += name != value
    return Fit(given, tuple(misfits), loose, tuple(wrong_registers))


def register_misfits(fit: Fit, types: Mapping[str, str]) -> list[str]:
    """The registers of another type than their operands need, in words."""
    kinds = {constraints.CONSTANT: "a constant"}
    return [
        f"{register} is {kinds.get(types[register], f'a .{types[register]} register')}, "
        f"and {operand.name} takes {constraints.needed(operand)}"
        for register, operand in dict(fit.wrong_registers).items()
    ]


def _pairs(pattern: str, text: str, operands: Mapping[str, Operand]) -> list[tuple[str, str]] | None:
    """Each name or literal in the pattern with its part of the text. None if they are built differently."""
    if pattern[0] in "[{":
        if text[0] != pattern[0] or text.partition("].")[2] != pattern.partition("].")[2]:
            return None
        if pattern[0] == "{":  # a list that the spec puts together from several operands
            return []
        inner = [ptx_text.split_operands(side[1:]) for side in (pattern, text)]
    elif text[0] == "[":
        return None
    elif "|" in pattern + text:
        inner = [tuple(filter(None, map(str.strip, side.split("|")))) for side in (pattern, text)]
    else:
        return _register(pattern, text, operands)
    if len(inner[0]) != len(inner[1]):
        return None
    found = [_pairs(wanted, part, operands) for wanted, part in zip(*inner, strict=True)]
    return None if None in found else [pair for pairs in found for pair in pairs or ()]


def _register(pattern: str, text: str, operands: Mapping[str, Operand]) -> list[tuple[str, str]] | None:
    """The same for one operand, which may have a sign and a selector, as `-<a>.b<part>` and `-%1.b2` do."""
    if not (own := re.fullmatch(r"([-!]?)<(\w+)>(.*)", pattern)):
        return [(pattern, text)]
    sign, name, selector = own.groups()
    if not (written := re.fullmatch(rf"{sign}(.+?)(\.[a-z][0-9]+)?", text)):
        return None
    immediates = re.findall(r"<(\w+)>", selector)
    if not written[2]:
        implied = not selector or (immediates and all(operands[name].default is not None for name in immediates))
        return [(name, written[1])] if implied else None
    digits = "([0-9]+)" if len(immediates) == 1 else "([0-9])"
    found = re.fullmatch(digits.join(map(re.escape, re.split(r"<\w+>", selector))), written[2])
    return [(name, written[1]), *zip(immediates, found.groups(), strict=True)] if found else None


def _may_be_vector(text: str, types: Mapping[str, str]) -> bool:
    """A name that is not known as a scalar may be a register declared with `.v4`, or a whole `%tid`."""
    return bool(_NAME.fullmatch(text)) and not types.get(text)


def _takes(operand: Operand, text: str) -> bool:
    if operand.role == "imm":
        return (value := ptx_text.integer(text)) is None or any(value in span for span in operand.allowed)
    if not text.startswith("{"):
        return (operand.count or 1) == 1
    return "..." in text or len(ptx_text.split_operands(text[1:])) == (operand.count or 1)


def describe(operand: Operand) -> str:
    """Its type, much as a spec declares it."""
    if operand.role == "imm":
        spans = (f"{s[0]}" + f"..{s[-1]}" * (len(s) > 1) + f" step {s.step}" * (s.step > 1) for s in operand.allowed)
        return f"imm {'|'.join(spans)}"
    if operand.role == "tie":
        return "tie"
    name = operand.type.name if operand.type else "void"
    if operand.space:
        return f"{operand.space} {'const ' * operand.const}{name}*"
    return name + f"[{operand.count}]" * bool(operand.count)
