"""An asm statement as a row of wrapper calls, in no language yet. It declines what such a row could not mean."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ptxgen.core.model import STRENGTH, strongest
from ptxgen.core.statement import CARRY_FLAG
from ptxgen.match import constraints, ptx_text
from ptxgen.match.block import Item
from ptxgen.match.ptx_text import REGISTER
from ptxgen.migrate import forms
from ptxgen.migrate.forms import Bound
from ptxgen.migrate.model import Left
from ptxgen.migrate.values import Value
from ptxgen.source.analysis import Analysis, Matched

LOOSER = "looser:"
_AS_BITS = {"f16x2": "b32", "bf16x2": "b32", "bf16": "b16"}  # of registers; no constraint has these types
_SEE_LINT = "`ptxgen lint` says how to mend that"


@dataclass(frozen=True)
class Step:
    bound: Bound
    guard: str = ""  # a predicate register, perhaps after `!`
    repeats: bool = False  # until the predicate that it writes is true
    offset: int | None = None  # of its instruction in the source

    @property
    def reads(self) -> list[str]:
        """Each register as often as it is read."""
        return REGISTER.findall(" ".join([self.guard, *self.bound.texts("in", "inout", "imm")]))

    @property
    def writes(self) -> list[str]:
        return [text for text in self.bound.texts("out", "inout") if text != forms.DISCARDED]

    @property
    def only_loads(self) -> bool:
        addresses = [operand for operand in self.bound.form.operands.values() if operand.space and operand.role == "in"]
        return bool(addresses) and all(operand.const for operand in addresses)


def register_types(analysis: Analysis, outer: Mapping[str, str]) -> dict[str, str]:
    """The type of every register that the statement names. `outer` has those that earlier statements declared."""
    types = {**outer, **analysis.register_types}
    texts = (" ".join((step.statement.guard, *step.statement.operands)) for step in analysis.instructions)
    for name in (name for text in texts for name in REGISTER.findall(text) if not analysis.register_types.get(name)):
        if (declared := analysis.block.declaration(name)) and len(declared.words) == 2:
            types[name] = declared.words[1]
    return {name: _AS_BITS.get(type_, type_) for name, type_ in types.items()}


def constants(analysis: Analysis) -> dict[str, str]:
    """The operands with the constraint `n` whose value is written out, and is the same number in C++ and in PTX."""
    found = {}
    for register, binding in analysis.bindings.items():
        digits = {"true": "1", "false": "0"}.get(binding.expression, binding.expression.rstrip("uUlL"))
        number = ptx_text.integer(digits) if analysis.register_types[register] == constraints.CONSTANT else None
        if number is not None and abs(number) < 2**31:
            found[register] = digits
    return found


def check(analysis: Analysis) -> None:
    """Declines a statement that is wrong or unclear as it stands, since a call would hide that or change it."""
    asm = analysis.asm
    if analysis.block.unreadable:
        raise Left(analysis.unread[0].reason)
    if analysis.block.unterminated:
        raise Left("its last instruction has no semicolon")
    if strangers := [clobber for clobber in asm.clobbers if clobber != "memory"]:
        raise Left(f"it has the clobber {strangers[0]!r}")
    for register, binding in analysis.bindings.items():
        if not analysis.register_types[register] and analysis.ties.get(register) not in analysis.outputs:
            raise Left(f"no wrapper takes an operand with the constraint {binding.constraint!r}")
    if analysis.template.unknown_names or any(number >= len(asm.bindings) for number in analysis.template.references):
        raise Left(f"it names an operand that it does not have; {_SEE_LINT}")
    names = [declared.name for declared in analysis.block.declared]
    if len(set(names)) < len(names) or any(declared.words[0] != "reg" for declared in analysis.block.declared):
        raise Left("it declares something other than registers, or one name twice")
    for instruction in analysis.instructions:
        written = analysis.registers(" ".join(instruction.texts("out", "inout")))
        if inputs := [register for register in written if register in analysis.inputs]:
            raise Left(f"it writes its input {analysis.spelling(inputs[0])}; {_SEE_LINT}")
    for register in analysis.blank_outputs if (flow := analysis.flow) else ():
        if flow and flow.first_read_of_initial_value(register) is not None:
            raise Left(f"it reads its output {analysis.spelling(register)} before writing it; {_SEE_LINT}")
        # A call would have to read the old value, which makes it wait for whatever the register held before.
        if flow and register in flow.written and flow.may_stay_unwritten(register):
            raise Left(f"its output {analysis.spelling(register)} is not always written; {_SEE_LINT}")


def of(analysis: Analysis, types: Mapping[str, str]) -> list[Step]:
    known = constants(analysis)

    def step(instruction: Matched) -> Step:
        statement = forms.with_constants(instruction.statement, {**known, **analysis.ties})
        return Step(
            forms.bind(statement, types, analysis.matcher), statement.guard.removeprefix("@"), offset=instruction.offset
        )

    instructions = analysis.instructions
    if not any(map(analysis.is_control_flow, instructions)) and not any(item.label for item in analysis.block.items):
        return list(map(step, instructions))
    if not (predicate := _polled(analysis.block.items)) or (polling := step(instructions[0])).writes != [predicate]:
        raise Left("it has branches or labels")
    if loop := forms.as_loop(polling.bound, types, analysis.matcher):
        return [Step(loop)]
    return [replace(polling, repeats=True)]


def _polled(items: list[Item]) -> str:
    """The predicate of a block that only repeats its first instruction until that is true; or empty."""

    def outline(item: Item) -> str:
        if not item.statement:
            return f"{item.label}:"
        return f"{item.statement.guard} {item.statement.operands[-1] if item.statement.operands else ''};".strip()

    if len(items) < 3 or not items[1].statement or items[1].statement.guard:
        return ""
    text = " ".join(outline(item) for item in (items[0], *items[2:]))
    found = re.fullmatch(r"(\S+): (?:@!(\S+) \1;|@([^!\s]+) (\S+); \1; \4:)", text)
    return found[2] or found[3] if found else ""


def wants_a_spec(reason: Left) -> Left:
    return Left(f"{reason}; try --new-specs, which keeps such a block whole")


def passes_carry(analysis: Analysis) -> bool:
    """Whether the statement takes the carry flag from an earlier one."""
    return bool(analysis.flow and analysis.flow.first_read_of_initial_value(CARRY_FLAG) is not None)


def declared_effect(analysis: Analysis) -> str:
    return "memory" if "memory" in analysis.asm.clobbers else "stateful" if analysis.asm.volatile else "pure"


def differences(analysis: Analysis, steps: list[Step]) -> Iterator[str]:
    """How the compiler will treat the calls otherwise than it did the statement."""
    effect = strongest(["pure", *(step.bound.form.effect for step in steps)])
    was_volatile, had_clobber = analysis.asm.volatile, "memory" in analysis.asm.clobbers
    if had_clobber and effect != "memory":
        raise Left('its "memory" clobber would be lost, since the wrapper needs none')
    gained = ["is volatile"] if STRENGTH[effect] > STRENGTH["pure"] and not was_volatile else []
    gained += ['has a "memory" clobber'] if effect == "memory" and not had_clobber else []
    if gained:
        yield f"stricter: the call {' and '.join(gained)}"
    if effect == "pure" and was_volatile and any(step.writes for step in steps) and analysis.outputs:
        yield f"{LOOSER} the call is not volatile, since its result depends on its operands alone"


def check_same_qualifiers(analysis: Analysis, steps: list[Step], operands: Mapping[str, Value]) -> None:
    """Declines a statement that does more than its instructions do when each of them has its qualifiers."""
    asm, impure = analysis.asm, [step for step in steps if step.bound.form.effect != "pure"]
    named = {register for step in steps for register in (*step.reads, *step.writes)} | analysis.ties.keys()
    idle = [register for register, value in operands.items() if register not in named and not value.is_constant]
    if idle and (asm.volatile or asm.clobbers):
        raise Left(f"no instruction names {analysis.spelling(idle[0])}, so it is there to hold the compiler back")
    if impure and not asm.volatile:
        first = impure[0]
        decides_all = len(steps) == 1 or first.only_loads or analysis.outputs.keys() <= set(first.writes)
        if len(impure) > 1 or first.repeats or not decides_all:
            raise Left("it is not volatile, so the compiler could drop or reorder its instructions as separate calls")
    stores = [at for at, step in enumerate(steps) if step.bound.form.effect == "memory" and not step.only_loads]
    later = steps[stores[0] + 1 :] if stores and not asm.clobbers else []
    for register in (register for step in later for register in step.reads if register in operands):
        expression = operands[register].expression
        if expression and not all(read.is_private for read in expression.facts.loaded.reads):
            raise Left(f'it has no "memory" clobber, so {expression.text} could be read after its store')
