"""What a form expects of its operands, such as `threads % 32 == 0`.

A spec lists these under `expects`, each as an expression in the language of references. For one form, the parts that
its modifiers settle become numbers, and the result is an `Expectation`. That gives the three things which tools need:

    expectation.sentence                        threads must be a multiple of 32
    expectation.holds({"threads": 48})          False
    expectation.condition({"threads": "n"})     n % 32 == 0, in C++
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from . import conditions
from .comparisons import COMPARISONS
from .derived import Lookup
from .errors import Invalid, Location, listing, unknown
from .operands import Operand
from .tables import Type

if TYPE_CHECKING:
    from .protocol import Fact

# What a test can ask of the calling thread and its target.
LANE, WARPS, TARGET, WHOLE_WARP = SURROUNDINGS = ("laneid", "warps_in_block", "sm", "whole_warp")
# The functions that tell where an address leads.
PLACES = {
    "in_global": "global memory",
    "in_shared": "the block's own shared memory",
    "in_cluster": "the shared memory of a block of the cluster",
    "in_local": "local memory",
}
_PLACE_OF_SPACE = {"global": "in_global", "shared": "in_shared", "cluster": "in_cluster", "local": "in_local"}
_SETTLED_BY_THE_FORM = ("bits", "count", "number")
_MAX_LENGTH = 200
_T = TypeVar("_T")

_OPERATORS: dict[type[ast.AST], tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.FloorDiv: ("/", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.LShift: ("<<", operator.lshift),
    ast.RShift: (">>", operator.rshift),
    ast.BitAnd: ("&", operator.and_),
    ast.BitOr: ("|", operator.or_),
    ast.Pow: ("", operator.pow),  # only of numbers, so that no condition has it
}
# Each comparison in C++ and in words.
_RELATIONS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Eq: ("==", ""),
    ast.NotEq: ("!=", "other than "),
    ast.Lt: ("<", "below "),
    ast.LtE: ("<=", "at most "),
    ast.Gt: (">", "above "),
    ast.GtE: (">=", "at least "),
}


class LowBits(NamedTuple):
    """A number of which only the lowest `width` bits are known. 64 bytes into a line of 128 is `LowBits(64, 7)`."""

    value: int
    width: int


Value = int | float | LowBits
# By the name of an operand or of one of the `SURROUNDINGS`, or by a call such as `in_shared(addr)`.
Known = Mapping[str, Value]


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
        return tuple(name.partition("[")[0] for name in _names_in(self.test))

    @property
    def measured(self) -> set[str]:
        """The names of which it asks a size, such as `type` in `bits(type)`."""
        calls = (node for node in ast.walk(_tree(self.test)) if isinstance(node, ast.Call))
        return {ast.unparse(call.args[0]) for call in calls if ast.unparse(call.func) in _SETTLED_BY_THE_FORM}

    def resolve(self, operands: Mapping[str, Operand], lookup: Lookup, types: Mapping[str, Type]) -> list[Expectation]:
        """For a form with these operands and modifiers. A test of `coords[i]` gives one for each element."""
        readable = {**operands, **{one.name: one for name in self.names for one in _elements_of(operands.get(name))}}

        def expectation(test: str, general: Expectation | None = None) -> Expectation:
            settled = _Settler(readable, lookup, types).visit(deepcopy(_tree(test)))
            if not (names := _names(settled)):
                raise Invalid(f"{self.test!r} depends on no operand; to exclude modifiers, use 'rules'")
            read = tuple(readable[name] for name in names if name in readable)
            return Expectation(ast.unparse(settled), read, self, general)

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
        return _sentence(_tree(self.test), {operand.name for operand in self.operands if operand.space})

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
        asked = set(_names_in(self.test)).intersection(SURROUNDINGS)
        return asked <= {TARGET} and not self.elements and not any(operand.space for operand in self.operands)

    @property
    def edges(self) -> list[int]:
        """The integers at which its verdict may turn: those in the test, with their neighbours and their doubles."""
        numbers = [node.value for node in ast.walk(_tree(self.test)) if isinstance(node, ast.Constant)]
        numbers += [operand.allowed[-1][-1] for operand in self.operands if operand.allowed]
        whole = {0, *(number for number in numbers if isinstance(number, int))}
        return sorted({near for number in whole for near in (number - 1, number, number + 1, 2 * number)})

    def complaint(self, known: Known) -> str:
        """Such as `threads must be a multiple of 32, but threads is 48`."""
        values = [f"{operand.name} is {known[operand.name]}" for operand in self.operands if operand.name in known]
        return f"{self.sentence}, but {listing(values, 'and')}" if values else self.sentence

    def holds(self, known: Known) -> bool | None:
        """None where too little is known. An integer counts as what its operand's register would hold."""
        held = {operand.name: _held(known[operand.name], operand) for operand in self.operands if operand.name in known}
        return _truth(_value(_tree(self.test), {**known, **held}))

    def condition(self, expressions: Mapping[str, str]) -> str:
        """The test in C++, given an expression of its own type for each operand, and one for each of the surroundings.

        The functions in `PLACES` keep their names.
        """
        unsigned = {operand.name for operand in self.operands if _is_unsigned(operand)}
        return _Printer(expressions, unsigned).print(_tree(self.test))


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
    _refuse_other_syntax(_tree(test))
    return Stated(test, conditions.parse(when or "always"), where)


