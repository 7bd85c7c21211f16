"""Instructions, their variants, and the forms that those expand to."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from . import advice, expectations, syntax
from .conditions import Condition, Row, Test
from .derived import Lookup, Pattern
from .errors import Invalid, Location, Problem, located
from .expectations import Expectation, Stated
from .expects_syntax import SURROUNDINGS
from .gates import Gate, Version
from .lines import Line, Open, Part, Ref
from .operands import MAX_REGISTERS, Declaration, Operand
from .plan import AsmPlan
from .product import Let, Product, picker
from .requirements import Gating, Requirement
from .statement import Statement, as_passed
from .tables import Tables
from .timing import Timing

if TYPE_CHECKING:
    from .hazards import Hazard
    from .protocol import Fact
    from .references import Case, Program

_T = TypeVar("_T")

# How much each effect forbids the compiler: nothing; dropping or merging the statement; moving memory accesses past it.
STRENGTH = {"pure": 0, "collective": 1, "stateful": 1, "memory": 2}
EFFECTS = tuple(STRENGTH)
CARRY_FLAG = "carry flag"  # the derived value behind the key `carry_flag`; the space keeps it apart from a spec's own
MANUAL = "https://docs.nvidia.com/cuda/parallel-thread-execution/index.html"


def strongest(effects: Iterable[str]) -> str:
    """The first of the strongest."""
    return max(effects, key=STRENGTH.__getitem__)


class Call(NamedTuple):
    """One way to call forms from C++. None for the name or the arguments stands for the naming rule."""

    name: Pattern | None
    arguments: tuple[str, ...] | None
    when: Condition
    where: Location


@dataclass(frozen=True, eq=False, repr=False)
class Deviation:
    """A known difference between ptxas and the spec."""

    kind: str
    when: Condition
    releases: tuple[Version, Version]
    targets: Gate
    reason: str
    where: Location


class OperandList(NamedTuple):
    """What follows a statement's opcode. Many forms have the same."""

    names: frozenset[str]  # all that it depends on
    of_row: Callable[[Row], tuple[Part, ...]]


class Workaround(NamedTuple):
    """The statements that take the place of a variant's own in the builds that a hazard hits."""

    where: Location
    text: str
    statements: tuple[syntax.Statement, ...]
    locals: Mapping[str, Declaration]


@dataclass(frozen=True, eq=False, repr=False)
class Fallback:
    """Older PTX for the builds that lack a form, as a spec writes it: one snippet for many forms."""

    number: int  # its place among the variant's
    is_for: Test  # of the variant's rows
    steps: tuple[syntax.Step, ...]
    scope: Variant  # the variant that it is for, with the fallback's own locals and derived values
    note: str


class Substitute(NamedTuple):
    """A fallback worked out for a form. As for a workaround, a variant with the same rows holds its statements."""

    variant: Variant  # has no repeats, and leaves only tags to fill in
    gate: Gate  # where all of its statements exist
    rank: tuple[int, int]  # the place of its fallback among the variant's, and its own among what that gives
    note: str = ""

    @property
    def length(self) -> int:
        """How many instructions it has."""
        return sum(1 for statement in self.variant.statements if statement.opcode)


