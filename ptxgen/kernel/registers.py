"""What each register of a compiled function holds, block by block.

One pass is enough, because the head of a loop blurs every register that the loop writes. Only the registers that lead
to an address, a guard or another operand that a rule may ask for are followed.
"""

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ptxgen.core.operands import SPACES, Operand
from ptxgen.kernel import formulas, threads, values
from ptxgen.kernel.formulas import Call, Input
from ptxgen.kernel.graph import Action, Place, Step
from ptxgen.kernel.instructions import Pattern, Patterns
from ptxgen.kernel.reading import Function, Variable
from ptxgen.kernel.threads import EVERY, WARP, Threads
from ptxgen.kernel.values import UNKNOWN, Buffer, Drift, Value
from ptxgen.match import ptx_text
from ptxgen.match.matcher import SPECIAL_REGISTER

State = dict[str, Value]  # of the registers that are written in more than one place

_SHARED_START = 1024
# So many samples are worked out in a kernel, and some more for each instruction. Later values that differ between
# threads count as unknown, which keeps time and memory in proportion to the kernel's size.
_SAMPLES, _SAMPLES_PER_INSTRUCTION = 1_000_000, 100
_LONGEST_SUM = 64  # the registers through which a loop's counter is followed
_PASSING_ON = ("same_object", "broadcasts")  # the facts that name what a result is made from


class Instruction(NamedTuple):
    pattern: Pattern
    names: list[str]  # its atoms, without their offsets
    offsets: Mapping[int, str]
    guard: str
    is_negated: bool
    place: Place

    @property
    def written(self) -> list[str]:
        return [self.names[n] for n in self.pattern.results]

    @property
    def sources(self) -> list[str]:
        """What its results are worked out from."""
        pattern = self.pattern
        if pattern.formulas or not pattern.action.facts.keys().isdisjoint(_PASSING_ON):
            return [name for n, name in enumerate(self.names) if n not in pattern.results]
        return []


