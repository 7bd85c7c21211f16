"""What a template gets. Each public property here is part of the release, and docs/template-reference.rst has it.

These are views of the model, which can so change without breaking a user's templates. Nothing is computed before a
template asks for it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from ptxgen.api import functions
from ptxgen.core import advice, gates, guard, model, plan
from ptxgen.core.hazards import Hazard as Fault
from ptxgen.core.operands import Operand as Declared
from ptxgen.core.statement import Statement
from ptxgen.core.tables import Tables
from ptxgen.cxx import availability, names
from ptxgen.cxx.lowering import Lowered
from ptxgen.errors import listing
from ptxgen.outputs import conditions
from ptxgen.outputs.entries import Entry
from ptxgen.outputs.holdings import Holdings, Workshop
from ptxgen.outputs.wording import Wording
from ptxgen.spec.synopsis import synopsis

_C_TYPES = {"b16": "uint16_t", "b32": "uint32_t", "b64": "uint64_t", "f32": "float", "f64": "double", "": "int"}


class _View:
    def __repr__(self) -> str:
        """Python's own has an address in it, so a template that printed it would give another file each time."""
        return f"<{type(self).__name__.lower()}>"

    def __str__(self) -> str:
        names = listing(attributes(type(self)))
        raise TypeError(f"the {type(self).__name__.lower()} is no text; write one of its attributes: {names}")


@dataclass(frozen=True)
class Project:
    namespace: str
    include_prefix: str
    macro: str
    targets: list[str]


@dataclass(frozen=True)
class Span:
    target: str
    number: int
    suffix: str
    until: str
    is_alone: bool
    ptx: str


class Gate(_View):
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


def _operand(operand: Declared) -> Operand:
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


def _binding(binding: plan.Binding) -> Binding:
    operand, is_constant = _operand(binding.operand), not binding.register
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


class Asm(_View):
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
    def rust_text(self) -> str:
        """Rust's `asm!` has `{0}` for `%0`, and doubles braces in place of `%`."""
        doubled = self.text.replace("{", "{{").replace("}", "}}")
        return re.sub(r"%(%|\d+)", lambda found: "%" if found[1] == "%" else f"{{{found[1]}}}", doubled)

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


class Form(_View):
    def __init__(self, form: model.Form, lowered: Lowered, workshop: Workshop) -> None:
        self._form, self._lowered, self._workshop = form, lowered, workshop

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
        return self._lowered.interface.site(self._form).overload.name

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

    @property
    def result(self) -> Operand | None:
        return _operand(found) if (found := result(self._form)) else None

    @property
    def operands(self) -> list[Operand]:
        return [_operand(one) for one in self._form.statement().operands.values() if one.role != "local"]

    @cached_property
    def asm(self) -> Asm:
        return Asm(self._form.statement(), self._form.variant.tables)


class _Forms(_View):
    """Some forms of one instruction."""

    def __init__(self, forms: Callable[[], Iterable[model.Form]], lowered: Lowered, workshop: Workshop) -> None:
        self._list, self._lowered, self._workshop = forms, lowered, workshop

    @cached_property
    def _forms(self) -> list[model.Form]:
        return list(self._list())

    @property
    def forms(self) -> list[Form]:
        return [Form(form, self._lowered, self._workshop) for form in self._forms]

    @property
    def operands(self) -> list[Operand]:
        """Each name once, as the first form that has it declares it."""
        found: dict[str, Declared] = {}
        for form in self._forms:
            for operand in form.statement().operands.values():
                found.setdefault(operand.name, operand)
        return [_operand(one) for one in found.values() if one.role != "local"]

    @property
    def gate(self) -> Gate:
        return Gate(self._workshop.catalog.tables.targets.join({form.gate for form in self._forms}), self._workshop)


