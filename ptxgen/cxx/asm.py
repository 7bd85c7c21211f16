"""A leaf's asm statement in C++: the expression for each binding of its plan, and the conversions around it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ptxgen.api.leaves import Leaf
from ptxgen.core.guard import guarded
from ptxgen.core.lines import Open
from ptxgen.core.operands import Operand
from ptxgen.core.plan import AsmPlan, Binding
from ptxgen.core.registers import braced
from ptxgen.core.statement import Constraint
from ptxgen.cxx.signature import Parameter, Signature, own_type
from ptxgen.errors import located
from ptxgen.spelling import names

# Vectors of these lengths are written with the macros of a header in `detail/`. Few instructions need the second.
LISTS = {"lists": (16, 32, 64, 128)}
LISTS["more_lists"] = tuple(n for n in (*range(10, 64, 2), *range(64, 129, 4)) if n not in LISTS["lists"])
_HAS_LIST = {length: header for header, lengths in LISTS.items() for length in lengths}


# The C++ type of each register that is bound.
_TYPES = {"b16": "uint16_t", "b32": "uint32_t", "f32": "float", "b64": "uint64_t", "f64": "double"}


@dataclass(frozen=True)
class FirstOperands:
    """The operands from `%0` on, which a macro of `detail/lists.cuh` spells."""

    count: int


Text = str | Open | FirstOperands


class Local(NamedTuple):
    """A variable that holds an operand's registers."""

    type: str
    name: str
    value: str = ""
    is_zeroed: bool = False


class Argument(NamedTuple):
    """What the caller passed for an operand."""

    value: str
    is_concrete: bool  # whether it has the operand's own type
    variable: str = ""  # that holds it; empty for an immediate


class Copy(NamedTuple):
    """Brings an output from its `Local` to the caller's variable."""

    function: str  # in `detail`
    target: str
    local: str


class Asm(NamedTuple):
    """One `asm(...)`, with no slot left open."""

    lines: list[str]  # each as it stands between quotes
    outputs: Sequence[str]  # such as `"=r"(d)`, or a macro that expands to several of those
    inputs: Sequence[str]
    effect: str
    spliced: Sequence[str] = ()  # the C++ constants whose text the compiler puts into the lines
    first_spliced: int = 0  # the number of the operand that stands for the first of those
    named: str = ""  # the call of a macro that gives the lines, where several statements have the same


@dataclass(eq=False)
class Statement:
    """An asm statement in C++, whose text may have open slots, and the conversions before and after it."""

    macro: str
    locals: list[Local] = field(default_factory=list)
    tied: list[str] = field(default_factory=list)  # the packs of registers that may not move across it
    text: list[list[Text]] = field(default_factory=list)  # line by line
    outputs: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    returned: str = ""
    effect: str = "pure"
    operands: int = 0
    early_clobber: bool = False
    supports: set[str] = field(default_factory=set)  # the headers in `detail/` that it uses
    arguments: dict[str, Argument] = field(default_factory=dict)  # by the names of the operands
    results: dict[str, str] = field(default_factory=dict)  # the register of each output
    opcode_at: tuple[int, slice] = field(default=(0, slice(0)))  # the line of `opcode`, and its place in that

    @property
    def opcode(self) -> list[Text]:
        """That of the first instruction with an open slot, or else of the first."""
        line, place = self.opcode_at
        return self.text[line][place]

    @property
    def size(self) -> int:
        """About how many tokens a compiler reads for it."""
        around = len(self.locals) + 2 * len(self.tied) + len(self.copies) + (1 if self.returned else 0)
        return 20 + 9 * (self.operands + len(self.open_slots) + around)

    def text_with(self, opcode: list[Text]) -> list[list[Text]]:
        number, place = self.opcode_at
        text = [*self.text[:number], list(self.text[number]), *self.text[number + 1 :]]
        text[number][place] = opcode
        return text

    def with_opcode(self, opcode: list[Text]) -> Statement:
        number, place = self.opcode_at
        opcode_at = number, slice(place.start, place.start + len(opcode))
        return replace(self, text=self.text_with(opcode), opcode_at=opcode_at)

    @cached_property
    def open_slots(self) -> list[str]:
        return list({part.slot: None for line in self.text for part in line if type(part) is Open})

    def literal(self, fills: Mapping[str, str]) -> Asm:
        """The statement with each open slot filled by its text."""

        def spell(part: Open | FirstOperands) -> str:
            return fills[part.slot] if isinstance(part, Open) else f'{{" {self.macro}_FIRST_{part.count} "}}'

        lines = ["".join([part if isinstance(part, str) else spell(part) for part in line]) for line in self.text]
        return Asm(lines, self.outputs, self.inputs, self.effect)

    def in_macro(self, parameters: Sequence[str]) -> Asm:
        """The statement as the body of a macro, which has a parameter for the text of each open slot."""
        found = self.literal({slot: f'" {name} "' for slot, name in zip(self.open_slots, parameters, strict=True)})
        return found._replace(lines=[line.replace(' "" ', " ") for line in found.lines])

    def spliced(self, constants: Mapping[str, str]) -> Asm:
        """The statement with each open slot filled, at compile time, from the C++ constant that holds its tag."""
        lines = self.literal({slot: f"%{n}" for n, slot in enumerate(self.open_slots, self.operands)}).lines
        spliced = [constants[slot] for slot in self.open_slots]
        texts = [f"{self.macro}_TEXT({constant})" for constant in spliced]
        return Asm(lines, self.outputs, self.inputs + texts, self.effect, spliced, self.operands)