class Registers:
    def __init__(
        self,
        blocks: Sequence[Sequence[Instruction]],
        function: Function,
        outer_variables: Mapping[str, Variable],
        patterns: Patterns,
        size: int,
        loop_ends: Mapping[int, int],
    ) -> None:
        """`loop_ends` has the last block of each loop, by its first."""
        self._function, self._patterns, self._size, self._loop_ends = function, patterns, size, loop_ends
        self._writers: dict[str, list[tuple[int, Instruction]]] = defaultdict(list)
        self._last_block: dict[str, int] = {}  # in which each name stands
        for number, instructions in enumerate(blocks):
            for instruction in instructions:
                self._last_block.update(dict.fromkeys((instruction.guard, *instruction.names), number))
                for name in instruction.written:
                    self._writers[name].append((number, instruction))
        self._followed = self._needed(blocks)
        special = (name for name in self._last_block if name not in self._writers and SPECIAL_REGISTER.fullmatch(name))
        self._indexes = {name: kind for name in special if (kind := self._index_kind(name))}
        # With rows of threads, the index in a row does not tell a thread's warp.
        self.tells_threads_apart = "row" not in self._indexes.values() and size in (function.block_size or [size])[:1]
        used = {
            name: own for name in self._last_block if (own := function.variables.get(name) or outer_variables.get(name))
        }
        self._variables = dict(_addresses(used))
        self._once: dict[str, Value] = dict(self._variables)  # of the names that stand for one value throughout
        self._samples_left = _SAMPLES + _SAMPLES_PER_INSTRUCTION * sum(map(len, blocks))
        self.state: State = {}

    def _needed(self, blocks: Sequence[Sequence[Instruction]]) -> set[str]:
        instructions = [instruction for block in blocks for instruction in block]
        pending = [
            own.names[own.pattern.positions[key][element]]
            for own in instructions
            for key, element in own.pattern.asked.values()
        ]
        pending += [own.guard for own in instructions if own.guard and own.pattern.action.effect != "pure"]
        found: set[str] = set()
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                for _, writer in self._writers.get(name, ()):
                    pending += [writer.guard, *writer.sources]
        return found

    def _index_kind(self, special_register: str) -> str:
        form = self._patterns.reader(special_register)
        return next((fact.name for fact in form.facts("index")), "") if form else ""

    def enter(self, block: int, arrivals: Sequence[tuple[Threads, State]]) -> None:
        """Starts a block, which these threads reach with these states. The first gives the samples."""
        present, first = arrivals[0]
        state = {name: value for name, value in first.items() if self._last_block[name] >= block}
        for others, other in arrivals[1:]:
            for name, value in other.items():
                if (own := state.get(name, value)) is not value and own != value:
                    state[name] = self._merged(own, present, value, others, f"{name} in {block}")
                elif self._last_block[name] >= block:
                    state[name] = value
            present |= others
        if (end := self._loop_ends.get(block)) is not None:
            for name, value in state.items():
                if writers := self._writers_between(name, block, end):
                    drift = Drift.GROWING if self._only_adds(writers, block, end) else Drift.CYCLIC
                    state[name] = value.blurred(drift, f"{name} in {block}")
        self.state = state

    def _merged(self, own: Value, present: Threads, other: Value, others: Threads, counter: str) -> Value:
        if own.drift == Drift.UNKNOWN and not own.exact & present:
            return own.blurred(Drift.CYCLIC, counter)
        both = present & others
        merged = (
            values.select(values.exactly(*threads.flags(present, self._size)), own, other) if others & ~present else own
        )
        if not both:
            return merged
        agreeing = own.exact & other.exact
        if agreeing & both:
            agreeing &= values.apply("==", own, other).seems(True)
        return merged.blurred(Drift.CYCLIC, counter)._replace(exact=merged.exact & (~both | agreeing))

    def _writers_between(self, name: str, first: int, last: int) -> list[Instruction]:
        writers = self._writers.get(name, [])
        start, end = (bisect.bisect_left(writers, block, key=lambda writer: writer[0]) for block in (first, last + 1))
        return [instruction for _, instruction in writers[start:end]]

    def _only_adds(self, writers: list[Instruction], first: int, last: int) -> bool:
        """Whether a loop only ever adds to a register, so that it never comes back to an earlier value."""
        pending = list(writers)
        seen: set[str] = set()
        while pending and len(seen) < _LONGEST_SUM:
            writer = pending.pop()
            for formula in (part for parts in writer.pattern.formulas.values() for part in parts):
                if isinstance(formula, Call) and formula.sign not in ("+", "-"):
                    return False
            for name in writer.sources[:1]:
                if writer.pattern.action.is_copy and not self._writers_between(name, first, last):
                    return False
                if name not in seen:
                    seen.add(name)
                    pending += self._writers_between(name, first, last)
        return True

    def guard(self, instruction: Instruction | None) -> Value | None:
        """The predicate under which it runs."""
        if not (instruction and instruction.guard):
            return None
        test = self._named(instruction.guard)
        return values.apply("==", test, values.exactly(0)) if instruction.is_negated else test

    def run(self, instruction: Instruction, present: Threads) -> Step | None:
        """None if no thread runs it."""
        pattern, names = instruction.pattern, instruction.names
        test = self.guard(instruction)
        running = present & test.may_be(True) if test else present
        asked = {name: self._operand(instruction, *place) for name, place in pattern.asked.items()}
        if not self._followed.isdisjoint(written := instruction.written):
            results = dict(self._results(instruction, running))
            for name in written:
                value = UNKNOWN if "." in name else results.get(name, UNKNOWN)  # `v.x` changes with all of `v`
                if len(self._writers[name]) == 1:
                    self._once[name] = value
                else:
                    self.state[name] = values.select(test, value, self._named(name)) if test else value
        if not running:
            return None
        registers = {key: tuple([names[n] for n in found]) for key, found in pattern.positions.items()}
        return Step(pattern.action, instruction.place, asked, registers, running, bool(test and running & ~test.exact))

    def _named(self, name: str) -> Value:
        if found := self.state.get(name) or self._once.get(name):
            return found
        if name in self._writers:
            return UNKNOWN
        self._once[name] = value = self._outside(name)
        return value

    def _outside(self, name: str) -> Value:
        """Of a number or a special register."""
        if (number := ptx_text.integer(name)) is not None:
            return values.exactly(number)
        kind = self._indexes.get(name)
        if kind == "lane" or (kind == "thread" and self.tells_threads_apart):
            return values.exactly(*(thread % WARP if kind == "lane" else thread for thread in range(self._size)))
        return Value(drift=Drift.CYCLIC, counters=frozenset([name])) if kind else UNKNOWN

    def _operand(self, instruction: Instruction, key: str, element: int = 0) -> Value:
        position, operand = instruction.pattern.positions[key][element], instruction.pattern.action.operands[key]
        name = instruction.names[position]
        value = self._named(name)
        self._samples_left -= len(value.samples) - 1
        if self._samples_left < 0 and len(value.samples) > 1:
            return UNKNOWN
        if offset := instruction.offsets.get(position):
            value = values.apply("+", value, self._named(offset))
        if operand.space:  # a variable's name is right in any window
            return value._replace(window="") if name in self._variables else value
        if not operand.type:
            return value
        return values.wrapped(value, _width(operand), operand.type.kind == "signed")

    def _results(self, instruction: Instruction, running: Threads) -> Iterator[tuple[str, Value]]:
        """Those of its results that anything is known of."""
        facts, written = instruction.pattern.action.facts, instruction.written
        if instruction.pattern.formulas:
            yield from self._computed(instruction)
        elif "same_object" in facts:
            address = self._operand(instruction, facts["same_object"][0].operands[0])
            yield written[0], same_object(instruction.pattern.action, address)
        elif "broadcasts" in facts:
            yield written[0], _broadcast(*(self._operand(instruction, key) for key in facts["broadcasts"][0].operands))
        elif "elects" in facts:
            leaders = sum(1 << threads.lowest(warp & running) for warp in threads.groups(running, WARP))
            for position in instruction.pattern.positions[facts["elects"][0].operands[0]]:
                yield instruction.names[position], values.exactly(*threads.flags(leaders, self._size))
        elif self._function.is_entry:
            yield from self._pointers(instruction)

    def _computed(self, instruction: Instruction) -> Iterator[tuple[str, Value]]:
        pattern = instruction.pattern
        inputs = {
            Input(key, element): self._operand(instruction, key, element)
            for key, positions in pattern.positions.items()
            if key not in pattern.formulas
            for element in range(len(positions))
        }
        for key, parts in pattern.formulas.items():
            width = _width(pattern.action.operands[key])
            for position, formula in zip(pattern.positions[key], parts, strict=True):
                yield instruction.names[position], values.wrapped(formulas.evaluate(formula, inputs), width)

    def _pointers(self, load: Instruction) -> Iterator[tuple[str, Value]]:
        """A kernel's parameter of 64 bits is taken for a pointer to a buffer of its own."""
        for key, operand in load.pattern.action.operands.items():
            is_pointer = operand.space == "param" and operand.type and operand.type.bits == 64
            if is_pointer and (address := self._operand(load, key)).buffer:
                declared = self._function.variables.get(address.buffer.name)
                for n, name in enumerate(() if declared and declared.points_to_shared else load.written):
                    buffer = Buffer(f"{address.buffer.name}+{address.samples[0] + 8 * n}", "global")
                    yield name, Value(buffer=buffer, window=values.PASSED)