class Variant(_Forms):
    def __init__(self, variant: model.Variant, lowered: Lowered, workshop: Workshop) -> None:
        super().__init__(lambda: variant.forms, lowered, workshop)
        self._variant = variant

    @property
    def summary(self) -> str:
        return self._variant.summary

    @property
    def syntax(self) -> list[str]:
        return synopsis(self._variant, self._variant.rows).lines

    @property
    def rules(self) -> list[str]:
        wording = Wording(self._variant)
        return [*wording.rules(), *wording.definitions()]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    doc: str
    types: list[str]
    lengths: list[int]
    tags: list[str]
    default: int | None


class Overload(_Forms):
    def __init__(self, overload: functions.Overload, lowered: Lowered, workshop: Workshop) -> None:
        super().__init__(lambda: functions.Function(overload.name, (overload,)).forms, lowered, workshop)
        self._overload = overload

    @property
    def parameters(self) -> list[Parameter]:
        return [
            Parameter(
                one.name,
                one.kind,
                one.doc,
                [type_.name for type_ in one.types],
                one.lengths,
                self._tags(n),
                one.default,
            )
            for n, one in enumerate(self._overload.parameters)
        ]

    def _tags(self, position: int) -> list[str]:
        """Those that some form has there."""
        if not (family := self._overload.parameters[position].family):
            return []
        values = (
            model.Form(leaf.variant, row)[leaf.arguments[position].name]
            for leaf in self._overload.leaves
            for row in leaf.rows
        )
        return list(dict.fromkeys(family.by_spelling[value].name for value in dict.fromkeys(values) if value))

    @property
    def results(self) -> list[Operand]:
        return list(map(_operand, dict.fromkeys(leaf.result for leaf in self._overload.leaves if leaf.result)))


class Function(_Forms):
    def __init__(self, function: functions.Function, lowered: Lowered, workshop: Workshop) -> None:
        super().__init__(lambda: function.forms, lowered, workshop)
        self._function = function

    @property
    def name(self) -> str:
        return self._function.name

    @property
    def overloads(self) -> list[Overload]:
        return [Overload(overload, self._lowered, self._workshop) for overload in self._function.overloads]


def _group_stem(stem: str, variant: model.Variant) -> str:
    """A group that is named like the instruction's last word, as `arrive` in `mbarrier.arrive`, adds no word."""
    is_main = not variant.group or f"_{stem}".endswith(f"_{variant.group}")
    return stem if is_main else f"{stem}_{variant.group}"


class Group(_Forms):
    def __init__(self, stem: str, lowered: Lowered, workshop: Workshop) -> None:
        spec = lowered.instruction
        self._stem, self._variants = stem, [one for one in spec.variants if _group_stem(spec.stem, one) == stem]
        super().__init__(lambda: (form for variant in self._variants for form in variant.forms), lowered, workshop)

    @property
    def name(self) -> str:
        return next((variant.group for variant in self._variants if variant.group), "")

    @property
    def stem(self) -> str:
        return self._stem

    @property
    def variants(self) -> list[Variant]:
        return [Variant(variant, self._lowered, self._workshop) for variant in self._variants]


