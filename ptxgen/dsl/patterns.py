"""A variant's conditions and syntax in the notation of the tables, which `runtime/tables.py` explains."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence

from ptxgen.core import derived, syntax
from ptxgen.core.conditions import ALWAYS, Bound, Condition, Term
from ptxgen.core.model import Form, Variant


class Notation:
    """Writes out what is the same in every form of the variant, so that the tables need no column for it."""

    def __init__(self, variant: Variant) -> None:
        self.variant, self.product = variant, variant.product
        self.constants: dict[str, str] = {}
        for let in self.product.lets.values():
            if let.cases and let.cases[0][0] is ALWAYS and not let.cases[0][1].names:
                self.constants[let.name] = let.cases[0][1].evaluate(str, variant.tables.types)
        self.columns = [name for name in self.product.columns if name not in self.constants]

    def constant(self, name: str) -> str | None:
        """The value of a name that is no column."""
        if name in self.product.columns:
            return self.constants.get(name)
        return name if name in self.product.fixed else ""

    def condition(self, condition: Condition) -> str:
        """Empty if it always holds, and `never` if it cannot."""
        alternatives = []
        for terms in condition.alternatives:
            spelled = [self._term(term) for term in terms]
            if False not in spelled:
                alternatives.append(" and ".join(text for text in spelled if isinstance(text, str)))
        return either(alternatives)

    def _term(self, term: Term) -> str | bool:
        """A bool if all forms agree."""
        name, slot = term.name, self.product.slots.get(term.name)
        if (value := self.constant(name)) is not None:
            return (value in term.values) == term.member
        if slot and len(outcomes := {(value in term.values) == term.member for value in slot.values}) == 1:
            return outcomes.pop()
        return _spelled(term, slot.values if slot else ())

    def pattern(self, pattern: derived.Pattern) -> str:
        return derived.HOLE.sub(lambda hole: self._hole(hole[1], ""), pattern.text)

    def _hole(self, name: str, dot: str) -> str:
        if name in self.variant.declarations or (value := self.constant(name)) is None:
            return f"<{dot}{name}>"
        return dot + value if value else ""

    def lines(self, sample: Form) -> Iterator[str]:
        """The statements, repeated as often as the sample has them."""
        for repeat, statements in itertools.groupby(self.variant.statements, lambda statement: statement.repeat):
            counter = repeat.variable if repeat else ""
            for scope, statement in itertools.product(sample.scopes(repeat), statements):
                start, operands = (
                    self._pieces(pieces, scope, counter)
                    for pieces in (statement.guard + statement.opcode, statement.operands)
                )
                yield f"{statement.label}:" if statement.label else f"{start} {operands}".rstrip() + ";"

    def _pieces(self, pieces: Iterable[syntax.Piece], scope: derived.Lookup, counter: str) -> str:
        text = ""
        for piece in pieces:
            if isinstance(piece, str):
                text += piece
            elif isinstance(piece, syntax.Optional):
                text += self._optional(piece, self._pieces(piece.pieces, scope, counter))
            elif isinstance(piece, syntax.Use):
                index = f"[{piece.index.evaluate(scope, self.variant.tables.types)}]" if piece.index else ""
                text += f"<{piece.name}{index}>"
            else:
                dot = "." if piece.dotted else ""
                text += dot + scope(counter) if piece.name == counter else self._hole(piece.name, dot)
        return text

    def _optional(self, part: syntax.Optional, inner: str) -> str:
        if any(self.constant(name) for name in part.switches):
            return inner
        if not (switches := [name for name in part.switches if self.constant(name) is None]):
            return ""
        if inner == "".join(f"<.{name}>" for name in switches):
            return inner
        if inner == f".{switches[0]}":  # the column of an optional modifier holds that modifier
            return f"<{inner}>"
        return f"<{','.join(switches)}?{inner}?>"


def plain_condition(condition: Condition) -> str:
    return either(" and ".join(map(_spelled, terms)) for terms in condition.alternatives)


def _spelled(term: Term, possible: Sequence[str] = ()) -> str:
    """With the `possible` values of its column, the term leaves out any others."""
    name = term.name
    if isinstance(term.values, Bound):
        return f"{'' if term.member else 'not '}{name}{term.values.comparison}{term.values.limit}"
    assert isinstance(term.values, frozenset)
    values = [value for value in possible or sorted(term.values) if value in term.values]
    if values == [""]:
        return f"not {name}" if term.member else name
    return f"{name}{'=' if term.member else '!='}{choices(values)}"


def choices(values: Iterable[str]) -> str:
    return "|".join(value or "none" for value in values)


def either(conditions: Iterable[str]) -> str:
    possible = [condition for condition in dict.fromkeys(conditions) if condition != "never"]
    if "" in possible:
        return ""
    return " or ".join(possible) or "never"