def _width(operand: Operand) -> int:
    return 1 if operand.register == "pred" else operand.bits


def same_object(action: Action, address: Value) -> Value:
    """The result of an action that gives another address of the same object."""
    result = next(operand for operand in action.operands.values() if operand.role == "out")
    window = result.space or SPACES.get(action.forms[0]["space"], ("", 0))[0]
    return address._replace(window=window, is_remote=address.is_remote or "remote" in action.facts)


def _broadcast(value: Value, lane: Value = UNKNOWN, last_lane: Value = UNKNOWN) -> Value:
    value = value if value.exact == EVERY else value._replace(exact=0)
    if len(samples := value.samples) == 1:
        return value
    if len(lane.samples) > 1 or last_lane.constant != WARP - 1 or len(samples) % WARP:
        return UNKNOWN
    chosen = samples[lane.samples[0] % WARP :: WARP]
    value = value._replace(samples=values.packed([sample for sample in chosen for _ in range(WARP)]))
    if lane.constant is None:  # as where each lane keeps the address of one stage
        return value.blurred(Drift.CYCLIC, "")._replace(counters=value.counters | lane.counters)
    return value


def _addresses(variables: Mapping[str, Variable]) -> Iterator[tuple[str, Value]]:
    """Lays the shared variables out one after the other, with those of no stated size together at the end."""
    end = _SHARED_START
    for name, variable in sorted(variables.items(), key=lambda entry: not entry[1].size):
        start = 0
        if variable.space == "shared":
            start = -(-end // _SHARED_START) * _SHARED_START
            end = start + variable.size
        buffer, low_bits = Buffer(name, variable.space, variable.size), variable.alignment.bit_length() - 1
        yield name, Value((start,), 0, low_bits, Drift.FIXED, buffer=buffer, window=SPACES[variable.space][0])
