"""Lines up the operands that someone wrote with those of a form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ptxgen.review import ptx_text
from ptxgen.review.search import Spelled
from ptxgen.spec.model import Ref
from ptxgen.spec.operands import Operand


@dataclass(frozen=True)
class Fit:
    given: dict[str, str]  # what was written for each operand of the form
    misfits: tuple[str, ...]  # in words: a vector of another length, a missing address
    loose: int  # what merely suggests another form, such as a result that is thrown away


def fit(spelled: Spelled, written: Sequence[str]) -> Fit:
    form = spelled.form
    parts = form.fill(spelled.statement.operands, form.variant.product.lookup(form.row))
    operands = {part.operand.name: part.operand for part in parts if isinstance(part, Ref)}
    expected = ptx_text.split_operands("".join(f"<{p.operand.name}>" if isinstance(p, Ref) else str(p) for p in parts))
    if not written:  # operands with modifiers of their own are not what a bare opcode asks for
        return Fit({}, (), sum("]." in each for each in expected))
    if len(expected) != len(written):
        count = f"it takes {len(expected)} operand{'s' * (len(expected) != 1)}, not {len(written)}"
        return Fit({}, (count,), abs(len(expected) - len(written)))
    given: dict[str, str] = {}
    misfits: list[str] = []
    loose = 0
    for pattern, text in zip(expected, written, strict=True):
        pairs = _pairs(pattern, text)
        if pairs is None:
            misfits.append(f"{text} stands for {re.sub('[<>]', '', pattern)}")
        for name, value in pairs or ():
            if name in operands:
                given[name] = f"{given[name]}, {value}" if given.get(name, value) != value else value
                if not _takes(operands[name], value):
                    misfits.append(f"{name} is {describe(operands[name])}, not {value}")
            loose += (name == "_") != (value == "_") or (name not in operands and name != value)
    return Fit(given, tuple(misfits), loose)


def _pairs(pattern: str, text: str) -> list[tuple[str, str]] | None:
    """Each name or literal in the pattern with its part of the text. None if they are built differently."""
    if pattern[0] in "[{":
        if text[0] != pattern[0] or text.partition("].")[2] != pattern.partition("].")[2]:
            return None
        if pattern[0] == "{":  # a list that the spec puts together from several operands
            return []
        inner = [ptx_text.split_operands(each[1:]) for each in (pattern, text)]
    elif "|" in pattern + text:
        inner = [tuple(filter(None, map(str.strip, each.split("|")))) for each in (pattern, text)]
    else:
        name = re.search(r"<(\w+)>", pattern)
        return None if text[0] == "[" else [(name[1] if name else pattern, text)]
    if len(inner[0]) != len(inner[1]):
        return None
    found = [_pairs(*each) for each in zip(*inner, strict=True)]
    return None if None in found else [pair for each in found for pair in each or ()]


def _takes(operand: Operand, text: str) -> bool:
    if operand.role == "imm":
        return (value := ptx_text.integer(text)) is None or any(value in each for each in operand.allowed)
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
