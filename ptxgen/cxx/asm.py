"""A leaf's asm statement: constraints, temporaries, qualifiers, and the conversions around it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from ptxgen.asm.registers import braced
from ptxgen.asm.statement import Constraint
from ptxgen.cxx import names
from ptxgen.cxx.leaves import Leaf
from ptxgen.cxx.signature import Parameter, Signature, own_type
from ptxgen.errors import InputError
from ptxgen.spec.model import Open, Ref
from ptxgen.spec.operands import Operand

WIDTH = 108
# Vectors of these lengths are written with the macros of `detail/lists.cuh`.
LIST_LENGTHS = (*range(10, 64, 2), *range(64, 129, 4))
_HAS_LIST = frozenset(LIST_LENGTHS)


@dataclass(frozen=True)
class _Carrier:
    """The C++ registers that carry one value, and how it reaches a PTX temporary and comes back."""

    letter: str
    type: str
    parts: int = 1
    temporary: str = ""
    load: str = ""
    store: str = ""


_CARRIERS = {
    "pred": _Carrier("r", "uint32_t", 1, "pred", "setp.ne.b32 {t}, {r}, 0;", "selp.b32 {r}, 1, 0, {t};"),
    "b8": _Carrier("h", "uint16_t", 1, "b8", "cvt.u8.u16 {t}, {r};", "cvt.u16.u8 {r}, {t};"),
    "b16": _Carrier("h", "uint16_t"),
    "b32": _Carrier("r", "uint32_t"),
    "f32": _Carrier("f", "float"),
    "b64": _Carrier("l", "uint64_t"),
    "f64": _Carrier("d", "double"),
    "b128": _Carrier("l", "uint64_t", 2, "b128", "mov.b128 {t}, {r};", "mov.b128 {r}, {t};"),
    "b256": _Carrier("l", "uint64_t", 4),
}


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
    opening = [f"{line[0]} " for line in block.text[:number]]
    text = [[*opening, *block.text[number], " }"]]
    block.text, block.opcode_at = text, (0, slice(place.start + number, place.stop + number))


@lru_cache(maxsize=4096)
def _bindings(constraint: str, value: str, length: int) -> Sequence[str]:
    return [f'"{constraint}"({value}[{n}])' for n in range(length)] or [f'"{constraint}"({value})']


@lru_cache(maxsize=4096)
def _numbered(first: int, count: int) -> Sequence[str]:
    return [f"%{number}" for number in range(first, first + count)]


class _Builder:
    def __init__(self, leaf: Leaf, signature: Signature, macro: str, staged: bool) -> None:
        self.leaf, self.signature, self.staged = leaf, signature, staged
        self.parameters = {
            a.name: p for a, p in zip(leaf.arguments, signature.parameters, strict=True) if isinstance(a, Operand)
        }
        if signature.guard:
            self.parameters[next(reversed(leaf.operands))] = signature.guard
        self.result = Statement(macro, effect=leaf.form.effect)
        self.registers: dict[str, Sequence[str]] = {}
        self.declared: list[str] = []
        self.loads: list[str] = []
        self.stores: list[str] = []
        self.returned: list[str] = []

    def build(self) -> Statement:
        result, lines = self.result, self.leaf.lines
        for operand in self.leaf.statement.written_first:
            parameter = self.parameters.get(operand.name)
            if operand.role == "local":
                self.registers[operand.name] = self.temporaries(operand.name, operand.register, operand.count)
            elif parameter and operand.role == "tie":
                result.supports.add("holders")
                result.before.append(f"(detail::tie({parameter.name}), ...);")
                result.after.append(f"(detail::tie({parameter.name}), ...);")
            elif parameter and operand.role == "imm":
                self.registers[operand.name] = self.bind(result.inputs, "n", parameter.constant)
            else:
                self.register(operand, parameter)
        is_block = bool(self.declared) or any(line.label for line in lines)
        opening = ["{"] if is_block else []
        result.text = [[line] for line in opening + self.declared + self.loads]
        start = len(lines[0].guard)
        result.opcode_at = len(result.text), slice(start, start + len(lines[0].opcode))
        for line in lines:
            result.text.append([p.replace("%", "%%") if isinstance(p, str) else self.spell(p) for p in line.parts])
        result.text += [[line] for line in self.stores + (["}"] if is_block else [])]
        result.after += self.returned
        if self.signature.guard and len(self.declared) == len(lines) == 1:
            _compact(result)
        return result

    def bind(self, section: list[str], constraint: str, value: str, length: int = 0) -> Sequence[str]:
        """Adds a register, or an array of `length`, to the outputs or the inputs, and gives their names in the text."""
        result, count = self.result, length or 1
        if length in _HAS_LIST:
            result.supports.add("lists")
            section.append(f'{result.macro}_EACH_{length}("{constraint}", {value})')
        else:
            section += _bindings(constraint, value, length)
        result.operands += count
        return _numbered(result.operands - count, count)

    def temporaries(self, name: str, register: str, count: int | None) -> list[str]:
        self.declared.append(f".reg .{register} {name}{f'<{count}>' if count else ''};")
        return [f"{name}{n}" for n in range(count)] if count else [name]

    def spell(self, part: Ref | Open) -> Text:
        if not isinstance(part, Ref):
            return part
        registers = self.registers[part.operand.name]
        if part.index is None and len(registers) in _HAS_LIST and registers[0] == "%0":
            return FirstOperands(len(registers))
        return braced(registers) if part.operand.count and part.index is None else registers[part.index or 0]

    def register(self, operand: Operand, parameter: Parameter | None) -> None:
        carrier = _CARRIERS[operand.register]
        if carrier.parts > 1 and operand.count:
            raise InputError.of(f"{operand.name} is a vector of values wider than 64 bits", self.leaf.variant.where)
        constraint = self.leaf.statement.constraints[operand.name]
        value = self.expression(operand, constraint, parameter, carrier)
        if constraint.early and self.staged and not carrier.temporary:
            move = f"mov.{operand.register}"
            carrier = replace(carrier, temporary=operand.register, load=move + " {t}, {r};", store=move + " {r}, {t};")
        if carrier.temporary and constraint.early:  # the bound register is written only after the last instruction
            constraint = replace(constraint, early=False)
        self.result.early_clobber |= constraint.early
        section, mode = self.result.outputs if constraint.written else self.result.inputs, constraint.modifiers
        length = operand.count or (carrier.parts if carrier.parts > 1 else 0)
        bound = self.bind(section, mode + carrier.letter, value, length)
        bound = [braced(bound)] if carrier.parts > 1 else bound
        if carrier.temporary:
            held = self.temporaries(f"{operand.name}_", carrier.temporary, operand.count)
            pairs = list(zip(held, bound, strict=True))
            self.loads += [carrier.load.format(t=t, r=r) for t, r in pairs if constraint.initialised]
            self.stores += [carrier.store.format(t=t, r=r) for t, r in pairs if constraint.written]
            bound = held
        self.registers[operand.name] = bound

    def expression(
        self, operand: Operand, constraint: Constraint, parameter: Parameter | None, carrier: _Carrier
    ) -> str:
        """The C++ expression for its register, or array of registers. Notes what happens to it before and after."""
        name = parameter.name if parameter else names.variable(operand.name)
        if parameter and parameter is self.signature.guard:
            return f"detail::bit({name})"
        length = operand.count or (carrier.parts if carrier.parts > 1 else 0)
        is_scratch = operand.role == "in" and constraint.written  # a copy is bound, and never written back
        held, type_ = f"{name}_reg", f"detail::registers<{carrier.type}, {length}>" if length else carrier.type
        name += parameter.member if parameter else ""
        if parameter and parameter.peers and operand.register == "b64":  # an `int` widens with its sign
            name = f"static_cast<const {parameter.type}&>({name})"
        if parameter and parameter.concrete and not carrier.temporary and not is_scratch:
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

    def vector(self, operand: Operand, constraint: Constraint, name: str, carrier: _Carrier) -> str:
        """Declares the registers of a vector that cannot be bound as it is, and returns the name of their array."""
        result, held = self.result, f"{name}_reg"
        if constraint.initialised or not constraint.written:
            result.supports.add("registers")
            result.before.append(f"auto [{held}] = detail::each_to<{carrier.type}>({name});")
        else:
            result.before.append(f"{carrier.type} {held}[{operand.count}];")
        if operand.role != "in":
            result.supports.add("vectors")
            result.after.append(f"detail::copy({name}, {held});")
        return held
