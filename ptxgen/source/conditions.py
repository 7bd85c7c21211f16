"""Follows `#if` blocks, and tells whether a target can reach the code in one."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterable, Mapping

from ptxgen.comparisons import COMPARISONS
from ptxgen.source.model import Condition

_ALWAYS_DEFINED = {"__LP64__": 1}
_SAYS_64_BIT_POINTERS = re.compile(r"(?:defined\()?\w*(?:PTR|POINTERS?)_?64\w*\)?")
_OPERATORS = {"and": "&&", "or": "||", "not": "!"}


def tested(keyword: str, text: str) -> Condition:
    """The condition of an `#if` or one of its kin, in one spelling: `#ifndef A` is `defined(A)` not holding."""
    if keyword.endswith("def"):
        return Condition(f"defined({text})", not keyword.endswith("ndef"))
    text = re.sub(r"\b(?:and|or|not)\b", lambda word: _OPERATORS[word[0]], text)
    text = re.sub(r"defined (\w+)", r"defined(\1)", text).replace(" ", "")
    negated = re.fullmatch(r"!(\w+|defined\(\w+\))", text)
    return Condition(negated[1], False) if negated else Condition(text, True)


def opposite(condition: Condition) -> Condition:
    return Condition(condition.text, not condition.holds)


def contradict(these: Iterable[Condition], those: Iterable[Condition]) -> bool:
    return not set(map(opposite, these)).isdisjoint(those)


class Nesting:
    """The conditions that hold at a point of a file, given the directives up to there."""

    def __init__(self) -> None:
        self._blocks: list[list[Condition]] = []

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for block in self._blocks for condition in block)

    def follow(self, keyword: str, text: str) -> None:
        if keyword.startswith("if"):
            self._blocks.append([tested(keyword, text)])
        elif keyword == "endif" and self._blocks:
            self._blocks.pop()
        elif keyword.startswith("el") and self._blocks:
            block = self._blocks[-1]
            block[-1] = opposite(block[-1])
            if keyword != "else":
                block.append(tested(keyword, text))


def is_dead(conditions: Iterable[Condition]) -> bool:
    """Whether the code is in an `#if 0`, or is meant for 32-bit pointers, which CUDA no longer has."""
    return any(_is_never_met(condition) for condition in conditions)


@functools.lru_cache(maxsize=4096)
def _is_never_met(condition: Condition) -> bool:
    if _SAYS_64_BIT_POINTERS.fullmatch(condition.text):
        return not condition.holds
    value = _value(condition.text, _ALWAYS_DEFINED)
    return value is not None and bool(value) != condition.holds


@functools.cache
def reaches(conditions: tuple[Condition, ...], number: int, suffix: str) -> bool | None:
    """Whether a build for the target, such as 90 and `a`, compiles the code. None if that rests on other macros."""
    known = _ALWAYS_DEFINED | {
        "__CUDA_ARCH__": number * 10,
        "__CUDA_ARCH_SPECIFIC__": number * 10 if suffix == "a" else 0,
        "__CUDA_ARCH_FAMILY_SPECIFIC__": number * 10 if suffix else 0,
        "__CUDACC__": 1,
        "__NVCC__": 1,
    }
    values = [(_value(condition.text, known), condition.holds) for condition in conditions]
    if any(value is not None and bool(value) != holds for value, holds in values):
        return False
    # Code that needs an unknown macro to be absent, as after an include guard, is compiled by default.
    undecided = [c for c, (value, _) in zip(conditions, values, strict=True) if value is None]
    return None if any(c.holds or not re.fullmatch(r"defined\(\w+\)", c.text) for c in undecided) else True


def _value(text: str, known: Mapping[str, int]) -> int | None:
    def macro(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if "__CUDA_ARCH__" in known and (feature := re.fullmatch(r"__CUDA_ARCH_FEAT_SM(\d+)_ALL", name)):
            return str(int(f"{feature[1]}0" == str(known["__CUDA_ARCH_SPECIFIC__"])))
        if name not in known:
            return "unknown"
        return str(min(known[name], 1) if found[1] else known[name])

    text = re.sub(r"defined\((\w+)\)|\b([A-Za-z_]\w*)", macro, re.sub(r"\b(\d+)[uUlL]+", r"\1", text))
    text = re.sub(r"!(?!=)", " not ", text).replace("&&", " and ").replace("||", " or ")
    try:
        return _evaluate(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _evaluate(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return None if (inner := _evaluate(operand)) is None else not inner
        case ast.BoolOp(op=op, values=terms):
            values, deciding = list(map(_evaluate, terms)), isinstance(op, ast.Or)
            if any(term is not None and bool(term) == deciding for term in values):
                return deciding
            return None if None in values else not deciding
        case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in COMPARISONS:
            sides = _evaluate(left), _evaluate(right)
            return None if None in sides else COMPARISONS[type(op)](*sides)
    return None