@dataclass(frozen=True, eq=False, repr=False)
class Variant:
    """One syntax line of an instruction, or one snippet, with the choices that it leaves open."""

    instruction: str
    where: Location
    text: str
    summary: str
    group: str | None
    label: str | None
    statements: tuple[syntax.Statement, ...]
    product: Product
    declarations: Mapping[str, Declaration]
    requirements: tuple[Requirement, ...]
    calls: tuple[Call, ...]
    tables: Tables
    least_effect: str = "pure"  # what its statements need, where the spec declares less
    hazards: tuple[Hazard, ...] = ()  # all of its instruction's
    reference: Program | None = None  # what its forms compute
    inputs: Program | None = None  # adjusts the random inputs of a run
    protocol: tuple[Fact, ...] = ()  # the same
    elementwise: Condition | None = None  # the forms that Triton may have, where the spec says
    once: Condition | None = None  # the others that it may have on scalars, since one thread can do for all
    signless: Condition | None = None  # the forms that give the same bits for either sign of their type
    workarounds: Mapping[str, Workaround] = field(default_factory=dict)  # by the name of the hazard
    expects: tuple[Stated, ...] = ()  # what its operands must satisfy
    fallbacks: tuple[Fallback, ...] = ()
    resolve: Callable[[Form], tuple[Substitute, ...]] | None = None  # set by a catalogue that can work those out

    @cached_property
    def rows(self) -> list[Row]:
        return self.product.rows()

    @property
    def forms(self) -> list[Form]:
        return [Form(self, row) for row in self.rows]

    @cached_property
    def lead(self) -> syntax.Statement:
        """The first statement that is no label."""
        return next(statement for statement in self.statements if statement.opcode)

    @cached_property
    def is_one_line(self) -> bool:
        """Whether each form is one instruction, which always runs."""
        return len(self.statements) == 1 and not (self.lead.guard or self.lead.repeat)

    @cached_property
    def is_snippet(self) -> bool:
        """Whether it is anything but one statement that starts with the instruction's own name."""
        root = str(self.lead.opcode[0]).split(".")[0]
        return len(self.statements) > 1 or root != self.instruction.split(".")[0]

    def test(self, condition: Condition) -> Test:
        return condition.bind(self.product.columns, self.product.fixed)

    def reads(self, names: Container[str]) -> Callable[[Row], Row]:
        """A function from a row to its values for those of `names` that are columns."""
        return picker(index for name, index in self.product.columns.items() if name in names)

    @cached_property
    def gating(self) -> Gating:
        return Gating(self.requirements, self.product, self.tables.targets)

    @cached_property
    def gate_samples(self) -> list[Row]:
        """One row for each way in which the requirements can apply."""
        return list(dict(zip(map(self.gating.key, self.rows), self.rows, strict=True)).values())

    def gates_of(self, row: Row) -> tuple[Gate, ...]:
        """The gates of the requirements that apply to a row."""
        return self.gating.of(row).gates

    def gate_of(self, row: Row) -> Gate:
        return self.gating.of(row).gate

    @cached_property
    def hazards_of(self) -> Callable[[Row], tuple[Hazard, ...]]:
        tests = [(self.test(hazard.when), hazard) for hazard in self.hazards]
        key = self.reads([term.name for hazard in self.hazards for term in hazard.when.terms])
        return _remembering(key, lambda row: tuple(hazard for holds, hazard in tests if holds(row)))

    @cached_property
    def expectations_of(self) -> Callable[[Row], tuple[Expectation, ...]]:
        names = {name for entry in self.expects for name in (*entry.names, *(term.name for term in entry.when.terms))}
        # A form that lacks an operand of a test does not have the test. To lack a modifier of it is an error.
        measured = (name for entry in self.expects for name in entry.measured)
        others = {*SURROUNDINGS, *self.product.columns, *measured} - self.declarations.keys()

        resolved: dict[tuple[object, ...], list[Expectation]] = {}  # by an entry, and by what its names stand for

        def of(row: Row) -> tuple[Expectation, ...]:
            operands = (form := Form(self, row)).operands
            found: list[Expectation] = []
            for entry in self.expects:
                if self.test(entry.when)(row) and all(name in operands or name in others for name in entry.names):
                    key = (id(entry), *(operands.get(name) or form[name] for name in entry.names))
                    if key not in resolved:
                        with located(entry.where):
                            resolved[key] = entry.resolve(operands, form.__getitem__, self.tables.types)
                    found += resolved[key]
            return expectations.completed(found, operands.values() if form.effect == "memory" else ())

        return _remembering(self.reads({*self.shaping, *names, "effect"}), of)

    @cached_property
    def worked_around(self) -> Mapping[Hazard, Variant]:
        """For each hazard with a workaround here: a variant with the same rows, and the workaround for its syntax."""
        return {
            hazard: replace(
                self,
                where=found.where,
                text=found.text,
                statements=found.statements,
                declarations={**self.declarations, **found.locals},
                workarounds={},
                fallbacks=(),
            )
            for hazard in self.hazards
            if (found := self.workarounds.get(hazard.name))
        }

    @cached_property
    def names_special_register(self) -> bool:
        return any(isinstance(piece, str) and "%" in piece for piece in syntax.everything(self.statements))

    @cached_property
    def operand_of(self) -> Mapping[str, Callable[[Row], Operand]]:
        def resolver(declaration: Declaration) -> Callable[[Row], Operand]:
            def resolve(row: Row) -> Operand:
                with located(declaration.where):
                    return declaration.resolve(self.product.lookup(row), self.tables.types)

            return _remembering(self.reads(declaration.names), resolve)

        return {name: resolver(declaration) for name, declaration in self.declarations.items()}

    @cached_property
    def ties(self) -> list[str]:
        return [name for name, declaration in self.declarations.items() if declaration.role == "tie"]

    @cached_property
    def operand_lists(self) -> Mapping[syntax.Statement, OperandList]:
        """Of the statements that are not repeated."""

        def of(pieces: tuple[syntax.Piece, ...]) -> OperandList:
            names = set(syntax.names(pieces))
            names.update(*(self.declarations[name].names for name in names & self.declarations.keys()))

            def filled(row: Row) -> tuple[Part, ...]:
                return tuple(Form(self, row).fill(pieces, self.product.lookup(row)))

            return OperandList(frozenset(names), _remembering(self.reads(names), filled))

        return {statement: of(statement.operands) for statement in self.statements if not statement.repeat}

    @cached_property
    def shaping(self) -> frozenset[str]:
        """The columns that decide which operands a form has, and their types and counts."""
        pieces = list(syntax.everything(self.statements))
        numbers = [piece.index for piece in pieces if isinstance(piece, syntax.Use) and piece.index]
        numbers += [
            end
            for statement in self.statements
            if statement.repeat
            for end in (statement.repeat.first, statement.repeat.last)
        ]
        names = {name for declaration in self.declarations.values() for name in declaration.names}
        names |= {name for number in numbers for name in number.names}
        for piece in pieces:
            if isinstance(piece, syntax.Optional) and any(
                getattr(p, "name", "") in self.declarations for p in piece.pieces
            ):
                names.update(piece.switches)
        return frozenset(names)

    @cached_property
    def unspelled(self) -> list[str]:
        """The slots that the opcode does not show, which a form's id must therefore add."""

        def named(pieces: tuple[syntax.Piece, ...]) -> Iterator[str]:
            for piece in syntax.walk(pieces):
                yield from [piece.name] if isinstance(piece, syntax.Hole) else getattr(piece, "switches", ())

        direct = set(named(self.lead.opcode))
        spelled = direct | (self.product.sources(direct) - set(named(self.lead.operands)))
        return [name for name in self.product.slots if name not in spelled]


