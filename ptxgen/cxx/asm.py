"""A leaf's asm statement in C++: the expression for each binding of its plan, and the conversions around it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from ptxgen.api.leaves import Leaf
from ptxgen.core.lines import Open
from ptxgen.core.operands import Operand
from ptxgen.core.plan import AsmPlan, Binding
from ptxgen.core.registers import braced
from ptxgen.core.statement import Constraint
from ptxgen.cxx import names
from ptxgen.cxx.signature import Parameter, Signature, own_type
from ptxgen.errors import located

WIDTH = 108
# Vectors of these lengths are written with the macros of `detail/lists.cuh`.
LIST_LENGTHS = (*range(10, 64, 2), *range(64, 129, 4))
_HAS_LIST = frozenset(LIST_LENGTHS)


# The C++ type of each register that is bound.
_TYPES = {"b16": "uint16_t", "b32": "uint32_t", "f32": "float", "b64": "uint64_t", "f64": "double"}


@dataclass(frozen=True)
class FirstOperands:
    """The operands from `%0` on, which a macro of `detail/lists.cuh` spells."""

    count: int


Text = str | Open | FirstOperands


@dataclass
class Statement:
    """An asm statement in C++, whose text may have open slots, and the conversions before and after it."""

    macro: str
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    text: list[list[Text]] = field(default_factory=list)  # line by line
    outputs: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    effect: str = "pure"
    operands: int = 0
    early_clobber: bool = False
    supports: set[str] = field(default_factory=set)  # the headers in `detail/` that it uses
    opcode_at: tuple[int, slice] = field(default=(0, slice(0)))  # the first instruction's line, and place in it

    @property
    def opcode(self) -> list[Text]:
        line, place = self.opcode_at
        return self.text[line][place]

    @property
    def size(self) -> int:
        """About how many tokens a compiler reads for it."""
        return 20 + 9 * (self.operands + len(self.open_slots) + len(self.before) + len(self.after))

    def with_opcode(self, opcode: list[Text]) -> Statement:
        number, place = self.opcode_at
        text = [*self.text[:number], list(self.text[number]), *self.text[number + 1 :]]
        text[number][place] = opcode
        return replace(self, text=text, opcode_at=(number, slice(place.start, place.start + len(opcode))))

    def literal(self, spellings: Mapping[str, str]) -> list[str]:
        """The statement with each open slot filled by its text."""
        return self._format(self._strings(spellings), self.inputs)

    @cached_property
    def open_slots(self) -> list[str]:
        return list({part.slot: None for line in self.text for part in line if type(part) is Open})

    def as_macro(self) -> str:
        """The parameters and body of a macro that takes each open slot's text."""
        parameters = {slot: f"M{n}" for n, slot in enumerate(self.open_slots)}
        strings = self._strings({slot: f'" {name} "' for slot, name in parameters.items()})
        sections = "".join(f" : {', '.join(section)}".rstrip() for section in self._sections(self.inputs))
        text = " ".join(strings).replace(' "" ', " ")
        return f"({', '.join(parameters.values())}) {self._head}{text}{sections});"

    def spliced(self, constants: Mapping[str, str]) -> list[str]:
        """The statement with each open slot filled, at compile time, from the C++ constant that holds its tag."""
        slots, first, macro = self.open_slots, self.operands, self.macro
        strings = self._strings({slot: f"%{first + n}" for n, slot in enumerate(slots)})
        strings[0] = f"{macro}_SPLICE({strings[0]}"
        strings[-1] += f", {first}, {', '.join(constants[slot] for slot in slots)})"
        return self._format(strings, self.inputs + [f"{macro}_TEXT({constants[slot]})" for slot in slots])

    def _strings(self, fills: Mapping[str, str]) -> list[str]:
        """A C++ string for each line."""

        def spell(part: Open | FirstOperands) -> str:
            return fills[part.slot] if isinstance(part, Open) else f'{{" {self.macro}_FIRST_{part.count} "}}'

        lines = ["".join([part if isinstance(part, str) else spell(part) for part in line]) for line in self.text]
        return [*(f'"{line}\\n\\t"' for line in lines[:-1]), f'"{lines[-1]}"']

    @property
    def _head(self) -> str:
        return "asm(" if self.effect == "pure" else "asm volatile("

    def _sections(self, inputs: list[str]) -> list[list[str]]:
        sections = [self.outputs, inputs, ['"memory"'] if self.effect == "memory" else []]
        while len(sections) > 1 and not sections[-1]:  # one colon stays, so that %% means % in every statement
            sections.pop()
        return sections

    def _format(self, strings: list[str], inputs: list[str]) -> list[str]:
        head, sections = self._head, self._sections(inputs)
        lists = [f": {', '.join(section)}".rstrip() for section in sections]
        if len(strings) == 1 and len(line := f"{head}{strings[0]} {' '.join(lists)});") <= WIDTH:
            return [line]
        lines = [head + strings[0]] if len(strings) == 1 else [head, *(f"  {string}" for string in strings)]
        for section, whole in zip(sections, lists, strict=True):
            if len(whole) <= WIDTH:
                lines.append(f"  {whole}")
                continue
            lines.append("  :")
            for item in section:
                if len(lines[-1]) + len(item) > WIDTH:
                    lines.append("   ")
                lines[-1] += f" {item},"
            lines[-1] = lines[-1].removesuffix(",")
        return [*lines[:-1], lines[-1] + ");"]


