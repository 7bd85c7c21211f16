"""What a spec says that its forms compute: programs, and worked cases."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from .conditions import Condition
from .errors import Location


@dataclass(frozen=True, eq=False)
class Program:
    text: str
    tree: ast.Module
    places: tuple[Location, ...]  # of its lines
    reads: frozenset[str]
    assigns: frozenset[str]

    def at(self, node: ast.stmt | ast.expr) -> Location:
        return self.places[min(node.lineno, len(self.places)) - 1]


@dataclass(frozen=True)
class Bits:
    """A value that a case gives in hexadecimal, which stands for these bits whatever the operand's type."""

    pattern: int


Given = int | float | Bits


@dataclass(frozen=True, eq=False)
class Case:
    """Inputs, and the outputs that they must give. An operand has one value, or one for each element."""

    when: Condition
    inputs: Mapping[str, tuple[Given, ...]]
    outputs: Mapping[str, tuple[Given, ...]]
    written: tuple[str, str]  # both as the spec has them, for the docs
    note: str
    where: Location
