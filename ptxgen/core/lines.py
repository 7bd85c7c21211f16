"""One line of PTX in a form, with its operands still named."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from . import syntax
from .operands import Operand


@dataclass(frozen=True)
class Ref:
    """An operand in a statement; `index` picks one element."""

    operand: Operand
    index: int | None = None


class Open(NamedTuple):
    """A slot that is left unfilled in a statement, with its dot."""

    slot: str


Part = str | Ref | Open


@dataclass(frozen=True)
class Line:
    """A statement of one form."""

    label: str
    guard: tuple[Part, ...]
    opcode: tuple[Part, ...]
    operands: tuple[Part, ...]
    source: syntax.Statement | None = field(default=None, compare=False)

    @property
    def uses(self) -> syntax.Uses | None:
        return self.source.uses if self.source else None

    @property
    def parts(self) -> tuple[Part, ...]:
        if self.label:
            return (f"{self.label}:",)
        return (*self.guard, *self.opcode, *((" ", *self.operands) if self.operands else ()), ";")
