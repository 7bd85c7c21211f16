"""The views of one form: its gate, its operands and its asm statement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ptxgen.api.functions import Interface
from ptxgen.core import advice, gates, guard, model, plan, waits
from ptxgen.core.hazards import Hazard as Fault
from ptxgen.core.operands import Operand as Declared
from ptxgen.core.statement import Statement
from ptxgen.core.tables import Tables
from ptxgen.cxx import availability, values
from ptxgen.errors import listing
from ptxgen.outputs import conditions
from ptxgen.outputs.context import checks
from ptxgen.outputs.holdings import Workshop
from ptxgen.spelling import names

_C_TYPES = {"b16": "uint16_t", "b32": "uint32_t", "b64": "uint64_t", "f32": "float", "f64": "double", "": "int"}


class View:
    def __repr__(self) -> str:
        """Python's own has an address in it, so a template that printed it would give another file each time."""
        return f"<{type(self).__name__.lower()}>"

    def __str__(self) -> str:
        names = listing(attributes(type(self)))
        raise TypeError(f"the {type(self).__name__.lower()} is no text; write one of its attributes: {names}")


def attributes(view: type) -> Iterator[str]:
    """The documented names of a class of this package."""
    for base in view.__mro__:
        properties = (name for name, value in vars(base).items() if isinstance(value, property | cached_property))
        yield from (name for name in (*vars(base).get("__dataclass_fields__", ()), *properties) if name[0] != "_")


@dataclass(frozen=True)
class Span:
    target: str
    number: int
    suffix: str
    until: str
    is_alone: bool
    ptx: str


class Gate(View):
    def __init__(self, gate: gates.Gate, workshop: Workshop) -> None:
        self._gate, self._tables = gate, workshop.catalog.tables

    @property
    def name(self) -> str:
        return availability.check(self._gate, self._tables, "").label

    @property
    def needs(self) -> str:
        return advice.needs(self._gate, self._tables)

    @property
    def condition(self) -> str:
        return conditions.of(self._gate, self._tables)

    @property
    def targets(self) -> dict[str, str]:
        return {name: str(ptx) for name, ptx in self._gate.entries}

    @property
    def spans(self) -> list[Span]:
        return [
            Span(target.name, target.number, target.suffix, until.name if until else "", is_alone, str(ptx))
            for target, ptx, until, is_alone in self._tables.targets.spans(self._gate)
        ]

    @property
    def removed(self) -> str:
        return str(self._gate.removed or "")


@dataclass(frozen=True)
class Range:
    first: int
    last: int
    step: int


@dataclass(frozen=True)
class Operand:
    name: str
    role: str
    doc: str
    type: str
    kind: str
    bits: int
    count: int
    space: str
    is_const: bool
    meaning: str
    ranges: list[Range]
    default: int | None
    c_type: str


def c_type(operand: Declared) -> str:
    """Of one value as a caller holds it. A value of more than 64 bits is an array of this type."""
    if operand.space in ("generic", "global") and operand.role == "in":
        return "const void*" if operand.const else "void*"
    if operand.space or operand.bits > 64:
        return f"uint{min(operand.bits, 64)}_t"
    return names.scalar(operand.type) if operand.type else "int"


def result(form: model.Form) -> Declared | None:
    """The form's only output, if that is one value which a function can return."""
    written = [one for one in form.statement().operands.values() if one.role in ("out", "inout")]
    returnable = (one for one in written if one.role == "out" and not one.count and one.bits <= 64)
    return next(returnable, None) if len(written) == 1 else None


@lru_cache(maxsize=4096)
def operand_of(operand: Declared) -> Operand:
    type_ = operand.type
    return Operand(
        operand.name,
        operand.role,
        operand.doc,
        type_.name if type_ else "",
        type_.kind if type_ else "",
        operand.bits,
        operand.count or 0,
        operand.space or "",
        operand.const,
        operand.meaning,
        [Range(span[0], span[-1], span.step) for span in operand.allowed],
        operand.default,
        c_type(operand),
    )


@dataclass(frozen=True)
class Binding:
    name: str
    constraint: str
    modifiers: str
    is_read: bool
    is_written: bool
    is_constant: bool
    register: str
    c_type: str
    element: int | None
    length: int
    operand: Operand


@lru_cache(maxsize=4096)
def _binding(binding: plan.Binding) -> Binding:
    operand, is_constant = operand_of(binding.operand), not binding.register
    c_type = _C_TYPES[binding.register]
    if operand.kind == "signed" and not operand.space and binding.register == f"b{operand.bits}":
        c_type = c_type.removeprefix("u")
    return Binding(
        binding.name,
        binding.constraint,
        binding.modifiers,
        not is_constant and "=" not in binding.modifiers,
        bool(binding.modifiers),
        is_constant,
        binding.register,
        c_type,
        binding.element,
        binding.length,
        operand,
    )


