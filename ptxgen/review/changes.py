"""What changed for the callers of one instruction, grouped by cause."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ptxgen.review import facts
from ptxgen.review.facts import Facts, Signature
from ptxgen.review.spellings import Spellings
from ptxgen.spec.gates import Gate, Targets
from ptxgen.spec.model import EFFECTS, Form, Instruction
from ptxgen.spec.operands import Operand

# In the order of a report.
KINDS = (
    "removed",
    "gate narrowed",
    "signature changed",
    "header changed",
    "effect changed",
    "asm changed",
    "added",
    "gate widened",
    "call added",
    "id changed",
    "prose",
)


@dataclass(frozen=True)
class Change:
    instruction: str  # or `tables`, for an edit that reaches many
    kind: str
    breaking: bool
    forms: int = 0  # how many it touches
    which: str = ""  # what sets them apart from the instruction's other forms
    example: str = ""  # the id of one
    old: str = ""
    new: str = ""
    detail: str = ""


@dataclass
class _Group:
    old: str
    new: str
    members: list[tuple[str, Form]] = field(default_factory=list)


class Comparison:
    def __init__(self, old: Instruction | None, new: Instruction | None, shared: Targets, spellings: Spellings) -> None:
        """`shared` has the targets that both sides know, so that a new GPU does not widen every gate."""
        self._old, self._new, self._shared, self._spellings = old, new, shared, spellings
        self._before, self._after = facts.of_forms(old), facts.of_forms(new)
        self._groups: dict[tuple[str, bool, Hashable], _Group] = {}
        self._gate_verdicts: dict[tuple[tuple[Gate, ...], tuple[Gate, ...]], tuple[str, Hashable]] = {}
        self._leeway: dict[tuple[Signature, Signature], str] = {}

    def changes(self) -> Iterator[Change]:
        old, new = self._old, self._new
        either = new or old
        assert either
        self._pair_forms()
        for (kind, breaking, _), group in self._groups.items():
            everything = self._before if kind == "removed" else self._after
            which = _which([form for _, form in group.members], [each.form for each in everything.values()])
            detail = "" if old and new else f"The whole instruction is {'new' if new else 'gone'}."
            yield Change(
                either.name,
                kind,
                breaking,
                len(group.members),
                which,
                group.members[0][0],
                group.old,
                group.new,
                detail,
            )
        if old and new and old.header != new.header:
            # ptx.cuh loses the instruction, or the headers of single functions go.
            yield Change(new.name, "header changed", old.header != "alone", old=old.header, new=new.header)
        if old and new:
            before, after = facts.prose(old), facts.prose(new)
            if self._groups:  # variants and operands that come and go take their prose with them
                after |= {
                    k: v for k, v in before.items() if isinstance(v, set) and _nested(v, after[k]) and k != "pitfalls"
                }
            if edited := [name for name in before if before[name] != after[name]]:
                yield Change(new.name, "prose", False, detail=", ".join(edited))

    def _pair_forms(self) -> None:
        """A form goes on under its id, or under another if the same call now reaches that."""
        unclaimed = {identity: each for identity, each in self._after.items() if identity not in self._before}
        by_call = {call: identity for identity, each in unclaimed.items() for call in each.calls}
        for identity, old in self._before.items():
            heir = identity if identity in self._after else next((by_call[c] for c in old.calls if c in by_call), None)
            if heir is None:
                self._group("removed", True).members.append((identity, old.form))
            else:
                unclaimed.pop(heir, None)
                self._compare(identity, old, heir, self._after[heir])
        for identity, new in unclaimed.items():
            self._group("added", False).members.append((identity, new.form))

    def _group(self, kind: str, breaking: bool, cause: Hashable = None) -> _Group:
        if (kind, breaking, cause) not in self._groups:
            self._groups[kind, breaking, cause] = _Group("", "")
        return self._groups[kind, breaking, cause]

    def _compare(self, old_id: str, old: Facts, new_id: str, new: Facts) -> None:
        for kind, breaking, cause, was, now in (
            *self._of_form(old.form, new.form),
            *self._of_calls(old_id, old, new_id, new),
        ):
            group = self._group(kind, breaking, cause)
            if not group.members:
                group.old, group.new = _show(was, old.form), _show(now, new.form)
            group.members.append((new_id, new.form))

    def _of_form(self, old: Form, new: Form) -> Iterator[tuple[str, bool, Hashable, object, object]]:
        gates = old.variant.gates_of(old.row), new.variant.gates_of(new.row)
        if gates not in self._gate_verdicts:
            # The requirements that differ are the cause, whatever others a form has beside them.
            was, now = ({self._cut(gate) for gate in side} for side in gates)
            self._gate_verdicts[gates] = _gate_change(self._cut(old.gate), self._cut(new.gate)), frozenset(was ^ now)
        kind, cause = self._gate_verdicts[gates]
        if kind:
            yield kind, kind == "gate narrowed", cause, old.gate, new.gate
        if (before := old.effect) != (after := new.effect):
            # Losing `volatile` or the memory clobber lets the compiler move or drop calls that relied on it.
            weaker = before == "memory" or after == EFFECTS[0]
            yield "effect changed", weaker, (before, after), before, after

    def _cut(self, gate: Gate) -> Gate:
        return self._shared.gate(gate.versions, gate.removed)

    def _of_calls(
        self, old_id: str, old: Facts, new_id: str, new: Facts
    ) -> Iterator[tuple[str, bool, Hashable, object, object]]:
        kept = [(signature, new.calls[call]) for call, signature in old.calls.items() if call in new.calls]
        gained = [call for call in new.calls if call not in old.calls]
        if len(kept) < len(old.calls):
            lost = next(call for call in old.calls if call not in new.calls)
            heir = gained[0] if gained else next(iter(new.calls))
            tags = (" with " + ", ".join(call[1]) if call[1] and lost[0] == heir[0] else "" for call in (lost, heir))
            was, now = (_Lazy(each, text) for each, text in zip((old.calls[lost], new.calls[heir]), tags, strict=True))
            yield "signature changed", True, _signature_cause(old.calls[lost], new.calls[heir]), was, now
        elif gained:
            yield "call added", False, None, "", new.calls[gained[0]]
        for pair in kept:
            if pair not in self._leeway:
                self._leeway[pair] = _leeway(*pair)
            if verdict := self._leeway[pair]:
                yield "signature changed", verdict != "wider", verdict, *pair
                break
        rewired = next((pair for pair in kept if pair[0].wiring != pair[1].wiring), None)
        if rewired and sorted(rewired[0].wiring) == sorted(rewired[1].wiring) and str(rewired[0]) != str(rewired[1]):
            yield "signature changed", True, "order", *rewired
        elif rewired:
            # One statement with other operands computes something else. In a snippet only a reader can tell.
            yield "asm changed", len(new.form.variant.statements) == 1, "operands", old.form, new.form
        elif old_id != new_id:
            before, after = (
                tuple(re.split(r"(?<!:):(?!:)|\+", each)[f.form.variant.is_snippet].split("."))
                for each, f in ((old_id, old), (new_id, new))
            )
            if before == after:
                yield "id changed", False, None, old_id, new_id
            else:
                yield (
                    "asm changed",
                    self._spellings.key(before) != self._spellings.key(after),
                    "opcode",
                    old.form,
                    new.form,
                )


@dataclass(frozen=True)
class _Lazy:
    """A signature with its tags, put into words only if it becomes a group's example."""

    signature: Signature
    tags: str

    def __str__(self) -> str:
        return f"{self.signature}{self.tags}"