def _remembering(key: Callable[[Row], Row], compute: Callable[[Row], _T]) -> Callable[[Row], _T]:
    known: dict[Row, _T] = {}

    def remembered(row: Row) -> _T:
        if (found := known.get(identity := key(row))) is None:
            found = known[identity] = compute(row)
        return found

    return remembered


@dataclass(frozen=True, slots=True)
class Form:
    """A variant with every modifier chosen."""

    variant: Variant
    row: Row

    def __getitem__(self, name: str) -> str:
        """The value of a slot or `let`; empty where it is absent."""
        return self.variant.product.value(self.row, name)

    @property
    def instruction(self) -> str:
        return self.variant.instruction

    @property
    def effect(self) -> str:
        declared, least = self["effect"], self.variant.least_effect
        return declared if least == "pure" else strongest((declared, least))

    @property
    def carry_flag(self) -> str:
        """`in`, `out` or `inout`; empty if the form leaves the flag alone."""
        return self[CARRY_FLAG]

    @property
    def is_elementwise(self) -> bool:
        """Whether it is right to run it in every thread that holds a copy of its inputs, as Triton does."""
        if condition := self.variant.elementwise:
            return self.variant.test(condition)(self.row)
        return self.effect == "pure" and not self.variant.names_special_register

    @property
    def may_run_once(self) -> bool:
        """Whether one thread may run it for a whole Triton program, as it may a store to a scalar address."""
        return self.variant.once is not None and self.variant.test(self.variant.once)(self.row)

    @property
    def is_signless(self) -> bool:
        """Whether it gives the same bits for either sign of its type, as a sum does."""
        return self.variant.signless is not None and self.variant.test(self.variant.signless)(self.row)

    @property
    def gate(self) -> Gate:
        return self.variant.gate_of(self.row)

    @property
    def needs(self) -> str:
        """Its gate in words, such as `sm_90a with PTX 8.0 (CUDA 12.0 or later)`."""
        return advice.needs(self.gate, self.variant.tables)

    @property
    def hazards(self) -> tuple[Hazard, ...]:
        """Those that concern this form. `Hazard.hits` says whether one affects a given build."""
        return self.variant.hazards_of(self.row)

    @property
    def evident_hazards(self) -> tuple[Hazard, ...]:
        """Without those that depend on where a generic pointer leads, which no text shows."""
        return tuple(
            hazard for hazard in self.hazards if not hazard.remote or self.operands[hazard.remote].space != "generic"
        )

    @property
    def expectations(self) -> tuple[Expectation, ...]:
        """The tests that its operands must pass."""
        return self.variant.expectations_of(self.row)

    @property
    def substitutes(self) -> tuple[Substitute, ...]:
        """A build that lacks the form, and asks for fallbacks, takes the first of these whose gate is open."""
        return self.variant.resolve(self) if self.variant.resolve else ()

    def substitute_for(self, target: str, ptx: Version) -> Substitute | None:
        """The one that this build takes, if it lacks the form."""
        if self.gate.allows(target, ptx):
            return None
        return next((found for found in self.substitutes if found.gate.allows(target, ptx)), None)

    @property
    def gate_with_fallbacks(self) -> Gate:
        return self.variant.tables.targets.join([self.gate, *(found.gate for found in self.substitutes)])

    def facts(self, kind: str) -> list[Fact]:
        """The protocol facts of this kind that hold for the form."""
        variant = self.variant
        return [fact for fact in variant.protocol if fact.kind == kind and variant.test(fact.when)(self.row)]

    @property
    def opcode(self) -> str:
        """As emitted; an immediate inside it shows its sample value."""
        parts = self.fill(self.variant.lead.opcode, self.variant.product.lookup(self.row))
        return "".join(str(part.operand.sample) if isinstance(part, Ref) else str(part) for part in parts)

    @property
    def id(self) -> str:
        variant = self.variant
        return "+".join([f"{variant.instruction}:{self.opcode}" if variant.is_snippet else self.opcode, *self.extras])

    @property
    def extras(self) -> list[str]:
        """What its id has after the opcode: its variant's label, and the choices that the opcode does not show."""
        variant = self.variant
        words = [variant.label] if variant.label else []
        for name in variant.unspelled:
            if value := self[name]:
                words.append(name if variant.product.slots[name].flag else f"{name}={value}")
        return words

    @property
    def operands(self) -> dict[str, Operand]:
        """The operands that this form has, in the order of their first use, tied registers last."""
        return self.operands_in(self.lines())

    def operands_in(self, lines: list[Line]) -> dict[str, Operand]:
        found = {p.operand.name: p.operand for line in lines for p in line.parts if isinstance(p, Ref)}
        for name in self.variant.ties:
            found[name] = self.variant.operand_of[name](self.row)
        return found

    def statement(self, open_slots: frozenset[str] = frozenset()) -> Statement:
        """The modifiers in `open_slots` stay unfilled, so that the statement serves several forms."""
        lines = self.lines(open_slots)
        declared = self.operands_in(lines)
        if (passed := as_passed(declared, lines)) is declared:
            return Statement(lines, declared, self.effect)
        kept = frozenset(name for name in passed if passed[name].role != declared[name].role)
        return Statement(lines, passed, self.effect, kept)

    @property
    def asm(self) -> AsmPlan:
        """Its statement as C++ writes it: the text, the constraints and the qualifiers."""
        with located(self.variant.where):
            return AsmPlan(self.statement())

    def lines(self, unfilled: frozenset[str] = frozenset()) -> list[Line]:
        """The statements, repeats unrolled. The slots in `unfilled` stay open."""
        lookup, lines = self.variant.product.lookup(self.row), []
        for repeat, sources in itertools.groupby(self.variant.statements, attrgetter("repeat")):
            for scope, source in itertools.product(self.scopes(repeat) if repeat else [lookup], sources):
                guard = tuple(self.fill(source.guard, scope, unfilled)) if source.guard else ()
                opcode = tuple(self.fill(source.opcode, scope, unfilled))
                if (listed := self.variant.operand_lists.get(source)) and listed.names.isdisjoint(unfilled):
                    operands = listed.of_row(self.row)
                else:
                    operands = tuple(self.fill(source.operands, scope, unfilled))
                lines.append(Line(source.label, guard, opcode, operands, source))
        return lines

    def scopes(self, repeat: syntax.Repeat | None) -> list[Lookup]:
        """The value of every name, for each time that a statement is repeated."""
        lookup = self.variant.product.lookup(self.row)
        if repeat is None:
            return [lookup]
        first, last = (int(end.evaluate(lookup, self.variant.tables.types)) for end in (repeat.first, repeat.last))
        if last - first >= MAX_REGISTERS:
            raise Invalid(f"a statement repeats more than the limit of {MAX_REGISTERS} times")

        def scope(count: int) -> Lookup:
            return lambda name: str(count) if name == repeat.variable else lookup(name)

        return [scope(count) for count in range(first, last + 1)]

    def fill(
        self, pieces: tuple[syntax.Piece, ...], lookup: Lookup, unfilled: frozenset[str] = frozenset()
    ) -> list[Part]:
        variant = self.variant
        parts: list[Part] = []
        for piece in pieces:
            if isinstance(piece, str):
                parts.append(piece)
            elif isinstance(piece, syntax.Optional):
                for name in piece.switches:
                    if name in unfilled or lookup(name):
                        parts += self.fill(piece.pieces, lookup, unfilled)
                        break
            elif isinstance(piece, syntax.Use):
                if piece.name not in variant.declarations:
                    raise Invalid(f"this variant has no operand {piece.name!r}")
                operand = variant.operand_of[piece.name](self.row)
                index = int(piece.index.evaluate(lookup, variant.tables.types)) if piece.index else None
                if index is not None and not 0 <= index < (
                    operand.length if operand.bits == 256 else operand.count or 0
                ):
                    raise Invalid(f"{piece.name} has no element {index}")
                parts.append(Ref(operand, index))
            elif piece.name in variant.declarations:
                parts += ["." * piece.dotted, Ref(variant.operand_of[piece.name](self.row))]
            elif piece.name in unfilled:
                parts.append(Open(piece.name))
            elif value := lookup(piece.name):
                slot = variant.product.slots.get(piece.name)
                if not (slot and slot.family) or slot.family.by_spelling[value].text:
                    parts.append("." + value if piece.dotted else value)
        return parts

    @property
    def ptx(self) -> str:
        """The statements, with the operands' names."""

        def text(part: Part) -> str:
            if not isinstance(part, Ref):
                return str(part)
            return part.operand.name + ("" if part.index is None else f"[{part.index}]")

        return " ".join("".join(map(text, line.parts)) for line in self.lines())


