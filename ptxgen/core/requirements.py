"""A variant's requirements, and which of them apply to a form."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from .conditions import Condition, Row
from .errors import Location
from .gates import Gate, Targets
from .product import Product, picker


class Requirement(NamedTuple):
    when: Condition
    gate: Gate
    where: Location


class Required(NamedTuple):
    """What some forms require."""

    applies: tuple[bool, ...]  # for each requirement of their variant
    gates: tuple[Gate, ...]  # of those that apply
    gate: Gate  # where all of those are open


class Gating(dict[Row, Required]):
    """What the forms require, by the `key` of their rows. An entry is made when it is first asked for."""

    def __init__(self, requirements: Sequence[Requirement], product: Product, targets: Targets) -> None:
        tested = {term.name for requirement in requirements for term in requirement.when.terms}
        names = [name for name in product.columns if name in tested]
        self.key = picker(product.columns[name] for name in names)
        columns = {name: index for index, name in enumerate(names)}
        self._tests = [requirement.when.bind(columns, product.fixed) for requirement in requirements]
        self._gates, self._targets = [requirement.gate for requirement in requirements], targets
        self._by_applies: dict[tuple[bool, ...], Required] = {}

    def of(self, row: Row) -> Required:
        return self[self.key(row)]

    def __missing__(self, key: Row) -> Required:
        applies = tuple([holds(key) for holds in self._tests])
        if (found := self._by_applies.get(applies)) is None:
            gates = tuple(compress(self._gates, applies))
            found = self._by_applies[applies] = Required(applies, gates, self._targets.meet(gates))
        self[key] = found
        return found