class Instruction(_View):
    """What its `Entry` has is known without reading the spec again."""

    def __init__(self, entry: Entry, lowered: Callable[[], Lowered | None], workshop: Workshop) -> None:
        self._entry, self._load, self._workshop = entry, lowered, workshop

    @property
    def _lowered(self) -> Lowered:
        lowered = self._load()
        assert lowered  # it has an entry, and so a form
        return lowered

    @cached_property
    def _all(self) -> _Forms:
        return _Forms(lambda: self._lowered.instruction.forms, self._lowered, self._workshop)

    @property
    def name(self) -> str:
        return self._entry.name

    @property
    def stem(self) -> str:
        return self._entry.stem

    @property
    def section(self) -> str:
        return self._entry.section

    @property
    def summary(self) -> str:
        return self._entry.summary

    @property
    def description(self) -> str:
        return self._entry.description

    @property
    def manual(self) -> list[str]:
        return list(self._lowered.instruction.manual)

    @property
    def pitfalls(self) -> list[str]:
        return list(self._lowered.instruction.pitfalls)

    @property
    def example(self) -> str:
        return self._lowered.instruction.example

    @property
    def gate(self) -> Gate:
        return Gate(self._lowered.instruction.gate, self._workshop)

    @property
    def forms(self) -> list[Form]:
        return self._all.forms

    @property
    def operands(self) -> list[Operand]:
        return self._all.operands

    @property
    def variants(self) -> list[Variant]:
        return [Variant(variant, self._lowered, self._workshop) for variant in self._lowered.instruction.variants]

    @property
    def groups(self) -> list[Group]:
        stems = dict.fromkeys(_group_stem(self.stem, variant) for variant in self._lowered.instruction.variants)
        return [Group(stem, self._lowered, self._workshop) for stem in stems]

    @property
    def functions(self) -> list[Function]:
        return [Function(function, self._lowered, self._workshop) for function in self._lowered.interface.functions]


class _Instructions(Sequence[Instruction]):
    """A file that never looks at them stays in the cache when other specs change."""

    def __init__(self, workshop: Workshop, holdings: Holdings) -> None:
        self._workshop, self._holdings = workshop, holdings

    @cached_property
    def _all(self) -> list[Instruction]:
        holdings = self._holdings
        return [Instruction(one, partial(holdings.lowered, one.stem), self._workshop) for one in holdings.entries()]

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    def __len__(self) -> int:
        return len(self._all)

    def __repr__(self) -> str:
        return repr(self._all)


def of_project(workshop: Workshop, holdings: Holdings) -> dict[str, object]:
    """The variables that every template has."""
    style, targets = workshop.style, list(workshop.catalog.tables.targets.by_name)
    project = Project(style.namespace, style.prefix, style.macro, targets)
    return {"project": project, "instructions": _Instructions(workshop, holdings), "source": ""}


def of_form(workshop: Workshop, lowered: Lowered, form: model.Form) -> dict[str, object]:
    """A form, and what it is part of."""
    spec, name = lowered.instruction, lowered.interface.site(form).overload.name
    return {
        "instruction": _instruction(lowered, workshop),
        "group": Group(_group_stem(spec.stem, form.variant), lowered, workshop),
        "function": next(Function(one, lowered, workshop) for one in lowered.interface.functions if one.name == name),
        "form": Form(form, lowered, workshop),
    }


def _instruction(lowered: Lowered, workshop: Workshop) -> Instruction:
    return Instruction(_entry(lowered.instruction), lambda: lowered, workshop)


_entry = lru_cache(maxsize=16)(Entry.of)  # it is asked for once for each form


def attributes(view: type) -> Iterator[str]:
    """The documented names of a class of this module."""
    for base in view.__mro__:
        properties = (name for name, value in vars(base).items() if isinstance(value, property | cached_property))
        yield from (name for name in (*vars(base).get("__dataclass_fields__", ()), *properties) if name[0] != "_")


def as_data(workshop: Workshop, lowered: Lowered) -> dict[str, object]:
    """For `ptxgen context`. A form is in full only under `instruction.forms`; elsewhere it has its id and opcode."""

    def data(value: object, is_repeated: bool = False) -> Any:
        if isinstance(value, list):
            return [data(item, is_repeated) for item in value]
        if type(value).__module__ != __name__:
            return value
        names = ("id", "opcode") if is_repeated and isinstance(value, Form) else attributes(type(value))
        return {name: data(getattr(value, name), isinstance(value, _Forms)) for name in names}

    instruction = _instruction(lowered, workshop)
    return {
        "project": data(of_project(workshop, Holdings(workshop, ()))["project"]),
        "instructions": [{"name": instruction.name, "stem": instruction.stem, "summary": instruction.summary}],
        "instruction": data(instruction),
    }
