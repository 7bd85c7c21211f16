"""What a form expects of its operands, such as `threads % 32 == 0`.

A spec lists these under `expects`, each as an expression in the language of references. For one form, the parts that
its modifiers settle become numbers, and the result is an `Expectation`. That gives the three things which tools need:

    expectation.sentence                        threads must be a multiple of 32
    expectation.holds({"threads": 48})          False
    expectation.condition({"threads": "n"})     n % 32 == 0, in C++
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from . import conditions
from .derived import Lookup
from .errors import Invalid, Location, listing
from .expects_printing import Printer, sentence_of
from .expects_settling import settled
from .expects_syntax import (
    SETTLED_BY_THE_FORM,
    SURROUNDINGS,
    TARGET,
    WHOLE_WARP,
    names_in,
    names_of,
    parsed,
    refuse_other_syntax,
)
from .expects_values import Known, held_in, is_signed, is_unsigned, truth, value_of
from .operands import Operand
from .tables import Type

if TYPE_CHECKING:
    from .protocol import Fact

_PLACE_OF_SPACE = {"global": "in_global", "shared": "in_shared", "cluster": "in_cluster", "local": "in_local"}
_T = TypeVar("_T")


@dataclass(frozen=True)
class Element(Operand):
    """One register of a vector. A test reads it as an operand of its own, with a name such as `coords[0]`."""

    vector: str = ""
    index: int | None = None  # None in `coords[i]`, which stands for each of them


def elements(vectors: Mapping[str, Iterable[_T]]) -> dict[str, _T]:
    """What is known of each element of some vectors, by the name that a test has for it."""
    return {f"{name}[{index}]": one for name, vector in vectors.items() for index, one in enumerate(vector)}


class Stated(NamedTuple):
    """One entry of `expects`, before the modifiers are chosen."""

    test: str
    when: conditions.Condition
    where: Location

    @property
    def names(self) -> tuple[str, ...]:
        """The operands, modifiers and surroundings in its test."""
        return tuple(name.partition("[")[0] for name in names_in(self.test))

    @property
    def measured(self) -> set[str]:
        """The names of which it asks a size, such as `type` in `bits(type)`."""
        calls = (node for node in ast.walk(parsed(self.test)) if isinstance(node, ast.Call))
        return {ast.unparse(call.args[0]) for call in calls if ast.unparse(call.func) in SETTLED_BY_THE_FORM}

    def resolve(self, operands: Mapping[str, Operand], lookup: Lookup, types: Mapping[str, Type]) -> list[Expectation]:
        """For a form with these operands and modifiers. A test of `coords[i]` gives one for each element."""
        readable = {**operands, **{one.name: one for name in self.names for one in _elements_of(operands.get(name))}}

        def expectation(test: str, general: Expectation | None = None) -> Expectation:
            tree = settled(test, readable, lookup, types)
            read = tuple(readable[name] for name in names_of(tree) if name in readable)
            return Expectation(ast.unparse(tree), read, self, general)

        whole = expectation(self.test)
        match [element.vector for element in whole.elements if element.index is None]:
            case []:
                return [whole]
            case [vector]:
                indices = range(operands[vector].count or 0)
                return [expectation(whole.test.replace("[i]", f"[{index}]"), whole) for index in indices]
        raise Invalid("a test can have [i] after one vector only")


def _elements_of(operand: Operand | None) -> Iterator[Element]:
    if operand and operand.count:
        for index in (None, *range(operand.count)):
            name = f"{operand.name}[{'i' if index is None else index}]"
            yield Element(name, operand.role, operand.doc, operand.type, vector=operand.name, index=index)


@dataclass(frozen=True)
class Expectation:
    """One test that the operands of a form must pass."""

    test: str  # such as `addr % 16 == 0`
    operands: tuple[Operand, ...]  # those that the test reads
    stated: Stated | None = field(default=None, compare=False)  # None if a declaration implies it
    general: Expectation | None = field(default=None, compare=False)  # for `a[0] > 0`, perhaps `a[i] > 0`

    @property
    def sentence(self) -> str:
        """Such as `addr must be aligned to 16 bytes`."""
        return sentence_of(parsed(self.test), {operand.name for operand in self.operands if operand.space})

    @property
    def inputs(self) -> list[Operand]:
        """Its operands without the immediates."""
        return [operand for operand in self.operands if operand.role == "in"]

    @property
    def elements(self) -> list[Element]:
        return [operand for operand in self.operands if isinstance(operand, Element)]

    @property
    def reads_a_number(self) -> bool:
        """Whether some tool may find that a constant breaks it."""
        return any(not operand.space for operand in self.operands)

    @property
    def is_about_numbers(self) -> bool:
        """Whether it reads only single numbers, and so no address, no vector and nothing of the running thread."""
        asked = set(names_in(self.test)).intersection(SURROUNDINGS)
        return asked <= {TARGET} and not self.elements and not any(operand.space for operand in self.operands)

    @property
    def edges(self) -> list[int]:
        """The integers at which its verdict may turn: those in the test, with their neighbours and their doubles."""
        numbers = [node.value for node in ast.walk(parsed(self.test)) if isinstance(node, ast.Constant)]
        numbers += [operand.allowed[-1][-1] for operand in self.operands if operand.allowed]
        whole = {0, *(number for number in numbers if isinstance(number, int))}
        return sorted({near for number in whole for near in (number - 1, number, number + 1, 2 * number)})

    def complaint(self, known: Known) -> str:
        """Such as `threads must be a multiple of 32, but threads is 48`."""
        values = [f"{operand.name} is {known[operand.name]}" for operand in self.operands if operand.name in known]
        return f"{self.sentence}, but {listing(values, 'and')}" if values else self.sentence

    def holds(self, known: Known) -> bool | None:
        """None where too little is known. An integer counts as what its operand's register would hold."""
        held = {
            operand.name: held_in(known[operand.name], operand) for operand in self.operands if operand.name in known
        }
        return truth(value_of(parsed(self.test), {**known, **held}))

    def condition(self, expressions: Mapping[str, str]) -> str:
        """The test in C++, given an expression of its own type for each operand, and one for each of the surroundings.

        The functions in `PLACES` keep their names.
        """
        unsigned = {operand.name for operand in self.operands if is_unsigned(operand)}
        if unsigned and (signed := [operand.name for operand in self.operands if is_signed(operand)]):
            # C++ would make the signed ones unsigned.
            expressions = {**expressions, **{name: f"(0ll + {expressions[name]})" for name in signed}}
        return Printer(expressions, unsigned).print(parsed(self.test))