def _show(value: object, form: Form) -> str:
    if isinstance(value, Gate):
        return form.variant.tables.targets.describe(value)
    return value.ptx if isinstance(value, Form) else str(value)


def _nested(one: set[object], other: object) -> bool:
    return isinstance(other, set) and (one <= other or other <= one)


def _gate_change(old: Gate, new: Gate) -> str:
    if old == new:
        return ""
    later = any(name not in new.versions or new.versions[name] > version for name, version in old.entries)
    ended = new.removed is not None and (old.removed is None or new.removed < old.removed)
    return "gate narrowed" if later or ended else "gate widened"


def _signature_cause(old: Signature, new: Signature) -> str:
    return "name" if old.leaf.function != new.leaf.function else "tags" if old.key == new.key else "arguments"


def _leeway(old: Signature, new: Signature) -> str:
    """How the freedom in calls of one signature changed: the values of immediates, defaults, and const."""
    verdict = ""
    for was, now in zip(old.leaf.arguments, new.leaf.arguments, strict=True):
        if isinstance(was, Operand) and isinstance(now, Operand):
            if not _covers(now.allowed, was.allowed) or was.default not in (None, now.default) or was.const > now.const:
                return "narrower"
            if not _covers(was.allowed, now.allowed) or (was.default, was.const) != (now.default, now.const):
                verdict = "wider"
    return verdict


def _covers(outer: Sequence[range], inner: Iterable[range]) -> bool:
    """Whether all values lie in `outer`. A long range has to lie in a single one."""

    def within(span: range) -> bool:
        if len(span) <= 4096:
            return all(any(value in each for each in outer) for value in span)
        return any(span[0] in each and span[1] in each and span[-1] in each for each in outer)

    return all(map(within, inner))


def _which(touched: Sequence[Form], everything: Sequence[Form]) -> str:
    """The few modifier values that all touched forms have and that narrow the others down most."""
    variants = dict.fromkeys(form.variant for form in touched)
    terms, left = [], list(everything)
    allowed = {name: set(_column(touched, name)) for variant in variants for name in variant.product.slots}
    while len(left) > len(touched) and len(terms) < 3 and allowed:
        counts = {name: Counter(_column(left, name)) for name in allowed}
        sizes = {name: sum(counts[name][value] for value in allowed[name]) for name in allowed}
        if sizes[name := min(sizes, key=sizes.__getitem__)] == len(left):
            break
        values = allowed.pop(name)
        terms.append(_term(name, [value for value in counts[name] if value in values], counts[name]))
        left = [form for form, value in zip(left, _column(left, name), strict=True) if value in values]
    return " and ".join(terms)


def _column(forms: Iterable[Form], name: str) -> list[str]:
    """The slot's value in each form, empty where its variant lacks the slot."""
    return [form.row[index] if (index := form.variant.product.columns.get(name)) is not None else "" for form in forms]


def _term(name: str, values: Sequence[str], among: Mapping[str, int]) -> str:
    """As a spec's conditions write it."""
    others = [value for value in among if value not in values]
    if others == [""] and (len(values) > 1 or values[0] == name):
        return name
    if list(values) == [""]:
        return f"not {name}"
    sign, listed = ("!=", others) if len(others) < len(values) else ("=", list(values))
    return name + sign + "|".join([value or "none" for value in listed[:6]] + ["..."] * (len(listed) > 6))