def implied(facts: Iterable[Fact]) -> Iterator[Stated]:
    """Some protocol facts say where an address must lead, or that lanes call together."""
    tests = {"own_block": "in_shared({})", "not_local": "not in_local({})"}
    for fact in facts:
        if fact.kind in tests:
            yield from (Stated(tests[fact.kind].format(name), fact.when, fact.where) for name in fact.operands)
        elif fact.kind == "together":
            yield Stated(WHOLE_WARP, fact.when, fact.where)


@lru_cache(maxsize=4096)
def _tree(test: str) -> ast.expr:
    if len(test) > _MAX_LENGTH:
        raise Invalid(f"a test may have {_MAX_LENGTH} characters")
    try:
        tree: ast.expr = _ElementNamer().visit(ast.parse(test, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        raise Invalid(f"cannot read the test {test!r}; write '0 <= id <= 15' or 'size % 16 == 0'") from None
    return tree


class _ElementNamer(ast.NodeTransformer):
    """Makes one name of `coords[0]`, and one of `coords[i]`."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        match node:
            case ast.Subscript(ast.Name(), ast.Constant(int()) | ast.Name("i")):
                return ast.copy_location(ast.Name(ast.unparse(node)), node)
        return node


def _refuse_other_syntax(node: ast.expr) -> None:
    match node:
        case ast.Constant(int(number) | float(number)):
            if number >= 2**64:
                raise Invalid(f"{number} is no number of 64 bits")
            return
        case ast.Name():
            return
        case ast.Call(ast.Name(function), [ast.Name()], []):
            if function not in (*PLACES, *_SETTLED_BY_THE_FORM):
                raise Invalid(unknown("function", function, (*PLACES, *_SETTLED_BY_THE_FORM)))
            return
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            parts = [left, right]
        case ast.Compare(left, [ast.In()], [ast.Tuple([_, *_] as options)]):
            parts = [left, *options]
        case ast.Compare(left, ops, others) if all(type(op) in _RELATIONS for op in ops):
            parts = [left, *others]
        case ast.UnaryOp(ast.Not() | ast.USub(), part):
            parts = [part]
        case ast.BoolOp(_, parts):
            pass
        case _:
            raise Invalid(f"a test has only numbers, names, operators and comparisons, and not {ast.unparse(node)!r}")
    for part in parts:
        _refuse_other_syntax(part)


@lru_cache(maxsize=4096)
def _names_in(test: str) -> tuple[str, ...]:
    return tuple(_names(_tree(test)))


def _names(tree: ast.expr) -> list[str]:
    """In the order of the text, without those of functions."""
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]
    return list(dict.fromkeys(node.id for node in sorted(names, key=operator.attrgetter("col_offset"))))


class _Settler(ast.NodeTransformer):
    """Puts a number in the place of each part that is the same for all calls of a form."""

    def __init__(self, operands: Mapping[str, Operand], lookup: Lookup, types: Mapping[str, Type]) -> None:
        self.operands, self.lookup, self.types = operands, lookup, types

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if operand := self.operands.get(node.id):
            if operand.count:
                raise Invalid(f"{node.id} is a vector; write {node.id}[0] for one element, or {node.id}[i] for each")
            if operand.role not in ("in", "imm") or operand.length:
                raise Invalid(f"a test can read only inputs of at most 64 bits, and {node.id} is none")
        elif "[" in node.id:
            raise Invalid(f"a form has no {node.id}; say after 'if' which forms are meant")
        elif node.id not in SURROUNDINGS:
            raise Invalid(f"{node.id} is a modifier; write number({node.id}), or test it after 'if'")
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, name = ast.unparse(node.func), ast.unparse(node.args[0])
        if operand := self.operands.get(name):
            if function in PLACES and operand.space:
                return node
            number = {"bits": operand.bits, "count": operand.count or 1}.get(function)
        elif function == "bits" and self.lookup(name) in self.types:
            number = self.types[self.lookup(name)].bits
        else:
            number = conditions.number_in(self.lookup(name)) if function == "number" else None
        if number is None:
            raise Invalid(f"{function}({name}) has no value here")
        return ast.Constant(number)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.FloorDiv | ast.Mod) and not self._is_divisor(node.right):
            raise Invalid(f"in {ast.unparse(node)!r}, the divisor must be a positive number or immediate")
        if not isinstance(node.op, ast.Add | ast.Sub | ast.Mult) and any(map(self._is_float, ast.walk(node))):
            raise Invalid(f"in {ast.unparse(node)!r}, the operator needs integers")
        if not _names(node) and isinstance(number := _value(node, {}), int) and abs(number) < 2**64:
            return ast.Constant(number)
        if isinstance(node.op, ast.Pow) or not _names(node):
            raise Invalid(f"{ast.unparse(node)!r} is no number of 64 bits")
        return node

    def _is_float(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name) and (operand := self.operands.get(node.id)):
            return operand.register.startswith("f")
        return isinstance(node, ast.Constant) and isinstance(node.value, float)

    def _is_divisor(self, node: ast.expr) -> bool:
        if operand := self.operands.get(ast.unparse(node)):
            return operand.role == "imm" and all(span[0] > 0 for span in operand.allowed)
        return isinstance(number := _value(node, {}), int) and number > 0


def _is_unsigned(operand: Operand) -> bool:
    return bool(operand.space or (operand.type and operand.type.kind not in ("signed", "float")))


def _held(value: Value, operand: Operand) -> Value:
    """-1 is 4294967295 in a u32."""
    if isinstance(value, LowBits) and value.width >= operand.bits:
        value = value.value
    if not isinstance(value, int) or operand.role == "imm" or operand.register.startswith("f"):
        return value
    lowest = 0 if _is_unsigned(operand) else -(1 << operand.bits - 1)
    return (value - lowest) % (1 << operand.bits) + lowest


def _value(node: ast.expr, known: Known) -> Value | None:
    match node:
        case ast.Constant(int(number) | float(number)):
            return number
        case ast.BinOp(left, op, right):
            return _computed(op, _value(left, known), _value(right, known))
        case ast.UnaryOp(ast.USub(), part):
            return _computed(ast.Sub(), 0, _value(part, known))
        case ast.UnaryOp(_, part):
            return _compared(ast.Eq(), _value(part, known), 0)
        case ast.BoolOp(op, parts):
            return _joined(isinstance(op, ast.Or), (_truth(_value(part, known)) for part in parts))
        case ast.Compare():
            verdicts = (_compared(op, _value(a, known), _value(b, known)) for a, op, b in _comparisons(node))
            return _joined(isinstance(node.ops[0], ast.In), verdicts)
    return known.get(ast.unparse(node))


def _comparisons(node: ast.Compare) -> Iterator[tuple[ast.expr, ast.cmpop, ast.expr]]:
    """Those of a chain, of which all must hold, or those of an `in`, of which one must."""
    if isinstance(options := node.comparators[0], ast.Tuple):
        return ((node.left, ast.Eq(), option) for option in options.elts)
    return zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)


def _computed(op: ast.operator, a: Value | None, b: Value | None) -> Value | None:
    if isinstance(op, ast.RShift | ast.BitAnd) and a == 0:
        return 0  # whatever the other is: an empty mask holds no lane
    if isinstance(op, ast.Mod) and b == 1:
        return 0
    if a is None or b is None or isinstance(b, LowBits):
        return None
    if isinstance(a, LowBits):
        if not (isinstance(op, ast.Mod) and isinstance(b, int) and b > 0 and b.bit_count() == 1):
            return None
        return a.value % b if b <= 1 << a.width else a
    if isinstance(op, ast.Pow | ast.LShift) and b > 64:
        return None
    try:
        result: Value = _OPERATORS[type(op)][1](a, b)
    except (ArithmeticError, TypeError, ValueError):  # such as a division by zero, or a shift of a float
        return None
    return result


def _compared(op: ast.cmpop, a: Value | None, b: Value | None) -> bool | None:
    if a is None or b is None or isinstance(b, LowBits):
        return None
    if not isinstance(a, LowBits):
        return COMPARISONS[type(op)](a, b)
    if isinstance(op, ast.Eq | ast.NotEq) and (a.value - b) % (1 << a.width):
        return isinstance(op, ast.NotEq)
    return None


def _truth(value: Value | None) -> bool | None:
    return _compared(ast.NotEq(), value, 0)


def _joined(decisive: bool, verdicts: Iterable[bool | None]) -> bool | None:
    """`or` if one true verdict decides, and `and` if one false verdict does."""
    found = set(verdicts)
    if decisive in found:
        return decisive
    return None if None in found else not decisive


def _sentence(node: ast.expr, addresses: set[str]) -> str:
    said = ast.unparse
    match node:
        case ast.Name("whole_warp"):
            return "all 32 lanes of the warp must make the call"
        case ast.Name(flag):
            return f"{flag} must be true"
        case ast.BinOp(ast.BinOp(mask, ast.RShift(), ast.Name("laneid")), ast.BitAnd(), ast.Constant(1)):
            return f"{said(mask)} must include the caller's lane"
        case ast.Call(ast.Name(place), [address]):
            return f"{said(address)} must point into {PLACES[place]}"
        case ast.UnaryOp(ast.Not(), ast.Call(ast.Name(place), [address])):
            return f"{said(address)} must not point into {PLACES[place]}"
        case ast.Compare(ast.BinOp(part, ast.Mod(), step), [ast.Eq()], [ast.Constant(0)]):
            if said(part) in addresses:
                return f"{said(part)} must be aligned to {said(step)} bytes"
            return f"{said(part)} must be a multiple of {said(step)}"
        case ast.Compare(part, [ast.In()], [ast.Tuple(options)]):
            return f"{said(part)} must be {listing(map(said, options))}"
        case ast.Compare(low, [ast.LtE(), ast.LtE()], [part, high]):
            return f"{said(part)} must be from {said(low)} to {said(high)}"
        case ast.Compare(low, [ast.Lt(), ast.LtE()], [part, high]):
            return f"{said(part)} must be above {said(low)} and at most {said(high)}"
        case ast.Compare(part, [op], [bound]):
            return f"{said(part)} must be {_RELATIONS[type(op)][1]}{said(bound)}"
        case ast.BoolOp(ast.Or(), parts):
            return ", or else ".join(_sentence(part, addresses) for part in parts)
    return f"{said(node)} must hold"


class _Printer(NamedTuple):
    """Writes a test in C++."""

    expressions: Mapping[str, str]
    unsigned: set[str]

    def print(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return self.expressions[name]
            case ast.Constant(int(number)):
                return f"{number:d}ull" if number >= 2**63 else f"{number:d}"
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.LShift() as op, right):  # could overflow
                return f"(0ll + {self.part(left)}) {_OPERATORS[type(op)][0]} {self.part(right)}"
            case ast.BinOp(left, ast.Mod() | ast.FloorDiv() as op, right) if self.may_be_negative(left):
                a, b = f"(0ll + {self.part(left)})", self.part(right)
                remainder = f"({a} % {b} + {b}) % {b}"  # C++ rounds towards zero, and a test rounds down
                return remainder if isinstance(op, ast.Mod) else f"({a} - {remainder}) / {b}"
            case ast.BinOp(left, op, right):
                return f"{self.part(left)} {_OPERATORS[type(op)][0]} {self.part(right)}"
            case ast.UnaryOp(op, part):
                return f"!{self.part(part)}" if isinstance(op, ast.Not) else f"0ll - {self.part(part)}"
            case ast.BoolOp(op, parts):
                return (" || " if isinstance(op, ast.Or) else " && ").join(map(self.part, parts))
            case ast.Compare():
                tests = filter(None, (self.comparison(*found) for found in _comparisons(node)))
                return (" || " if isinstance(node.ops[0], ast.In) else " && ").join(tests) or "true"
            case ast.Call(ast.Name(place), [address]):
                return f"{place}({self.print(address)})"
        return ast.unparse(node)

    def may_be_negative(self, node: ast.expr) -> bool:
        has_minus = any(isinstance(part, ast.Sub | ast.USub) for part in ast.walk(node))
        return has_minus or not self.unsigned.issuperset(_names(node))

    def part(self, node: ast.expr) -> str:
        return self.print(node) if isinstance(node, ast.Name | ast.Constant | ast.Call) else f"({self.print(node)})"

    def comparison(self, a: ast.expr, op: ast.cmpop, b: ast.expr) -> str:
        """Empty for `0 <= x` where `x` is unsigned, which compilers warn of."""
        if isinstance(op, ast.LtE) and ast.unparse(a) == "0" and ast.unparse(b) in self.unsigned:
            return ""
        is_remainder = isinstance(a, ast.BinOp) and isinstance(a.op, ast.Mod)
        return f"{self.print(a) if is_remainder else self.part(a)} {_RELATIONS[type(op)][0]} {self.part(b)}"
