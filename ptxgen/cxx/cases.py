"""What selects each leaf of a wrapper: operand types, array lengths and tags."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter

from ptxgen.cxx import names, tags
from ptxgen.cxx.leaves import Leaf
from ptxgen.cxx.signature import Signature, match
from ptxgen.cxx.tags import ABSENT, Box, Combination, Selector
from ptxgen.errors import InputError
from ptxgen.spec.conditions import Row
from ptxgen.spec.gates import Gate, Version
from ptxgen.spec.model import Form
from ptxgen.spec.operands import Operand
from ptxgen.spec.product import Slot

# Compilers that know a later PTX version can splice.
LAST_PTX_WITHOUT_SPLICING = Version(8, 5)


def is_bits(match: str) -> bool:
    """Whether a class of types, such as `b32`, goes by size alone."""
    return match[:1] == "b" and match[1:].isdigit()


class Case:
    """A leaf inside its wrapper: the operand types and tags that select it."""

    def __init__(self, leaf: Leaf, signature: Signature, selectors: Sequence[Selector]) -> None:
        self.leaf, self.signature = leaf, signature
        pairs = list(zip(leaf.arguments, signature.parameters, strict=True))
        self.operands = [(a, p) for a, p in pairs if isinstance(a, Operand)]
        hinted = {slot.family: slot for slot in leaf.hints}
        self.slots: list[Slot | None] = [a for a, p in pairs if isinstance(a, Slot) and p.constant]
        self.slots = [slot if slot and slot.values else None for slot in self.slots]
        self.slots += [hinted.get(family) for family in signature.hints]
        columns = []
        for slot, selector in zip(self.slots, selectors, strict=True):
            index = {spelling: n for n, tag in enumerate(selector.family.tags) for spelling in tag.spellings}
            index[""] = ABSENT
            at = leaf.variant.product.columns[slot.name] if slot else 0
            columns.append(
                list(map(index.__getitem__, map(itemgetter(at), leaf.rows))) if slot else [ABSENT] * len(leaf.rows)
            )
        self.combinations: list[Combination] = list(zip(*columns, strict=True)) or [()] * len(leaf.rows)
        self.rows: dict[Combination, Row] = dict(zip(self.combinations, leaf.rows, strict=True))
        self.by_gates: dict[tuple[Gate, ...], list[Combination]] = {}
        alike: dict[Row, list[Combination]] = defaultdict(list)
        for combination, key in zip(self.combinations, map(leaf.variant.gate_key, leaf.rows), strict=True):
            alike[key].append(combination)
        for found in alike.values():
            self.by_gates.setdefault(leaf.variant.gates_of(self.rows[found[0]]), []).extend(found)
        self.by_immediate = False  # whether an immediate's value tells it from another case

    @cached_property
    def box(self) -> Box:
        return tags.bounds(self.rows)

    def takes_other_immediates_than(self, other: Case) -> bool:
        return any(
            a.role == "imm" and all(max(x[0], y[0]) > min(x[-1], y[-1]) for x in a.allowed for y in b.allowed)
            for (a, _), (b, _) in zip(self.operands, other.operands, strict=True)
        )

    @cached_property
    def shape(self) -> tuple[tuple[str, str], ...]:
        """(type parameter, class) and (length parameter, length) pairs."""
        types = [(p.type, match(a)) for a, p in self.operands if p.checked and match(a)]
        return (*types, *((p.count, str(a.count)) for a, p in self.operands if p.count))

    @cached_property
    def everyday(self) -> list[Combination]:
        """The forms that work without splicing: those with no hint, or one hint and at most one other tag."""
        count = len(self.slots) - len(self.signature.hints)

        def plain(combination: Combination) -> bool:
            hints = len(combination) - count - combination[count:].count(ABSENT)
            return not hints or (hints == 1 and count - combination[:count].count(ABSENT) <= 1)

        meet = self.leaf.variant.tables.targets.meet
        old = (found for gates, found in self.by_gates.items() if meet(gates).least <= LAST_PTX_WITHOUT_SPLICING)
        return [each for found in old for each in (filter(plain, found) if self.signature.hints else found)]


class Dispatch:
    """The cases of one C++ function, in the order in which it tries them."""

    def __init__(self, leaves: Sequence[Leaf], signature: Signature) -> None:
        self.signature = signature
        self.selectors = [Selector(p.constant, p.family) for p in signature.parameters if p.family and p.constant]
        self.selectors += [Selector(names.camel(family.name) + "Hint", family) for family in signature.hints]
        cases = [Case(leaf, signature, self.selectors) for leaf in leaves]
        # `b32` takes any four bytes, so the branches for exact types go first.
        self.cases = sorted(cases, key=lambda case: sum(is_bits(kind) for _, kind in case.shape))
        _refuse_clashes(self.cases)

    @cached_property
    def domain(self) -> Box:
        return tuple(tuple(sorted(set().union(*each))) for each in zip(*(case.box for case in self.cases), strict=True))

    @cached_property
    def gate(self) -> Gate:
        targets = self.cases[0].leaf.variant.tables.targets
        return targets.join(targets.meet(gates) for case in self.cases for gates in case.by_gates)


def _refuse_clashes(cases: Sequence[Case]) -> None:
    claimed: dict[object, list[Case]] = {}
    for case in cases:
        rivals = claimed.setdefault(case.shape, [])
        clash = None
        for rival in (each for each in rivals if not each.rows.keys().isdisjoint(case.rows)):
            if case.takes_other_immediates_than(rival):
                case.by_immediate = rival.by_immediate = True
            else:
                clash = (rival, min(rival.rows.keys() & case.rows.keys()))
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
