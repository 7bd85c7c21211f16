"""A variant's rules and requirements in a reader's words, without the parts that cannot apply to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ptxgen.core import syntax
from ptxgen.core.conditions import Condition, Row, Term
from ptxgen.core.model import Variant
from ptxgen.core.product import FAILED, Product

# Alternatives, each with the values that it allows for some columns. [] never holds, and [{}] always does.
Choices = list[dict[str, set[str]]]


class Wording:
    """Its results are prose, in which backquotes mark code."""

    def __init__(self, variant: Variant) -> None:
        self.variant, self.product = variant, variant.product
        self._derived: dict[str, tuple[list[str], list[Row]]] = {}
        self._mentioned: dict[str, None] = {}

    def rules(self) -> list[str]:
        said: dict[str, Choices] = {}
        for rule in self.product.rules:
            when, then = self._choices(rule.when), self._choices(rule.then)
            if rule.where != self.variant.where and when and then != [{}]:
                said.setdefault(self._words(then), []).extend(when)
        return [self._rule(when, then) for then, when in said.items()]

    def _rule(self, when: Choices, then: str) -> str:
        if not then:
            return f"There is no form with {self._words(when)}."
        return f"There must be {then}." if {} in when else f"With {self._words(when)}, there must be {then}."

    def needs(self) -> tuple[str, list[str]]:
        """What some form needs at least, and what modifiers add to that."""
        variant, targets = self.variant, self.variant.tables.targets
        gates = {required.applies: required.gate for required in map(variant.gating.of, variant.gate_samples)}
        base = targets.join(gates.values())
        said: dict[str, Choices] = {}
        for number, requirement in enumerate(variant.requirements):
            adds_something = targets.meet((base, requirement.gate)) != base
            if adds_something and (found := [gate for applies, gate in gates.items() if applies[number]]):
                said.setdefault(targets.describe(targets.join(found)), []).extend(self._choices(requirement.when))
        said.pop(targets.describe(base), None)
        return targets.describe(base), [f"With {self._words(when)}: {gate}." for gate, when in said.items()]

    def definitions(self) -> Iterator[str]:
        """The derived values that were mentioned so far and that the syntax does not show."""
        done = set(self._shown)
        while pending := [name for name in self._mentioned if name in self.product.lets and name not in done]:
            done.add(name := pending[0])
            cases: list[str] = []
            for when, value in self.product.lets[name].cases:
                if choices := self._choices(when):
                    text = f"`{value.text}`" if value.text not in ("", "none") else "absent"
                    otherwise = " otherwise" if cases else ""
                    cases.append(text + (otherwise if choices == [{}] else f" with {self._words(choices)}"))
            yield f"`{name}` is {'; '.join(cases)}."

    @cached_property
    def _shown(self) -> dict[str, str]:
        """The columns that the syntax shows, with what precedes a value there."""
        pieces = list(syntax.everything(self.variant.statements))
        optional = {name: "." for piece in pieces if isinstance(piece, syntax.Optional) for name in piece.switches}
        holes = {piece.name: "." if piece.dotted else "" for piece in pieces if isinstance(piece, syntax.Hole)}
        return optional | holes | dict.fromkeys(self.variant.declarations, "")

    @cached_property
    def _present(self) -> dict[str, list[str]]:
        """The values that each column has in some form."""
        columns = zip(self.product.columns, zip(*self.variant.rows, strict=True), strict=False)
        return {name: list(dict.fromkeys(values)) for name, values in columns}

    @cached_property
    def _claims(self) -> Counter[str]:
        return Counter(value for name in self._shown for value in self._present.get(name, ()))

    def _derivation(self, name: str) -> tuple[list[str], list[Row]]:
        """The slots that a `let` varies with, and a row for each combination of them that ends in its value."""
        if name not in self._derived:
            product, sources = self.product, self.product.sources([name])
            slots = [replace(s, values=tuple(self._present[n])) for n, s in product.slots.items() if n in sources]
            lets = [let for source, let in product.lets.items() if source in sources]
            small = Product(slots, lets, [], product.fixed, product.types)
            varying = [slot.name for slot in slots if len(slot.values) > 1]
            picked = [small.columns[column] for column in (*varying, name)]
            rows = [tuple(row[n] for n in picked) for row in small.rows()]
            self._derived[name] = varying, [row for row in rows if not row[-1].startswith(FAILED)]
        return self._derived[name]

    def _domain(self, name: str) -> list[str]:
        if name in self.product.lets and name not in self._shown:
            return list(dict.fromkeys(row[-1] for row in self._derivation(name)[1]))
        return self._present.get(name, [name if name in self.product.fixed else ""])

    def _allowed(self, term: Term) -> tuple[str, set[str]]:
        """A hidden value that follows from one slot is told as that slot."""
        if term.name in self.product.lets and term.name not in self._shown:
            slots, rows = self._derivation(term.name)
            if len(slots) == 1:
                return slots[0], {row[0] for row in rows if (row[-1] in term.values) == term.member}
        return term.name, {value for value in self._domain(term.name) if (value in term.values) == term.member}

    def _choices(self, condition: Condition) -> Choices:
        choices = []
        for terms in condition.alternatives:
            allowed: dict[str, set[str]] = {}
            for name, values in map(self._allowed, terms):
                allowed[name] = allowed.get(name, values) & values
            if all(allowed.values()):
                choices.append({name: v for name, v in allowed.items() if len(v) < len(self._domain(name))})
        return [{}] if {} in choices else choices

    def _words(self, choices: Choices) -> str:
        single: dict[str, set[str]] = {}
        for name, values in (next(iter(choice.items())) for choice in choices if len(choice) == 1):
            single[name] = single.get(name, set()) | values
        several = [choice for choice in choices if len(choice) > 1]
        parts = [self._term(name, values) for name, values in single.items()]
        parts += [" and ".join(self._term(name, values) for name, values in choice.items()) for choice in several]
        return (", or " if several else " or ").join(dict.fromkeys(parts))

    def _term(self, name: str, allowed: set[str]) -> str:
        self._mentioned[name] = None
        domain = self._domain(name)
        inside, outside = ([value for value in domain if (value in allowed) == wanted] for wanted in (True, False))
        if "" in allowed and outside:
            return f"no {self._values(name, outside)}"
        if len(inside) > 2 and outside and all(re.fullmatch("-?[0-9]+", value) for value in domain):
            numbers, others = sorted(map(int, inside)), sorted(map(int, outside))
            if numbers[-1] < others[0] or numbers[0] > others[-1]:
                return f"`{name} < {others[0]}`" if numbers[0] < others[0] else f"`{name} > {others[-1]}`"
        if "" not in domain and 0 < 2 * len(outside) < len(inside):
            return f"`{name}` other than `{_either(self._shown.get(name, '') + value for value in outside)}`"
        return self._values(name, inside)

    def _values(self, name: str, values: Sequence[str]) -> str:
        every = [value for value in self._domain(name) if value]
        if set(every) <= set(values) and (len(every) > 1 or self._shown.get(name) != "."):
            return f"`<{name}>`" if len(every) > 1 and name in self._shown else f"`{name}`"
        if self._shown.get(name) == "." and all(self._claims[value] == 1 for value in values):
            return f"`{_either('.' + value for value in values)}`"
        return f"`{name} = {_either(values)}`"


def _either(values: Iterable[str]) -> str:
    return " | ".join(values)
