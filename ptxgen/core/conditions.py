"""Conditions on modifiers, such as `sem=relaxed|acquire and not ftz`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .errors import Invalid

Row = tuple[str, ...]
Test = Callable[[Row], bool]

_TERM = re.compile(r"(not )?\.?([A-Za-z0-9_:.]+)(?:(=|!=|<=|>=|<|>)([A-Za-z0-9_:.|-]+))?")
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def number_in(value: str) -> int | None:
    """The first number in a modifier: 4 for `v4`, 3 for `3d`."""
    match = re.search(r"-?[0-9]+", value)
    return int(match[0]) if match else None


@dataclass(frozen=True)
class Bound:
    """The values whose first number is within a limit, such as `<=24`."""

    comparison: str
    limit: int

    def __contains__(self, value: object) -> bool:
        number = number_in(str(value))
        return number is not None and bool(_ORDER[self.comparison](number, self.limit))


class Term(NamedTuple):
    name: str
    values: Container[str]  # an absent modifier has the value ""
    member: bool


class Condition(NamedTuple):
    text: str
    alternatives: tuple[tuple[Term, ...], ...]

    @property
    def terms(self) -> list[Term]:
        return [term for alternative in self.alternatives for term in alternative]

    def holds(self, values: Mapping[str, str]) -> bool:
        """A name without a value is absent."""
        return any(all((values.get(t.name, "") in t.values) == t.member for t in terms) for terms in self.alternatives)

    def bind(self, columns: Mapping[str, int], fixed: Container[str] = ()) -> Test:
        """A test for rows laid out as `columns`. Other names are absent, unless they are `fixed` modifiers."""
        alternatives = [
            [(columns[t.name], t.values, t.member) for t in terms if t.name in columns]
            for terms in self.alternatives
            if all(
                ((t.name if t.name in fixed else "") in t.values) == t.member for t in terms if t.name not in columns
            )
        ]

        def test(row: Row) -> bool:
            for terms in alternatives:
                for index, values, member in terms:
                    if (row[index] in values) != member:
                        break
                else:
                    return True
            return False

        return test


ALWAYS = Condition("always", ((),))


@lru_cache(maxsize=4096)
def parse(text: str) -> Condition:
    text = " ".join(text.split())
    if text in ("always", "else"):
        return ALWAYS
    if text == "never":
        return Condition(text, ())
    return Condition(text, tuple(tuple(map(_term, part.split(" and "))) for part in text.split(" or ")))


def _term(text: str) -> Term:
    if not (match := _TERM.fullmatch(text)):
        raise Invalid(f"cannot read the condition {text!r}; write 'ftz', 'not ftz', 'type=f32|f64' or 'n<=24'")
    negated, name, comparison, right = bool(match[1]), match[2], match[3], match[4]
    if comparison is None:
        return Term(name, frozenset([""]), negated)
    if comparison in _ORDER:
        if not re.fullmatch(r"[0-9]{1,9}", right):
            raise Invalid(f"{text!r} compares with something that is not a number")
        return Term(name, Bound(comparison, int(right)), not negated)
    values = frozenset("" if value == "none" else value.removeprefix(".") for value in right.split("|"))
    return Term(name, values, (comparison == "=") != negated)