def statement(leaf: Leaf, signature: Signature, macro: str, staged: bool = False) -> Statement:
    """`staged` puts early outputs in temporaries, for compilers that have no early-clobber constraint."""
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
        self.leaf, self.signature = leaf, signature
        self.parameters = {
            a.name: p for a, p in zip(leaf.arguments, signature.parameters, strict=True) if isinstance(a, Operand)
        }
        if signature.guard:
            self.parameters[next(reversed(leaf.operands))] = signature.guard
        with located(leaf.variant.where):
            self.plan = AsmPlan(leaf.statement, staged=staged)
        self.result = Statement(macro, effect=leaf.form.effect)
        self.returned: list[str] = []

    def build(self) -> Statement:
        result, plan, lines = self.result, self.plan, self.leaf.lines
        for binding in plan.bindings.values():
            self.bind(binding)
        for tied in (parameter for parameter in self.parameters.values() if parameter.kind == "tie"):
            result.supports.add("holders")
            result.before.append(f"(detail::tie({tied.name}), ...);")
            result.after.append(f"(detail::tie({tied.name}), ...);")
        result.after += self.returned
        result.text = plan.spelled("%", plan.numbers(), _vector)
        start = len(lines[0].guard)
        result.opcode_at = plan.first_instruction, slice(start, start + len(lines[0].opcode))
        if self.signature.guard and len(plan.temporaries) == len(lines) == 1:
            _compact(result)
        return result

    def bind(self, binding: Binding) -> None:
        """Adds a register, an array of them or a constant to the outputs or the inputs."""
        result, operand, length = self.result, binding.operand, binding.length
        parameter = self.parameters.get(operand.name)
        value = parameter.constant if parameter and operand.role == "imm" else self.expression(binding, parameter)
        section = result.outputs if binding.modifiers else result.inputs
        if length in _HAS_LIST:
            result.supports.add("lists")
            section.append(f'{result.macro}_EACH_{length}("{binding.constraint}", {value})')
        else:
            section += _bindings(binding.constraint, value, length)
        result.operands += length or 1
        result.early_clobber |= "&" in binding.modifiers

    def expression(self, binding: Binding, parameter: Parameter | None) -> str:
        """The C++ expression for its register, or array of registers. Notes what happens to it before and after."""
        operand, length, carrier = binding.operand, binding.length, _TYPES[binding.register]
        constraint = self.leaf.statement.constraints[operand.name]
        name = parameter.name if parameter else names.variable(operand.name)
        if parameter and parameter is self.signature.guard:
            return f"detail::bit({name})"
        is_scratch = operand.role == "in" and constraint.written  # a copy is bound, and never written back
        held, type_ = f"{name}_reg", f"detail::registers<{carrier}, {length}>" if length else carrier
        name += parameter.member if parameter else ""
        if parameter and parameter.peers and operand.register == "b64":  # an `int` widens with its sign
            name = f"static_cast<const {parameter.type}&>({name})"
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
                returned = own_type(operand, self.signature.parameters, self.leaf.variant.tables)
            held = name
            self.returned.append(f"return {name};" if returned == type_ else f"return detail::to<{returned}>({name});")
            if guard := self.signature.guard:
                value = f"detail::fallback<{type_}, {returned}>({guard.name})"
        elif operand.role != "in":
            self.result.after.append(f"detail::assign({name}, {held});")
        if not constraint.initialised:
            self.result.before.append(f"{type_} {held};")
        else:
            has_value = parameter or self.signature.guard
            self.result.before.append(f"auto {held} = {value};" if has_value else f"{type_} {held}{{}};")
        return f"{held}.r" if length else held

    def vector(self, operand: Operand, constraint: Constraint, name: str, carrier: str) -> str:
        """Declares the registers of a vector that cannot be bound as it is, and returns the name of their array."""
        result, held = self.result, f"{name}_reg"
        if constraint.initialised or not constraint.written:
            result.supports.add("registers")
            result.before.append(f"auto [{held}] = detail::each_to<{carrier}>({name});")
        else:
            result.before.append(f"{carrier} {held}[{operand.count}];")
        if operand.role != "in":
            result.supports.add("vectors")
            result.after.append(f"detail::copy({name}, {held});")
        return held
