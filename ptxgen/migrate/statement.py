"""The C++ that takes the place of one asm statement: a call or an operator for each of its instructions.

`order.py` says which operands need a variable around those:

    asm("mul.lo.u32 %0, %2, %3; mul.hi.u32 %1, %2, %3;" : "=&r"(lo), "=r"(hi) : "r"(*a++), "n"(5));

    const auto in2 = *a++;
    lo = ptxgen::mul_lo(in2, 5u);
    hi = ptxgen::mul_hi(in2, 5u);
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ptxgen.migrate import values
from ptxgen.migrate.arguments import Call
from ptxgen.migrate.forms import Bound
from ptxgen.migrate.model import Left
from ptxgen.migrate.order import Order
from ptxgen.migrate.registers import Line, Registers
from ptxgen.migrate.steps import Step
from ptxgen.migrate.values import Speller, Value
from ptxgen.source.analysis import Analysis
from ptxgen.source.cxx_model import SourceModel
from ptxgen.source.cxx_types import ENUM, CxxType


@dataclass(frozen=True)
class Code:
    lines: list[Line]
    headers: set[str]
    calls: int  # of wrappers
    computes_nothing: bool
    has_open_immediate: bool  # one whose value only the compiler knows


def _has_names(operand: Value) -> bool:
    return bool(operand.expression and operand.expression.names - {"true", "false"})


def _is_foregone(step: Step, pattern: str) -> bool:
    """Whether the operator would be a comparison whose result a compiler sees and warns of, such as `x == x`."""
    sign, sides = pattern.split()[1:2], step.bound.texts("in")
    if len(sides) != 2 or sign not in (["=="], ["!="], ["<"], ["<="], [">"], [">="]):
        return False
    is_unsigned = not any(re.fullmatch(r"[sf][0-9]+", word) for word in step.bound.statement.words)
    bound = sides[1] if sign in (["<"], [">="]) else sides[0] if sign in ([">"], ["<="]) else ""
    return sides[0] == sides[1] or (is_unsigned and bound == "0")


class Translation:
    def __init__(
        self,
        analysis: Analysis,
        operands: Mapping[str, Value],
        types: Mapping[str, str],
        outer: Mapping[str, Value],
        speller: Speller,
        model: SourceModel,
        call_of: Callable[[Bound, Registers], Call],
        keeps_arithmetic: bool,
    ) -> None:
        """`types` has the PTX type of every register, and `outer` the variables of those that outlive the statement.

        With `keeps_arithmetic`, only moves and the work on predicates may become operators.
        """
        self._analysis, self._operands, self._types, self._outer = analysis, operands, types, outer
        self._speller, self._call_of, self._keeps_arithmetic = speller, call_of, keeps_arithmetic
        self._model = model
        mentioned = {name for value in operands.values() if value.expression for name in value.expression.names}
        mentioned |= {value.text for value in outer.values()}
        local = {register: type_ for register, type_ in types.items() if self._is_local(register)}
        self._registers = Registers(
            {**outer, **operands}, local, speller, lambda name: name in mentioned or bool(model.names.macros(name))
        )
        self._lines = self._registers.lines
        self._calls: list[Call] = []
        self._is_block = False

    def code(self, all_steps: Sequence[Step]) -> Code:
        analysis = self._analysis
        steps, restored = self._without_idle_moves(all_steps)
        self._is_block = len(steps) > 1
        tied = set(analysis.ties.values())
        initialised = {*restored, *analysis.outputs.keys() - analysis.blank_outputs.keys() - tied}
        uses = Counter(register for step in steps for register in (*step.reads, *step.writes))
        passed_on = {at for at in range(len(steps) - 1) if self._is_passed_on(steps[at], steps[at + 1], uses)}
        is_one_call = len(steps) == 1 and not (steps[0].guard or steps[0].repeats or self._in_cxx(steps[0]))
        returned = {self._call(step).target for step in steps}
        order = Order(analysis, self._operands, steps, initialised, returned, is_one_call)

        variables = self._prepare_operands(order, initialised)
        for position, step in enumerate(steps):
            self._write(step, position in passed_on)
        for output in order.staged:
            self._add(self._speller.assignment(variables[output], self._registers.value(output)))
        computes_nothing = not (steps or order.staged)
        self._silence_warnings(order, steps)
        is_open = any(call.has_open_immediate for call in self._calls)
        return Code(self._lines, self._speller.headers, len(self._calls), computes_nothing, is_open)

    def _is_local(self, register: str) -> bool:
        return register in self._types and register not in self._analysis.bindings

    def _operator(self, step: Step) -> str:
        return self._analysis.matcher.spellings.operator(step.bound.form.id)

    def _is_move(self, step: Step) -> bool:
        return not step.guard and bool(re.fullmatch(r"<\w+>", self._operator(step)))

    def _without_idle_moves(self, steps: Sequence[Step]) -> tuple[list[Step], set[str]]:
        """A block may start by moving `"r"(x)` into `"=r"(x)`, to give that output its old value. C++ needs no help.

        Returns the other steps, and those outputs.
        """
        kept, restored, is_early = list[Step](), set[str](), len(steps) > 1
        for step in steps:
            ends = [self._operands.get(register) for register in (*step.writes, *step.reads)]
            is_same = len(ends) == 2 and ends[0] == ends[1] and self._is_move(step)
            written = ends[0].expression if is_same and ends[0] else None
            if is_early and written and not written.facts.loaded.has_effects:
                restored.add(step.writes[0])
                continue
            kept.append(step)
            is_early = is_early and all(map(self._is_local, step.writes))
        return kept, restored

    def _is_passed_on(self, step: Step, reader: Step, uses: Counter[str]) -> bool:
        """Whether the step only makes a predicate for the next, and can stand there as an expression."""
        target = self._call(step).target
        if step.guard or self._types.get(target) != "pred" or not self._is_local(target) or target in self._outer:
            return False
        if any(other != target and (other in self._registers or uses[other] > 1) for other in step.writes):
            return False
        is_pure = step.bound.form.effect == "pure"
        is_evaluated = not reader.guard or reader.guard.lstrip("!") == target or is_pure
        return uses[target] == 2 and target in reader.reads and is_evaluated and not reader.repeats

    def _prepare_operands(self, order: Order, initialised: set[str]) -> dict[str, Value]:
        """Writes what comes before the calls, in the order of the operands. Returns the variable of each output."""
        analysis, registers = self._analysis, self._registers
        for output in (output for output in analysis.outputs if output in order.held):
            value = self._operands[output]
            if value.expression and value.expression.facts.may_be_bit_field:
                raise Left(f"the address of {value.text} would have to be kept, and it may be a bit-field")
            self._hold(output, "auto&", f"out{output[1:]}", value.text, value.type)
        variables = {output: registers.value(output) for output in analysis.outputs}
        for output in order.staged:
            registers.stage(output, f"result{output[1:]}")
            if output in initialised:
                self._assign(output, variables[output])
        for register, value in self._operands.items():
            if register in analysis.outputs or register not in order.held:
                continue
            if not order.is_read(register):
                self._add(f"(void){value.grouped}")
                continue
            kept = self._as_register(value) if value.is_doubtful else value
            self._hold(register, "const auto", f"in{register[1:]}", kept.text, kept.type.decayed)
        for register, output in analysis.ties.items():
            self._assign(output, registers.value(register))
        return variables

    def _as_register(self, value: Value) -> Value:
        held = values.holder(value.register)
        return Value(self._speller.convert(value, held), value.register, CxxType(held))

    def _silence_warnings(self, order: Order, steps: Sequence[Step]) -> None:
        """A compiler counts each operand of an asm statement as used, and warns of a variable that no call reads."""
        used = {value.text for register, value in self._operands.items() if order.is_used(register)}
        idle = {value.text: register for register, value in self._operands.items() if value.text not in used}
        for register in idle.values():
            if _has_names(value := self._operands[register]):
                self._discard(value, is_input=register not in self._analysis.outputs)
        for output in filter(self._is_only_written, self._analysis.outputs):
            if self._operands[output].text in used:
                self._discard(self._operands[output], is_input=False)
        written = {register for step in steps for register in step.writes if self._is_local(register)}
        unread = {self._registers.preview(register).text for register in written if not order.is_read(register)}
        for number, line in enumerate(self._lines):
            if line.declares in unread:
                self._lines[number] = replace(line, text=self._speller.maybe_unused(line.text, line.declares))

    def _discard(self, operand: Value, is_input: bool) -> None:
        """nvcc does not count `(void)x` as reading `x`, and does count `(void)+x`."""
        can_be_read = is_input and (operand.number or operand.type.is_pointer)
        self._add(
            f"(void)+{operand.grouped}" if can_be_read and operand.text.isidentifier() else f"(void){operand.grouped}"
        )

    def _is_only_written(self, output: str) -> bool:
        written = self._operands[output].expression
        if not (written and written.offset and written.facts.storage):
            return False
        function = self._model.function_at(written.offset)
        return bool(function and written.facts.storage.variable in function.only_written)

    def _hold(self, register: str, declaration: str, wish: str, text: str, type_: CxxType) -> None:
        name = self._registers.new_name(wish)
        self._lines.append(Line(f"{declaration} {name} = {text};", declares=name))
        self._registers[register] = Value(name, self._operands[register].register, type_)

    def _call(self, step: Step) -> Call:
        return self._call_of(step.bound, self._registers)

    def _in_cxx(self, step: Step) -> str:
        """The operator for an instruction that only moves a value into or out of one of the statement's registers."""
        sources = [register for register in step.reads if self._types.get(register) not in ("pred", "constant")]
        is_glue = any(map(self._is_local, step.writes)) or (any(map(self._is_local, step.reads)) and not sources)
        if not (is_glue or (self._is_block and self._is_move(step))):
            return ""
        has_predicate = any(self._types.get(register) == "pred" for register in step.bound.texts("in", "out"))
        if self._keeps_arithmetic and not (has_predicate or self._is_move(step)):
            return ""
        pattern = self._operator(step)
        if _is_foregone(step, pattern) or not self._call(step).target:
            return ""
        inputs = {name for name, operand in step.bound.form.operands.items() if operand.role == "in"}
        return pattern if set(re.findall(r"<(\w+)>", pattern)) == inputs and len(step.writes) == 1 else ""

    def _write(self, step: Step, is_passed_on: bool) -> None:
        call, first_line = self._call(step), len(self._lines)
        condition = self._registers.value(step.guard).text if step.guard else ""
        if pattern := self._in_cxx(step):
            source = call.operands_in(pattern)
        elif condition and call.can_be_guarded:
            source, condition = call.expression(condition), ""
        else:
            source = call.expression()
        self._calls += [] if pattern else [call]
        if is_passed_on:
            self._registers[call.target] = source
        elif step.repeats:
            self._poll(call.target, source)
        elif call.target:
            self._assign(call.target, source, condition)
        else:
            self._add(source.text, condition)
        self._lines[first_line:] = [replace(line, offset=step.offset) for line in self._lines[first_line:]]

    def _poll(self, predicate: str, source: Value) -> None:
        if predicate in self._outer:
            raise Left("its loop writes a register that other statements share")
        self._lines.append(Line(f"while (!{source.grouped}) {{}}"))

    def _assign(self, register: str, source: Value, condition: str = "") -> None:
        if source.is_doubtful or source.type.levels or source.type.name == ENUM or source.type.is_volatile:
            source = self._as_register(source)
        if self._registers.is_fresh(register) and not condition:
            declaration = self._registers.declare(register)
            target = self._registers.value(register)
            rest = self._speller.assignment(target, source).removeprefix(target.text)
            self._lines.append(Line(f"{declaration}{rest};", declares=target.text))
        else:
            self._add(self._speller.assignment(self._registers.value(register), source), condition)

    def _add(self, expression: str, condition: str = "") -> None:
        text = f"if ({condition}) {expression};" if condition else f"{expression};"
        self._lines.append(Line(text, is_expression=not condition))
