"""Decides which operands need a variable, so that a row of calls does what one asm statement did.

An asm statement evaluates each operand once and in order, works on registers, and stores its outputs at the end.
Written out in full, that is:

    auto& out0 = o[n++];                       // `o[n++]` is *held*: it is evaluated before the calls
    const auto in2 = *p;                       // and so is `*p`
    uint32_t result1 = ptxgen::not_(in2);      // `*q` is *staged*: the calls work on a variable in its place,
    out0 = ptxgen::add(result1, in2);
    *q = result1;                              // and it is stored at the end

An operand goes without its variable only where the model proves that this changes nothing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ptxgen.migrate.model import Left
from ptxgen.migrate.steps import Step
from ptxgen.migrate.values import Value
from ptxgen.source.analysis import Analysis
from ptxgen.source.cxx_model import Precedence
from ptxgen.source.expressions import Facts
from ptxgen.source.storage import ANYWHERE, Storage

# When an output is stored: at which step, as which operand of its form, and as which element of that.
_Moment = tuple[int, str, int]


class Order:
    def __init__(
        self,
        analysis: Analysis,
        operands: Mapping[str, Value],
        steps: Sequence[Step],
        initialised: Collection[str],
        returned: Collection[str],
        is_one_call: bool,
    ) -> None:
        """`initialised` are the outputs that start with their variable's value, and `returned` those that a call
        returns. With `is_one_call`, the code is one call that always runs, and evaluates each argument once.
        """
        self._analysis, self._steps, self._initialised = analysis, steps, initialised
        variables = {register: value for register, value in operands.items() if not value.is_constant}
        self._expressions = {register: value.expression for register, value in variables.items() if value.expression}
        self._returned = returned
        self._reads: dict[str, list[int]] = defaultdict(list)  # a position for each time that a register is read
        self._writes: dict[str, list[_Moment]] = defaultdict(list)
        for position, step in enumerate(steps):
            for register in step.reads:
                self._reads[register].append(position)
            for name, texts in step.bound.given.items():
                for index, text in enumerate(texts if step.bound.form.operands[name].role in ("out", "inout") else ()):
                    self._writes[text].append((position, name, index))
        for tied in analysis.ties:
            self._reads[tied].append(-1)
        self._touching = [position for position, step in enumerate(steps) if step.bound.form.effect == "memory"]
        self._effectful = [register for register in self._expressions if self._evaluated(register).has_effects]
        self._inputs = [register for register in self._expressions if register not in analysis.outputs]
        if any("+" in analysis.bindings[register].constraint for register in self._effectful):
            raise Left('an operand with "+" has a side effect, which nvcc evaluates twice and clang once')

        self.staged: list[str] = []  # in the order in which they are stored
        self._direct: dict[str, _Moment] = {}
        self._stage_outputs()
        self.held = {register for register in analysis.outputs if self._holds_address(register)}
        is_in_place = is_one_call and self._is_alone_in_its_effects()
        self.held |= {register for register in self._inputs if self._holds_input(register, is_in_place)}

    def is_read(self, register: str) -> bool:
        return bool(self._reads[register])

    def is_used(self, operand: str) -> bool:
        """Whether the code evaluates it."""
        return self.is_read(operand) or bool(self._writes[operand]) or operand in self.held or operand in self.staged

    def _facts(self, register: str) -> Facts:
        return self._expressions[register].facts

    def _evaluated(self, register: str) -> Facts:
        """What the statement works out for the operand: the address of an output, or the value of an input."""
        return self._facts(register) if register in self._analysis.outputs else self._facts(register).loaded

    def _storage(self, output: str) -> Storage:
        return self._facts(output).storage or ANYWHERE

    def _is_untouched_by_effects(self, read: Iterable[Storage]) -> bool:
        """A private variable can only be changed by an operand that names it."""
        names = {name for register in self._effectful for name in self._expressions[register].names}
        return not self._effectful or all(s.is_private and s.variable and s.variable.name not in names for s in read)

    def _stage_outputs(self) -> None:
        latest: _Moment = (-1, "", 0)
        for output in self._analysis.outputs:
            if not self._writes[output] and self._needs_no_store(output):
                continue
            if not self._writes[output] or not self._can_be_stored_at_once(output):
                self.staged.append(output)
                continue
            moment, storage = self._writes[output][-1], self._storage(output)
            # Where two outputs may be one variable, the later operand has to be stored later.
            rivals = [*self.staged]
            if not _is_before(latest, moment):
                rivals += [other for other, stored in self._direct.items() if not _is_before(stored, moment)]
            if any(storage.overlaps(self._storage(rival)) for rival in rivals):
                self.staged.append(output)
            else:
                self._direct[output], latest = moment, max(latest, moment)

    def _needs_no_store(self, output: str) -> bool:
        """For an output that no instruction writes."""
        if output in self._analysis.ties.values():
            return False
        if output not in self._initialised:  # it gets garbage, and its old value will do for that
            return True
        return self._is_like_a_register(output) and self._is_untouched_by_effects([self._storage(output)])

    def _is_like_a_register(self, output: str) -> bool:
        """Whether it is a plain number that nothing but this operand of the statement stores to."""
        facts, storage = self._facts(output), self._storage(output)
        others = (other for other in self._analysis.outputs if other != output)
        is_plain = storage.is_private and facts.type.number and not facts.may_be_bit_field
        return bool(is_plain) and not any(storage.overlaps(self._storage(other)) for other in others)

    def _can_be_stored_at_once(self, output: str) -> bool:
        """Whether a call may write the output's own variable, because nothing that follows could tell."""
        facts, storage, writes = self._facts(output), self._storage(output), self._writes[output]
        is_tied = output in self._analysis.ties.values()
        first = -1 if is_tied else writes[0][0]
        is_scratch = is_tied or len(writes) > 1 or any(position > first for position in self._reads[output])
        if is_scratch and not self._is_like_a_register(output):
            return False
        if facts.may_be_bit_field and output not in self._returned:  # no reference can be bound to it
            return False
        if not storage.is_private and any(position > first for position in self._touching):
            return False
        if output in self._initialised:
            is_changed = not storage.is_private and any(position < first for position in self._touching)
            if is_changed or facts.type.is_volatile or not self._is_untouched_by_effects([storage]):
                return False
        return first == len(self._steps) - 1 or not any(map(storage.overlaps, self._read_after(first, output)))

    def _read_after(self, position: int, but: str) -> Iterable[Storage]:
        """What the calls after this position read of the C++ variables."""
        for register in self._inputs:
            facts = self._evaluated(register)
            is_held = facts.has_effects or not self._is_untouched_by_effects(facts.reads)
            if not is_held and max(self._reads[register], default=-1) > position:
                yield from facts.reads
        for output in self._initialised:
            if output != but and self._writes[output] and self._writes[output][0][0] > position:
                yield self._storage(output)

    def _holds_address(self, output: str) -> bool:
        facts = self._facts(output)
        if facts.has_effects or not self._is_untouched_by_effects(facts.reads):
            return True
        if not facts.reads or not (output in self._direct or output in self.staged):
            return False
        position, operand, _ = self._direct.get(output, (len(self._steps), "", 0))
        # The address in `o[i] = call()` is worked out after the call.
        stores = (at for at in self._touching if at < position or (at == position and not self._steps[at].only_loads))
        if any(not read.is_private for read in facts.reads) and next(stores, None) is not None:
            return True
        if operand and len(self._steps) == 1 and len(self._steps[0].bound.given[operand]) == len(self._direct):
            return False  # all outputs are one argument
        earlier = [other for other in self._direct if other != output and self._writes[other][0][0] <= position]
        earlier += self.staged[: self.staged.index(output)] if output in self.staged else []
        is_rewritten = len(self._writes[output]) > 1 and output in self._direct
        earlier += [output] if is_rewritten else []
        return any(read.overlaps(self._storage(other)) for read in facts.reads for other in earlier)

    def _is_alone_in_its_effects(self) -> bool:
        """Whether one input has effects, runs once as an argument, and cannot change what any other operand gives."""
        if len(self._effectful) != 1 or (alone := self._effectful[0]) not in self._inputs:
            return False
        others = (self._evaluated(register).reads for register in self._expressions if register != alone)
        is_once = self._reads[alone] and len(self._reads[alone]) == 1 and self._reads[alone][0] >= 0
        return bool(is_once) and not self.staged and all(map(self._is_untouched_by_effects, others))

    def _holds_input(self, register: str, is_in_place: bool) -> bool:
        facts, positions = self._evaluated(register), self._reads[register]
        if facts.has_effects:
            return not is_in_place
        if not self._is_untouched_by_effects(facts.reads):
            return True
        if not all(read.is_private for read in facts.reads):
            is_polled = any(position >= 0 and self._steps[position].repeats for position in positions)
            if is_polled or (self._touching and positions and max(positions) > self._touching[0]):
                return True
        is_short = self._expressions[register].precedence is Precedence.POSTFIX and self._facts(register).storage
        return len(positions) > 1 and bool(facts.reads) and not is_short


def _is_before(earlier: _Moment, later: _Moment) -> bool:
    """A call stores the elements of one operand in their order. Nothing is known of two operands."""
    return earlier[0] < later[0] or (earlier[:2] == later[:2] and earlier[2] < later[2])