def completed(stated: Sequence[Expectation], accessed: Iterable[Operand]) -> tuple[Expectation, ...]:
    """All those of one form: without the tests that cannot fail, and with one for the space of each address.

    An address must lead into the space that it is declared with, unless a stated test says where it must lead.
    """
    tests = " ".join(expectation.test for expectation in stated)
    declared = [
        Expectation(f"{_PLACE_OF_SPACE[operand.space]}({operand.name})", (operand,))
        for operand in accessed
        if operand.space in _PLACE_OF_SPACE and operand.role == "in"
    ]
    found = [*(own for own in declared if own.test not in tests), *stated]
    return tuple(expectation for expectation in dict.fromkeys(found) if not expectation.holds({}))


def broken(expectations: Iterable[Expectation], known: Known) -> list[Expectation]:
    """Those that certainly do not hold."""
    return [expectation for expectation in expectations if expectation.holds(known) is False]


def parse(text: str, where: Location) -> Stated:
    """Such as `count <= 511 if layout=layout::v1`."""
    test, _, when = " ".join(text.split()).partition(" if ")
    refuse_other_syntax(parsed(test))
    return Stated(test, conditions.parse(when or "always"), where)


def implied(facts: Iterable[Fact]) -> Iterator[Stated]:
    """Some protocol facts say where an address must lead, or that lanes call together."""
    tests = {"own_block": "in_shared({})", "not_local": "not in_local({})"}
    for fact in facts:
        if fact.kind in tests:
            yield from (Stated(tests[fact.kind].format(name), fact.when, fact.where) for name in fact.operands)
        elif fact.kind == "together":
            yield Stated(WHOLE_WARP, fact.when, fact.where)
