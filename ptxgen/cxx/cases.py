"""What selects each leaf of a wrapper: operand types, array lengths and tags."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from ptxgen.cxx.leaves import Leaf
from ptxgen.cxx.signature import Signature, match
from ptxgen.cxx.tags import ABSENT, Combination, Selector
from ptxgen.errors import InputError
from ptxgen.spec.conditions import Row
from ptxgen.spec.gates import Gate, Version
from ptxgen.spec.model import Form
from ptxgen.spec.operands import Operand
from ptxgen.spec.product import Slot

# Up to this many forms of a leaf are written out; more are spliced from their tags.
MAX_WRITTEN_OUT = 8
# Compilers that know a later PTX version can splice.
LAST_PTX_WITHOUT_SPLICING = Version(8, 5)


class Case:
    """A leaf inside its wrapper: the operand types and tags that select it."""

    def __init__(self, leaf: Leaf, signature: Signature, selectors: Sequence[Selector]) -> None:
        self.leaf, self.signature = leaf, signature
        pairs = list(zip(leaf.arguments, signature.parameters, strict=True))
        self.operands = [(a, p) for a, p in pairs if isinstance(a, Operand)]
        hinted = {slot.family: slot for slot in leaf.hints}
        self.slots: list[Slot | None] = [a for a, p in pairs if isinstance(a, Slot) and p.constant]
        self.slots += [hinted.get(family) for family in signature.hints]
        columns = []
        for slot, selector in zip(self.slots, selectors, strict=True):
            index = {spelling: n for n, tag in enumerate(selector.family.tags) for spelling in tag.spellings}
            at = leaf.variant.product.columns[slot.name] if slot else 0
            columns.append([index.get(row[at], ABSENT) for row in leaf.rows] if slot else [ABSENT] * len(leaf.rows))
        self.combinations: list[Combination] = list(zip(*columns, strict=True)) or [()] * len(leaf.rows)
        self.rows: dict[Combination, Row] = dict(zip(self.combinations, leaf.rows, strict=True))
        self.by_gates: dict[tuple[Gate, ...], list[Combination]] = {}
        for combination, gates in zip(self.combinations, map(leaf.variant.gates_of, leaf.rows), strict=True):
            self.by_gates.setdefault(gates, []).append(combination)

    @cached_property
    def shape(self) -> tuple[tuple[str, str], ...]:
        """(type parameter, class) and (length parameter, length) pairs."""
        types = [(p.type, match(a)) for a, p in self.operands if p.checked and match(a)]
        return (*types, *((p.count, str(a.count)) for a, p in self.operands if p.count))

    @cached_property
    def spliced(self) -> bool:
        targets = self.leaf.variant.tables.targets
        old = any(min(targets.meet(gates).versions.values()) <= LAST_PTX_WITHOUT_SPLICING for gates in self.by_gates)
        return len(self.rows) > (MAX_WRITTEN_OUT if old else 2)

    @cached_property
    def everyday(self) -> list[Combination]:
        """The forms that work without splicing: those with no hint, or one hint and at most one other tag."""
        if not self.spliced:
            return list(self.rows)
        first_hint = len(self.slots) - len(self.signature.hints)
        least_absent = len(self.signature.hints) - (1 if first_hint <= 1 else 0)
        return [
            combination
            for gates, combinations in self.by_gates.items()
            if min(self.leaf.variant.tables.targets.meet(gates).versions.values()) <= LAST_PTX_WITHOUT_SPLICING
            for combination in combinations
            if combination[first_hint:].count(ABSENT) >= least_absent
        ]


def refuse_clashes(cases: Sequence[Case]) -> None:
    claimed: dict[object, list[Case]] = {}
    for case in cases:
        rivals = claimed.setdefault(case.shape, [])
        clash = next(((rival, min(both)) for rival in rivals if (both := rival.rows.keys() & case.rows.keys())), None)
        pair: list[Form] = []
        if clash:
            pair = [Form(each.leaf.variant, each.rows[clash[1]]) for each in (case, clash[0])]
        elif len(case.rows) < len(case.leaf.rows):
            lost = next(
                (c, row) for c, row in zip(case.combinations, case.leaf.rows, strict=True) if case.rows[c] != row
            )
            pair = [Form(case.leaf.variant, row) for row in (lost[1], case.rows[lost[0]])]
        if pair:
            message = f"{pair[0].id} and {pair[1].id} ({pair[1].variant.where}) claim the same C++ signature"
            raise InputError.of(f"{message} of {case.leaf.function}; tell them apart with 'call'", case.leaf.call.where)
        rivals.append(case)
