"""The C++ that takes the place of one asm statement.

An asm statement reads all its inputs first, and evaluates each operand once. Where the calls would not do that by
themselves, the operand gets a variable in front of them:

    asm("mul.lo.u32 %0, %2, %3; mul.hi.u32 %1, %2, %3;" : "=r"(lo), "=r"(hi) : "r"(*a++), "n"(5));

    const uint32_t in2 = *a++;
    lo = ptxgen::mul_lo(in2, 5u);
    hi = ptxgen::mul_hi(in2, 5u);
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ptxgen.cxx import names
from ptxgen.migrate import arguments, values
from ptxgen.migrate.arguments import Call, Surroundings
from ptxgen.migrate.declarations import CxxType
from ptxgen.migrate.model import Left
from ptxgen.migrate.steps import Step
from ptxgen.migrate.values import Speller, Value
from ptxgen.migrate.wrappers import Wrappers
from ptxgen.source.analysis import Analysis


@dataclass(frozen=True)
class Place:
    """What is known of the C++ around a statement."""

    speller: Speller
    type_of: Callable[[str], CxxType | None]
    is_plain: Callable[[str], bool]  # whether an expression may be evaluated twice, or not at all
    is_private: Callable[[str], bool]  # whether it is a number, or a variable that only its own name can change


@dataclass
class Code:
    lines: list[str] = field(default_factory=list)  # whole statements
    headers: set[str] = field(default_factory=set)
    calls: int = 0  # of wrappers


def variable_name(register: str, is_taken: Callable[[str], bool]) -> str:
    name = re.sub(r"\W", "", register).strip("_").lower()
    name = name if name[:1].isalpha() else f"r{name}"
    candidates = (name if number == 1 else f"{name}_{number}" for number in range(1, 1000))
    return next(free for free in candidates if names.variable(free) == free and not is_taken(free))


class Translation:
    def __init__(
        self,
        analysis: Analysis,
        operands: Sequence[str],
        types: Mapping[str, str],
        outer: Mapping[str, Value],
        place: Place,
        wrappers: Wrappers,
    ) -> None:
        """`operands` are the statement's C++ expressions, and `outer` the variables of registers that outlive it."""
        self._analysis, self._types, self._place, self._wrappers = analysis, types, place, wrappers
        self._outer, self._registers = outer, dict(outer)
        self._made: set[str] = set()
        self._is_block = False
        self._code = Code()
        self._around = Surroundings(
            place.speller, self._value, self._preview, self._spare, place.type_of, self._code.headers
        )
        for register, text in zip(analysis.bindings, operands, strict=True):
            kind = types[analysis.ties.get(register, register)]
            value = self._registers[register] = Value(text, kind, place.type_of(text))
            if value.type and value.type.number and value.is_float != (value.type.number in values.FLOATS):
                raise Left(f"the type of {text} does not fit its constraint, which only clang lets pass")

    def code(self, steps: Sequence[Step]) -> Code:
        steps = self._without_idle_moves(steps)
        self._is_block = len(steps) > 1
        passed_on = {position for position in range(len(steps) - 1) if self._is_passed_on(steps, position)}
        self._hold_operands(steps, passed_on)
        for position, step in enumerate(steps):
            self._write(step, position in passed_on)
        return self._code

    def _operator(self, step: Step) -> str:
        return self._analysis.matcher.spellings.operator(step.bound.form.id)

    def _is_move(self, step: Step) -> bool:
        return not step.guard and bool(re.fullmatch(r"<\w+>", self._operator(step)))

    def _without_idle_moves(self, steps: Sequence[Step]) -> list[Step]:
        """A block may start by moving `"r"(x)` into `"=r"(x)`, to give that output its old value. C++ needs no help."""
        kept: list[Step] = []
        for step in steps:
            ends = [self._registers.get(register) for register in (*step.writes, *step.reads)]
            is_early = all(map(self._is_local, (register for earlier in kept for register in earlier.writes)))
            is_idle = len(ends) == 2 and ends[0] and ends[0] == ends[1] and self._place.is_plain(ends[0].text)
            if not (len(steps) > 1 and is_early and is_idle and self._is_move(step)):
                kept.append(step)
        return kept

    def _is_local(self, register: str) -> bool:
        return register in self._types and register not in self._analysis.bindings

    def _is_passed_on(self, steps: Sequence[Step], position: int) -> bool:
        """Whether the step only makes a predicate for the next, and can stand there as an expression."""
        step, reader = steps[position : position + 2]
        target = self._call(step).target
        if step.guard or self._types.get(target) != "pred" or not self._is_local(target) or target in self._outer:
            return False
        if any(other != target and self._is_used(other, steps) for other in step.writes):
            return False
        uses = [register for other in steps for register in (*other.reads, *other.writes)]
        is_evaluated = not reader.guard or reader.guard.lstrip("!") == target or step.bound.form.effect == "pure"
        return uses.count(target) == 2 and target in reader.reads and is_evaluated

    def _is_used(self, register: str, steps: Sequence[Step]) -> bool:
        return register in self._registers or any(register in step.reads for step in steps)

    def _hold_operands(self, steps: Sequence[Step], passed_on: set[int]) -> None:
        analysis = self._analysis
        uses, late, has_changed = Counter[str](), set[str](), False
        for position, step in enumerate(steps):
            uses.update([*step.reads, *step.bound.texts("out")])
            late.update(step.reads if has_changed or step.repeats else ())
            if position not in passed_on:
                is_visible = any(register in analysis.outputs for register in step.writes)
                has_changed = has_changed or is_visible or step.bound.form.effect == "memory"
        uses.update(analysis.ties.values())
        is_straight = len(steps) - len(passed_on) == 1 and not any(step.guard or step.repeats for step in steps)
        assigned = {self._registers[register].text for register in analysis.outputs}
        near_outputs = set(re.findall(r"\w+", " ".join(assigned)))
        for register in analysis.bindings:
            value = self._registers[register]
            if value.is_constant:
                continue
            is_once = self._place.is_plain(value.text) or (uses[register] == 1 and is_straight)
            if register in analysis.outputs:
                may_move = not is_straight and assigned & set(re.findall(r"\w+", value.text)) - {value.text}
                if not is_once or may_move:
                    self._hold(register, "auto&", f"out{register[1:]}", value.type)
            elif self._place.is_private(value.text) and value.text not in near_outputs:
                continue
            elif not is_once or register in late or (analysis.ties and register not in analysis.ties):
                self._hold_input(register, value, uses[register] > 0 or register in analysis.ties)
        for register, output in analysis.ties.items():
            self._code.lines.append(f"{self._assignment(output, self._registers[register])};")

    def _hold_input(self, register: str, value: Value, is_used: bool) -> None:
        if not is_used:
            self._code.lines.append(f"(void){value.grouped};")
        elif value.type or value.is_float:
            is_number = value.number or (value.type and value.type.levels == ("*",))
            self._hold(register, "const auto", f"in{register[1:]}", value.type if is_number else None)
        else:
            held, speller = values.holder(value.register), self._place.speller
            self._registers[register] = replace(value, text=speller.convert(value, held))
            self._hold(register, "const auto", f"in{register[1:]}", CxxType(held))

    def _hold(self, register: str, declaration: str, name: str, type_: CxxType | None) -> None:
        value, name = self._registers[register], self._new_name(name)
        self._code.lines.append(f"{declaration} {name} = {value.text};")
        self._registers[register] = replace(value, text=name, type=type_)

    def _new_name(self, wish: str) -> str:
        mentioned = {word for value in self._registers.values() for word in re.findall(r"\w+", value.text)}
        self._made.add(name := variable_name(wish, (mentioned | self._made).__contains__))
        return name

    def _value(self, text: str) -> Value:
        if text.startswith("!"):
            value = self._value(text[1:].strip())
            return replace(value, text=f"!{value.grouped}")
        if text not in self._registers and self._is_local(text):
            self._code.lines.append(f"{self._declare(text)}{{}};")
        if found := self._registers.get(text) or values.literal(text):
            return found
        raise Left(f"{text} is no operand, no number, and no register that is declared here")

    def _preview(self, text: str) -> Value:
        """The same as `_value`, but a register that has no variable yet gets none."""
        if text in self._registers or not self._is_local(text):
            return self._value(text)
        kind = values.register_of(self._types[text])
        return Value(text, kind, CxxType(values.holder(kind)))

    def _spare(self, cxx_type: str) -> str:
        name = self._new_name("unused")
        self._code.lines.append(f"{self._place.speller.type(cxx_type)} {name}{{}};")
        return name

    def _declare(self, register: str) -> str:
        kind = values.register_of(self._types[register])
        held, name = values.holder(kind), self._new_name(register)
        self._registers[register] = Value(name, kind, CxxType(held))
        return f"{self._place.speller.type(held)} {name}"

    def _call(self, step: Step) -> Call:
        return Call(self._wrappers.site(step.bound.spelled), step.bound, self._around)

    def _in_cxx(self, step: Step, target: str) -> str:
        """The operator for an instruction that only moves a value into or out of one of the statement's registers."""
        sources = [register for register in step.reads if self._types.get(register) not in ("pred", "constant")]
        is_glue = self._is_local(target) or (any(map(self._is_local, step.reads)) and not sources)
        if not (is_glue or (self._is_block and self._is_move(step))):
            return ""
        pattern = self._operator(step)
        inputs = {name for name, operand in step.bound.form.operands.items() if operand.role == "in"}
        return pattern if set(re.findall(r"<(\w+)>", pattern)) == inputs and len(step.writes) == 1 else ""

    def _assignment(self, register: str, source: Value) -> str:
        return arguments.assignment(self._value(register), source, self._around, self._wrappers.bundled_style.prefix)

    def _write(self, step: Step, is_passed_on: bool) -> None:
        call = self._call(step)
        target = call.target
        condition = self._value(step.guard).text if step.guard else ""
        pattern = self._in_cxx(step, target)
        if pattern:
            source = call.operands_in(pattern)
        elif condition and call.can_be_guarded:
            source, condition = call.expression(condition), ""
        else:
            source = call.expression()
        self._code.calls += not pattern
        if is_passed_on:
            self._registers[target] = source
        elif step.repeats:
            self._code.lines.append(f"while (!{source.grouped}) {{}}")
        elif not target:
            self._add(source.text, condition)
        elif target not in self._registers and self._is_local(target) and not condition:
            declaration = self._declare(target)
            self._add(declaration + self._assignment(target, source).removeprefix(self._registers[target].text), "")
        else:
            self._add(self._assignment(target, source), condition)

    def _add(self, statement: str, condition: str) -> None:
        self._code.lines.append(f"if ({condition}) {statement};" if condition else f"{statement};")
