"""An instruction in asm and a call of its wrapper, in one shape, so that a rule can serve both."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from ptxgen.core import statement
from ptxgen.core.model import Form
from ptxgen.core.operands import Operand
from ptxgen.core.protocol import Fact
from ptxgen.source.analysis import Analysis, Matched
from ptxgen.source.model import Asm, Condition

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Operation:
    name: str  # the opcode, or the function
    offset: int  # where a finding points
    site: int  # where it runs, which differs inside a macro
    forms: Sequence[Form]  # the ones that it may be, where the types of a call's arguments are not known
    conditions: tuple[Condition, ...]
    analysis: Analysis | None = None  # with `instruction`, for asm
    instruction: Matched | None = None
    call: Node | None = None  # with `arguments`, for a call in C++: of a wrapper, or of a helper that holds it
    arguments: dict[str, Span] = field(default_factory=dict)
    is_in_helper: bool = False  # which may run it only under some condition

    @property
    def asm(self) -> Asm | None:
        return self.analysis.asm if self.analysis and not self.call else None

    @property
    def end(self) -> int:
        """Where it has run: a call runs after the calls in its arguments."""
        return self.call.end_byte if self.call else self.site

    def facts(self, kind: str) -> list[Fact]:
        """Those that hold whichever form it is."""
        return [fact for fact in self.forms[0].facts(kind) if all(fact in form.facts(kind) for form in self.forms[1:])]

    @property
    def gives_carry(self) -> bool:
        return any(form.carry_flag in ("out", "inout") for form in self.forms)

    @property
    def takes_carry(self) -> bool:
        return all(form.carry_flag in ("in", "inout") for form in self.forms)

    @property
    def takes_carry_from_outside(self) -> bool:
        """Whether it reads a carry flag that its own asm statement has not written."""
        if not self.takes_carry:
            return False
        if not self.analysis:
            return True
        flow = self.analysis.flow
        position = flow.first_read_of_initial_value(statement.CARRY_FLAG) if flow else None
        return position is not None and self.analysis.instruction_at(position) is self.instruction

    def operand(self, name: str) -> Operand | None:
        return self.forms[0].operands.get(name)

    def addresses(self) -> list[Operand]:
        """The operands that are addresses in the same window, whichever form it is."""
        own = (operand for operand in self.forms[0].operands.values() if operand.space and operand.role == "in")
        return [
            operand
            for operand in own
            if all(getattr(form.operands.get(operand.name), "space", None) == operand.space for form in self.forms[1:])
        ]

    def register(self, operand: str) -> str:
        """The register that asm gives for the operand, without an offset. Empty for a call."""
        if not (self.analysis and self.instruction and self.instruction.meaning):
            return ""
        return next(iter(self.analysis.registers(self.instruction.meaning.fit.given.get(operand, ""))), "")

    def expression(self, operand: str) -> Span | None:
        """Where the C++ stands that is given for the operand."""
        if self.call or not self.analysis:
            return self.arguments.get(operand)
        binding = self.analysis.bindings.get(self.register(operand))
        return binding.span if binding else None


def in_asm(analysis: Analysis) -> Iterator[Operation]:
    asm = analysis.asm
    for instruction in analysis.instructions:
        if meaning := instruction.meaning:
            opcode, forms = instruction.statement.opcode, [meaning.spelled.form]
            yield Operation(opcode, instruction.offset, asm.site, forms, asm.conditions, analysis, instruction)