class Asm(View):
    def __init__(self, statement: Statement, tables: Tables, is_staged: bool = False) -> None:
        self._statement, self._tables, self._is_staged = statement, tables, is_staged

    @cached_property
    def _plan(self) -> plan.AsmPlan:
        return plan.AsmPlan(self._statement, staged=self._is_staged)

    def guarded(self) -> Asm:
        return Asm(guard.guarded(self._statement, self._tables.types["pred"])[0], self._tables, self._is_staged)

    def staged(self) -> Asm:
        return Asm(self._statement, self._tables, is_staged=True)

    @property
    def text(self) -> str:
        return self._plan.text

    @property
    def lines(self) -> list[str]:
        return self._plan.lines

    @property
    def is_volatile(self) -> bool:
        return self._plan.is_volatile

    @property
    def clobbers(self) -> list[str]:
        return self._plan.clobbers

    @property
    def outputs(self) -> list[Binding]:
        return list(map(_binding, self._plan.outputs))

    @property
    def inputs(self) -> list[Binding]:
        return list(map(_binding, self._plan.inputs))

    @property
    def bindings(self) -> list[Binding]:
        return list(map(_binding, self._plan.bindings.values()))


@dataclass(frozen=True)
class Hazard:
    name: str
    harm: str
    message: str
    gate: Gate
    first_toolkit: int
    last_toolkit: int
    flags: list[str]
    remote: str
    workaround: Asm | None


@dataclass(frozen=True)
class Fallback:
    gate: Gate
    note: str
    asm: Asm


class Form(View):
    def __init__(self, form: model.Form, interface: Interface, workshop: Workshop) -> None:
        self._form, self._interface, self._workshop = form, interface, workshop

    @property
    def id(self) -> str:
        return self._form.id

    @property
    def name(self) -> str:
        """A snippet that starts with its own instruction has that name once."""
        instruction = self._form.instruction
        short = self.id.removeprefix(f"{instruction}:") if f"{self.opcode}.".startswith(f"{instruction}.") else self.id
        return re.sub(r"[^A-Za-z0-9]+", "_", short).strip("_")

    @property
    def opcode(self) -> str:
        return self._form.opcode

    @property
    def ptx(self) -> str:
        return self._form.ptx

    @property
    def summary(self) -> str:
        return self._form.variant.summary

    @property
    def modifiers(self) -> dict[str, str]:
        return {name: self._form[name] for name in self._form.variant.product.slots}

    @property
    def function(self) -> str:
        return self._interface.site(self._form).overload.name

    @property
    def effect(self) -> str:
        return self._form.effect

    @property
    def carry_flag(self) -> str:
        return self._form.carry_flag

    @property
    def needs(self) -> str:
        return self._form.needs

    @property
    def gate(self) -> Gate:
        return Gate(self._form.gate, self._workshop)

    @property
    def hazards(self) -> list[Hazard]:
        return list(map(self._hazard, self._form.hazards))

    def _hazard(self, hazard: Fault) -> Hazard:
        tables, other = self._form.variant.tables, self._form.variant.worked_around.get(hazard)
        hit = tables.targets.gate({name: tables.targets.by_name[name].first for name in hazard.targets})
        first, last = (end.major * 100 + end.minor if end else 0 for end in (hazard.first, hazard.last))
        return Hazard(
            hazard.name,
            hazard.harm,
            hazard.message,
            Gate(hit, self._workshop),
            first,
            last,
            sorted(hazard.flags),
            hazard.remote,
            Asm(model.Form(other, self._form.row).statement(), tables) if other else None,
        )

    @cached_property
    def expectations(self) -> list[values.Test]:
        return checks.tests(self._form)

    @cached_property
    def _wait(self) -> waits.Wait | None:
        return waits.of(self._form)

    @property
    def watch(self) -> values.Watch | None:
        return checks.watch(self._form, self._wait) if self._wait else None

    @property
    def new_barrier(self) -> str:
        return names.variable(address.name) if (address := waits.new_barrier(self._form)) else ""

    @property
    def one_try(self) -> Asm | None:
        if not (self._wait and self._wait.one_try):
            return None
        return Asm(model.Form(self._wait.one_try, self._form.row).statement(), self._form.variant.tables)

    @property
    def fallbacks(self) -> list[Fallback]:
        row, tables = self._form.row, self._form.variant.tables
        return [
            Fallback(
                Gate(found.gate, self._workshop), found.note, Asm(model.Form(found.variant, row).statement(), tables)
            )
            for found in self._form.substitutes
        ]

    @property
    def result(self) -> Operand | None:
        return operand_of(found) if (found := result(self._form)) else None

    @property
    def operands(self) -> list[Operand]:
        return [operand_of(one) for one in self._form.statement().operands.values() if one.role != "local"]

    @cached_property
    def asm(self) -> Asm:
        return Asm(self._form.statement(), self._form.variant.tables)
