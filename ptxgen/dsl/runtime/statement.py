"""A chosen form as LLVM inline asm: its text, its constraints, and which value goes into which register."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from .choice import Choice, Request
from .forms import Form, Operand
from .tables import HOLE, Facts, PtxError, parameter_name
from .values import Argument, Value, flatten

_LETTERS = {"pred": "b", "u16": "h", "u32": "r", "u64": "l", "f32": "f", "f64": "d"}
_MODIFIERS = {"in": "", "out": "=", "inout": "+"}
_ZERO = -1  # the position of an input that is not the caller's

Shape = int | tuple["Shape", ...] | None  # what a call returns, with the numbers of outputs in place of values


class Input(NamedTuple):
    position: int  # among the call's values; negative for the constant `number`
    type: str  # of the value, or that a Python number takes; empty for a pointer
    carrier: str  # the type in which it enters the statement: pred, u16, u32, u64, f32 or f64
    number: int = 0


class Output(NamedTuple):
    carrier: str
    type: str  # in which it is returned
    space: str = ""  # set for an address that is returned as a pointer, whose elements are those of the value ...
    like: int = -1  # ... at this position


class Statement(NamedTuple):
    form: Form
    text: str
    constraints: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    returned: Shape
    effect: str
    elementwise: bool
    warnings: tuple[tuple[str, type[Warning]], ...] = ()


def build(choice: Choice, request: Request, facts: Facts, dsl_types: Container[str], least_outputs: int) -> Statement:
    """`dsl_types` are the PTX types that the DSL has. One that wants `least_outputs` gets unused ones."""
    return _Builder(choice, request, facts, dsl_types).build(least_outputs)


class _Builder:
    def __init__(self, choice: Choice, request: Request, facts: Facts, dsl_types: Container[str]) -> None:
        self.form, self.given, self.request, self.types = choice.form, choice.given, request, facts.types
        self.dsl_types = dsl_types
        self.outputs: list[tuple[str, Output]] = []  # each with its constraint
        self.inputs: list[tuple[str, Input]] = []
        self.names: dict[str, list[str]] = {}  # for each operand, the text of each element
        self.before: list[str] = []
        self.after: list[str] = []

    def build(self, least_outputs: int) -> Statement:
        form, guard = self.form, self.request.guard
        self._check_guard()
        written = [operand for operand in form.operands if self._modifiers(operand) or operand.role == "tie"]
        shapes = {operand.name: self._write(operand) for operand in written}
        returned = tuple(
            shapes[operand.name] for operand in written if operand.role != "in" and shapes[operand.name] != ()
        )
        self.outputs += [("=r", Output("u32", "u32"))] * (least_outputs - len(self.outputs))
        for operand in form.operands:
            if operand.name not in shapes:
                self._read(operand)
        lines = [HOLE.sub(self._spell, line) for line in form.lines]
        if isinstance(guard, Value):
            predicate = self._bind_input("b", Input(guard.position, "pred", "pred"))
            if len(lines) == 1 and not lines[0].startswith("@"):
                lines = [f"@{predicate} {lines[0]}"]
            else:
                lines = [f"@!{predicate} bra guard_is_false_;", *lines, "guard_is_false_:"]
        lines = [*self.before, *lines, *self.after]
        if self.before or any(line.endswith(":") for line in lines):
            lines = ["{", *lines, "}"]
        constraints = [constraint for constraint, _ in (*self.outputs, *self.inputs)]
        return Statement(
            form,
            "\n\t".join(lines),
            ",".join(constraints + (["~{memory}"] if form.effect == "memory" else [])),
            tuple(bound for _, bound in self.inputs),
            tuple(bound for _, bound in self.outputs),
            returned[0] if len(returned) == 1 else returned or None,
            form.effect,
            form.is_elementwise,
        )

    def _check_guard(self) -> None:
        guard, otherwise = self.request.guard, self.request.otherwise
        if guard is None:
            if otherwise is not None:
                raise PtxError("`otherwise` needs a `guard`")
        elif isinstance(guard, list) or guard.kind[:2] not in (("register", "pred"), ("word", True), ("word", False)):
            raise PtxError("`guard` takes a bool, such as the result of a comparison")

    def _modifiers(self, operand: Operand) -> str:
        modifiers = self.form.body.constraints.get(operand.name, _MODIFIERS.get(operand.role, ""))
        may_stay = operand.name in self.given or self.request.guard is not None  # then it starts as given, or as zero
        return modifiers.replace("=", "+") if may_stay else modifiers

    def _carrier(self, operand: Operand) -> str:
        if not operand.space and operand.type.kind in ("bool", "float"):
            return operand.type.name
        return f"u{min(max(operand.bits, 16), 64)}"

    def _letter(self, carrier: str) -> str:
        return _LETTERS["u32" if self.form.elements_per_register == 2 else carrier]

    def _write(self, operand: Operand) -> Shape:
        """Binds an output. LLVM has no `+`, so one that is also read gets an input that is tied to it by number."""
        if operand.role == "tie":
            return self._tie(self.given[operand.name])
        modifiers, carrier = self._modifiers(operand), self._carrier(operand)
        first, count = len(self.outputs), 2 if operand.bits > 64 else operand.length or 1
        values = flatten(self.given.get(operand.name, []))
        for element in range(count):
            constraint = ("=&" if "&" in modifiers else "=") + self._letter(carrier)
            output = self._output(operand, carrier, values[element] if values else None)
            self.outputs.append((constraint, output))
            if "+" in modifiers:
                tied = self._input(operand, values[element], output.type) if values else Input(_ZERO, carrier, carrier)
                self.inputs.append((str(first + element), tied))
        self._name(operand, [f"${number}" for number in range(first, first + count)], "+" in modifiers, True)
        return tuple(range(first, first + count)) if operand.length or count > 1 else first

    def _tie(self, argument: Argument) -> Shape:
        if isinstance(argument, list):
            return tuple(map(self._tie, argument))
        type_ = self.types[argument.kind.detail]
        carrier = type_.name if type_.name in _LETTERS else f"u{max(type_.bits, 16)}"
        self.inputs.append((str(len(self.outputs)), Input(argument.position, type_.name, carrier)))
        self.outputs.append(("=" + _LETTERS[carrier], Output(carrier, type_.name)))
        return len(self.outputs) - 1

    def _read(self, operand: Operand) -> None:
        if operand.role == "local":
            register = operand.type.name if operand.type.kind in ("bool", "float") else f"b{operand.bits}"
            self.names[operand.name] = self._declare(operand.name + "_", register, operand.length)
        elif operand.role == "imm":
            self.names[operand.name] = [str(value.number) for value in flatten(self.given[operand.name])]
        else:
            letter, values = self._letter(self._carrier(operand)), flatten(self.given[operand.name])
            self._name(
                operand, [self._bind_input(letter, self._input(operand, value)) for value in values], True, False
            )

    def _bind_input(self, constraint: str, bound: Input) -> str:
        self.inputs.append((constraint, bound))
        return f"${len(self.outputs) + len(self.inputs) - 1}"

    def _declare(self, name: str, register: str, length: int) -> list[str]:
        self.before.append(f".reg .{register} {name}{f'<{length}>' if length else ''};")
        return [f"{name}{element}" for element in range(length)] or [name]

    def _name(self, operand: Operand, registers: list[str], read: bool, written: bool) -> None:
        """No constraint letter holds 8 or 128 bits, so such values pass through registers of the statement's own."""
        if operand.bits in (8, 128):
            load, store = ("cvt.u8.u16", "cvt.u16.u8") if operand.bits == 8 else ("mov.b128", "mov.b128")
            carriers = registers if operand.bits == 8 else ["{" + ", ".join(registers) + "}"]
            registers = self._declare(operand.name + "_", f"b{operand.bits}", operand.length)
            for own, carrier in zip(registers, carriers, strict=True):
                self.before += [f"{load} {own}, {carrier};"] if read else []
                self.after += [f"{store} {carrier}, {own};"] if written else []
        self.names[operand.name] = registers

    def _spell(self, hole: re.Match[str]) -> str:
        dot, name, index = hole.groups()
        elements = self.names[name]
        if index is None and any(operand.name == name and operand.length for operand in self.form.operands):
            return "{" + ", ".join(elements) + "}"
        return dot + elements[int(index or 0)]

    def _input(self, operand: Operand, value: Value, result_type: str = "") -> Input:
        """`result_type` is set for a value that an output starts with."""
        carrier, category = self._carrier(operand), value.kind.category
        if category in ("register", "pointer"):
            return Input(value.position, value.kind.detail if category == "register" else "", carrier)
        type_ = "u8" if operand.bits == 8 else carrier
        if operand.type.name in ("f16", "bf16") and not operand.space:
            type_ = operand.type.name
        elif not operand.space and operand.type.kind in ("bits", "opaque"):
            # An int is its bits, unless it stands for a value like the result, the pointer's elements or its partner.
            like = result_type or self._type_beside(operand, only_partners=True)
            if like and self.types[like].kind in ("float", "opaque"):
                type_ = "f32" if like == "tf32" else like
            elif category == "float":
                if operand.bits != 32 or (result_type and operand.type.kind == "bits" and operand.role == "out"):
                    name = "otherwise" if operand.role == "out" else parameter_name(operand.name)
                    raise PtxError(f"`{name}` takes {like or operand.type.name}, not the Python float")
                type_ = "f32"
        return Input(value.position, type_, carrier, value.number or 0)

    def _type_beside(self, operand: Operand, only_partners: bool = False) -> str:
        """The type of the first argument, or of a pointer's elements, that is declared as the operand is."""
        for other in sorted(self.form.operands, key=lambda other: bool(other.space) != only_partners):
            if other.type != operand.type or (only_partners and not (other.space or other.declaration.exact)):
                continue
            for value in flatten(self.given.get(other.name, [])):
                told = value.kind.category == ("pointer" if other.space else "register") and value.kind.detail
                if told and self.types[value.kind.detail].bits == operand.bits:
                    return str(value.kind.detail)
        return ""

    def _output(self, operand: Operand, carrier: str, previous: Value | None) -> Output:
        if operand.space:
            pointers = (value for value in _values(self.given) if value.kind.category == "pointer")
            like = next(pointers, None)
            return Output(carrier, carrier, operand.space, like.position) if like else Output(carrier, carrier)
        type_ = operand.type
        if self.request.dtype and operand is self.form.outputs[0]:
            return Output(carrier, self.request.dtype)
        if previous and previous.kind.category == "register":
            return Output(carrier, previous.kind.detail)
        if type_.name in self.dsl_types and type_.name != "tf32":
            return Output(carrier, type_.name)
        return Output(carrier, self._type_beside(operand) or f"u{min(operand.bits, 64)}")


def _values(given: Mapping[str, Argument]) -> list[Value]:
    return flatten(list(given.values()))
