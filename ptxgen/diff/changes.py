"""What changed for the callers of one instruction, grouped by cause."""

from __future__ import annotations

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from ptxgen.diff import facts
from ptxgen.diff.facts import Facts, Signature
from ptxgen.match.spellings import Spellings
from ptxgen.spec.conditions import Row
from ptxgen.spec.gates import Gate, Targets
from ptxgen.spec.model import Form, Instruction, Variant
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
    members: list[Facts] = field(default_factory=list)


class Comparison:
    def __init__(self, old: Instruction | None, new: Instruction | None, shared: Targets, spellings: Spellings) -> None:
        """`shared` has the targets that both sides know, so that a new GPU does not widen every gate."""
        self._old, self._new, self._shared, self._spellings = old, new, shared, spellings
        self._before, self._after = facts.of_forms(old), facts.of_forms(new)
        self._groups: dict[tuple[str, bool, Hashable], _Group] = {}
        self._gate_verdicts: dict[tuple[tuple[Gate, ...], tuple[Gate, ...]], tuple[str, frozenset[Gate], str, str]] = {}
        self._leeway = functools.cache(_leeway)

    def changes(self) -> Iterator[Change]:
        old, new = self._old, self._new
        either = new or old
        assert either
        self._pair_forms()
        for (kind, breaking, _), group in self._groups.items():
            everything = self._before if kind == "removed" else self._after
            which = _which([each.form for each in group.members], [each.form for each in everything.values()])
            detail = "" if old and new else f"The whole instruction is {'new' if new else 'gone'}."
            yield Change(
                either.name,
                kind,
                breaking,
                len(group.members),
                which,
                group.members[0].id,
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
        by_call = {call: each for each in unclaimed.values() for call in each.calls}
        for identity, old in self._before.items():
            if new := self._after.get(identity) or next((by_call[call] for call in old.calls if call in by_call), None):
                unclaimed.pop(new.id, None)
                self._compare_form(old, new)
                self._compare_calls(old, new)
            else:
                self._note(old, "removed", True)
        for new in unclaimed.values():
            self._note(new, "added", False)

    def _note(
        self, form: Facts, kind: str, breaking: bool, cause: Hashable = None, old: object = "", new: object = ""
    ) -> None:
        """Adds the form to its cause's group. The first form's `old` and `new` speak for all."""
        if (key := (kind, breaking, cause)) not in self._groups:
            was, now = (each.ptx if isinstance(each, Form) else str(each) for each in (old, new))
            self._groups[key] = _Group(was, now)
        self._groups[key].members.append(form)

    def _compare_form(self, old: Facts, new: Facts) -> None:
        was, now = old.form, new.form
        gates = was.variant.gates_of(was.row), now.variant.gates_of(now.row)
        if gates not in self._gate_verdicts:
            # The requirements that differ are the cause, whatever others a form has beside them.
            cause = frozenset(map(self._cut, gates[0])) ^ frozenset(map(self._cut, gates[1]))
            before, after = (form.variant.tables.targets.describe(form.gate) for form in (was, now))
            self._gate_verdicts[gates] = _gate_change(self._cut(was.gate), self._cut(now.gate)), cause, before, after
        kind, cause, before, after = self._gate_verdicts[gates]
        if kind:
            self._note(new, kind, kind == "gate narrowed", cause, before, after)
        if old.effect != new.effect:
            # Losing `volatile` or the memory clobber lets the compiler move or drop calls that relied on it.
            weaker = old.effect == "memory" or new.effect == "pure"
            self._note(new, "effect changed", weaker, (old.effect, new.effect), old.effect, new.effect)

    def _cut(self, gate: Gate) -> Gate:
        return self._shared.gate(gate.versions, gate.removed)

    def _compare_calls(self, old: Facts, new: Facts) -> None:
        kept = [(signature, new.calls[call]) for call, signature in old.calls.items() if call in new.calls]
        gained = [call for call in new.calls if call not in old.calls]
        if len(kept) < len(old.calls):
            lost, heir = next(call for call in old.calls if call not in new.calls), (gained or list(new.calls))[0]
            was, now = old.calls[lost], new.calls[heir]
            if was.key == now.key:
                self._note(new, "signature changed", True, "tags", ", ".join(lost[1]), ", ".join(heir[1]))
            else:
                self._note(new, "signature changed", True, was.leaf.function == now.leaf.function, was, now)
        elif gained:
            self._note(new, "call added", False, new=new.calls[gained[0]])
        if eased := next((pair for pair in kept if self._leeway(*pair)), None):
            self._note(new, "signature changed", self._leeway(*eased) == "narrower", "leeway", *eased)
        if rewired := next((pair for pair in kept if pair[0].wiring != pair[1].wiring), None):
            was, now = rewired
            if sorted(was.wiring) == sorted(now.wiring) and str(was) != str(now):
                self._note(new, "signature changed", True, "order", was, now)
            else:
                # One statement with other operands computes something else. In a snippet only a reader can tell.
                self._note(new, "asm changed", len(new.form.variant.statements) == 1, "operands", old.form, new.form)
        elif old.opcode != new.opcode:
            before, after = (self._spellings.key(tuple(each.opcode.split("."))) for each in (old, new))
            self._note(new, "asm changed", before != after, "opcode", old.form, new.form)
        elif old.id != new.id:
            self._note(new, "id changed", False, None, old.id, new.id)


def _nested(one: set[object], other: object) -> bool:
    return isinstance(other, set) and (one <= other or other <= one)


def _gate_change(old: Gate, new: Gate) -> str:
    if old == new:
        return ""
    later = any(name not in new.versions or new.versions[name] > version for name, version in old.entries)
    ended = new.removed is not None and (old.removed is None or new.removed < old.removed)
    return "gate narrowed" if later or ended else "gate widened"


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
    chosen, left = _by_variant(touched), _by_variant(everything)
    allowed = {name: _tally(chosen, name).keys() for name in _names(chosen)}
    terms: dict[str, str] = {}
    while (size := sum(map(len, left.values()))) > len(touched) and len(terms) < 3 and allowed:
        counts = {name: _tally(left, name) for name in allowed}
        sizes = {name: sum(counts[name][value] for value in allowed[name]) for name in allowed}
        if sizes[name := min(sizes, key=sizes.__getitem__)] == size:
            break
        values = allowed.pop(name)
        terms[name] = _term(name, [value for value in counts[name] if value in values], counts[name])
        left = {
            variant: list(itertools.compress(rows, map(values.__contains__, _column(variant, rows, name))))
            for variant, rows in left.items()
        }
    return " and ".join(terms[name] for name in _names(chosen) if name in terms)


def _by_variant(forms: Iterable[Form]) -> dict[Variant, list[Row]]:
    found = defaultdict(list)
    for form in forms:
        found[form.variant].append(form.row)
    return found


def _names(variants: Iterable[Variant]) -> list[str]:
    return list(dict.fromkeys(name for variant in variants for name in variant.product.slots))


def _column(variant: Variant, rows: Sequence[Row], name: str) -> Iterable[str]:
    """A slot's value in each row; empty if the variant lacks the slot."""
    index = variant.product.columns.get(name)
    return [""] * len(rows) if index is None else map(itemgetter(index), rows)


def _tally(rows: Mapping[Variant, Sequence[Row]], name: str) -> Counter[str]:
    return Counter(itertools.chain.from_iterable(_column(variant, rows[variant], name) for variant in rows))


def _term(name: str, values: Sequence[str], among: Mapping[str, int]) -> str:
    """As a spec's conditions write it."""
    others = [value for value in among if value not in values]
    if others == [""] and (len(values) > 1 or values[0] == name):
        return name
    if list(values) == [""]:
        return f"not {name}"
    sign, listed = ("!=", others) if len(others) < len(values) else ("=", list(values))
    return name + sign + "|".join([value or "none" for value in listed[:6]] + ["..."] * (len(listed) > 6))