def statement(leaf: Leaf, signature: Signature, macro: str, staged: bool = False) -> Statement:
    """With a guard in the signature, the statement gets a predicate.

    `staged` puts early outputs in temporaries, for compilers that have no early-clobber constraint.
    """
    return _Builder(leaf, signature, macro, staged).build()


def _compact(block: Statement) -> None:
    """Puts a guarded instruction on one line with its braces and its predicate, as it is written by hand."""
    number, place = block.opcode_at
    opening = ["".join(map(str, line)) + " " for line in block.text[:number]]
    text = [[*opening, *block.text[number], " }"]]
    block.text, block.opcode_at = text, (0, slice(place.start + number, place.stop + number))


@lru_cache(maxsize=4096)
def _bindings(constraint: str, value: str, length: int) -> Sequence[str]:
    return [f'"{constraint}"({value}[{n}])' for n in range(length)] or [f'"{constraint}"({value})']


def _vector(registers: Sequence[str]) -> str | FirstOperands:
    return FirstOperands(len(registers)) if len(registers) in _HAS_LIST and registers[0] == "%0" else braced(registers)


class _Builder:
    """Finds the C++ expression for each binding of the plan."""

    def __init__(self, leaf: Leaf, signature: Signature, macro: str, staged: bool) -> None:
        self.signature, self.tables, self.ptx = signature, leaf.variant.tables, leaf.statement
        self.parameters = {
            a.name: p for a, p in zip(leaf.arguments, signature.parameters, strict=True) if isinstance(a, Operand)
        }
        if signature.guard:
            self.ptx, predicate = guarded(self.ptx, self.tables.types["pred"])
            self.parameters[predicate.name] = signature.guard
        with located(leaf.variant.where):
            self.plan = AsmPlan(self.ptx, staged=staged)
        self.result = Statement(macro, effect=self.ptx.effect)

    def build(self) -> Statement:
        result, plan, lines = self.result, self.plan, self.ptx.lines
        for binding in plan.bindings.values():
            self.bind(binding)
        result.tied = [parameter.name for parameter in self.parameters.values() if parameter.kind == "tie"]
        if result.tied:
            result.supports.add("holders")
        result.text = plan.spelled("%", plan.numbers(), _vector) or [[]]
        if not lines:  # a fallback that does nothing
            return result
        number = next((n for n, line in enumerate(lines) if Open in map(type, line.opcode)), 0)
        start = len(lines[number].guard)
        result.opcode_at = plan.first_instruction + number, slice(start, start + len(lines[number].opcode))
        if self.signature.guard and len(plan.temporaries) == len(lines) == 1:
            _compact(result)
        return result

    def bind(self, binding: Binding) -> None:
        """Adds a register, an array of them or a constant to the outputs or the inputs."""
        result, operand, length = self.result, binding.operand, binding.length
        parameter = self.parameters.get(operand.name)
        value = parameter.constant if parameter and operand.role == "imm" else self.expression(binding, parameter)
        if parameter and operand.role == "imm":
            result.arguments[operand.name] = Argument(value, is_concrete=True)
        elif binding.modifiers:
            result.results[operand.name] = value
        section = result.outputs if binding.modifiers else result.inputs
        if length in _HAS_LIST:
            result.supports.add(_HAS_LIST[length])
            section.append(f'{result.macro}_EACH_{length}("{binding.constraint}", {value})')
        else:
            section += _bindings(binding.constraint, value, length)
        result.operands += length or 1
        result.early_clobber |= "&" in binding.modifiers

    def expression(self, binding: Binding, parameter: Parameter | None) -> str:
        """The C++ expression for its register, or array of registers. Notes what happens to it before and after."""
        operand, length, carrier = binding.operand, binding.length, _TYPES[binding.register]
        constraint = self.ptx.constraints[operand.name]
        name = parameter.name if parameter else names.variable(operand.name)
        if parameter and parameter is self.signature.guard:
            return f"detail::bit({name})"
        is_scratch = operand.role == "in" and constraint.written  # a copy is bound, and never written back
        held, type_ = f"{name}_reg", f"detail::registers<{carrier}, {length}>" if length else carrier
        variable = name = name + (parameter.member if parameter else "")
        if parameter and parameter.peers and operand.register == "b64":  # an `int` widens with its sign
            name = f"static_cast<const {parameter.type}&>({name})"
        if parameter:
            self.result.arguments[operand.name] = Argument(name, parameter.concrete, variable)
        if parameter and parameter.concrete and binding.register == operand.register and not is_scratch:
            return name
        if operand.count:
            return self.vector(operand, constraint, name, carrier)
        if length or (parameter and operand.role != "in"):
            self.result.supports.add("registers")
        if operand.cvta:
            self.result.supports.add("global_address")
            value = f"detail::as_global({name})"
        elif operand.space and parameter and parameter.concrete:
            value = name
        elif operand.space:  # a pointer into global memory is its own generic address
            value = f"detail::as_{operand.space.replace('global', 'generic')}({name})"
        else:
            value = f"detail::to<{type_}>({name})"
        if not length and (not constraint.written or (parameter and operand.space and not is_scratch)):
            return value
        if parameter is None:
            returned = self.signature.return_type
            if returned == "auto":
                returned = own_type(operand, self.signature.parameters, self.tables)
            held = name
            self.result.returned = name if returned == type_ else f"detail::to<{returned}>({name})"
            if guard := self.signature.guard:
                value = f"detail::if_false<{type_}, {returned}>({guard.name})"
        elif operand.role != "in":
            self.result.copies.append(Copy("assign", name, held))
        if constraint.initialised and (parameter or self.signature.guard):
            self.result.locals.append(Local("auto", held, value))
        else:
            self.result.locals.append(Local(type_, held, is_zeroed=constraint.initialised))
        return f"{held}.r" if length else held

    def vector(self, operand: Operand, constraint: Constraint, name: str, carrier: str) -> str:
        """Declares the registers of a vector that cannot be bound as it is, and returns the name of their array."""
        result, held = self.result, f"{name}_reg"
        if constraint.initialised or not constraint.written:
            result.supports.add("registers")
            result.locals.append(Local("auto", f"[{held}]", f"detail::each_to<{carrier}>({name})"))
        else:
            result.locals.append(Local(carrier, f"{held}[{operand.count}]"))
        if operand.role != "in":
            result.supports.add("vectors")
            result.copies.append(Copy("copy", name, held))
        return held