@dataclass(frozen=True, eq=False, repr=False)
class Instruction:
    """All that one spec states."""

    name: str
    where: Location
    source: str = ""  # the spec's path inside its specs folder
    summary: str = ""
    manual: tuple[str, ...] = ()  # addresses
    description: str = ""
    pitfalls: tuple[str, ...] = ()
    example: str = ""
    header: str = ""
    variants: tuple[Variant, ...] = ()
    deviations: tuple[Deviation, ...] = ()
    warnings: tuple[Problem, ...] = ()
    generic: bool = False  # it also has one call for all its functions
    example_where: Location | None = None
    cases: tuple[Case, ...] = ()
    layouts: tuple[Let, ...] = ()  # each is named after an operand, and gives the names of its layouts
    host_example: str = ""
    timing: Timing = field(default_factory=Timing)

    @property
    def section(self) -> str:
        return self.source.rpartition("/")[0]

    @property
    def stem(self) -> str:
        """Its name in file names."""
        return self.name.replace("::", "_").replace(".", "_")

    @property
    def forms(self) -> list[Form]:
        return [form for variant in self.variants for form in variant.forms]

    @cached_property
    def hazards(self) -> tuple[Hazard, ...]:
        """Those that concern at least one of its forms."""
        variants = [variant for variant in self.variants if variant.hazards]
        found = {hazard for variant in variants for row in variant.rows for hazard in variant.hazards_of(row)}
        return tuple(hazard for hazard in self.variants[0].hazards if hazard in found)

    @cached_property
    def gates(self) -> set[Gate]:
        """Those of its forms."""
        return {gate for variant in self.variants for gate in map(variant.gate_of, variant.gate_samples)}

    @cached_property
    def gate(self) -> Gate:
        """Where at least one form exists."""
        return self.variants[0].tables.targets.join(self.gates)
