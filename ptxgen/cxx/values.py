"""What headers do about a form's expectations. For `bar.sync id, threads`, a wrapper has:

    PTXGEN_EXPECT(id, bar_sync_8a41f7(id, threads));
    PTXGEN_CHECK(bar_sync_5d1c03(id, threads));

Each calls a *checker*: a function with some tests, which all wrappers with those tests share. The first is in
`detail/expects/INSTRUCTION.cuh`. It stops the build where the compiler knows that a test fails, and leaves nothing
otherwise. The second is in `detail/checks/INSTRUCTION.cuh`, and makes its tests as the kernel runs. Only a build with
`PTXGEN_CHECKED` opens that file. `templates/cuda/checks.j2` has the messages.
"""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ptxgen.core.conditions import Row
from ptxgen.core.expectations import Element, Expectation
from ptxgen.core.expects_syntax import LANE, TARGET, WARPS, WHOLE_WARP
from ptxgen.core.model import Variant
from ptxgen.core.operands import Operand
from ptxgen.core.waits import Wait
from ptxgen.cxx.asm import Argument, Statement
from ptxgen.cxx.cases import Case
from ptxgen.spelling import names

_EACH = "element_"  # the variable of a loop over a vector
# The functions of templates/cuda/checks.j2 that give the surroundings.
_SURROUNDINGS = {name: f"checks::{name}()" for name in (LANE, WARPS, WHOLE_WARP)}


@dataclass(frozen=True)
class Shown:
    """An operand whose value a message gives."""

    name: str
    value: str  # in C++
    notation: str  # `decimal`, `hex` or `float`


@dataclass(frozen=True)
class Test:
    """One expectation in C++."""

    opcode: str  # the start of it, as `short_opcode` gives it
    sentence: str
    condition: str
    is_about_numbers: bool
    variable: str  # that of the first input which it reads; empty if it reads only immediates
    shown: tuple[Shown, ...]


@dataclass(frozen=True)
class Watch:
    """What surrounds one try of a wait in a checked build."""

    opcode: str
    done: str  # the variable with the outcome of the try
    shown: tuple[Shown, ...]  # the address, and the values that it waits for
    time_limit: str  # the variable that says how long the try may last; empty if there is none


class Checker(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    tests: tuple[Test, ...]


class CheckerCall(NamedTuple):
    checker: Checker
    arguments: tuple[str, ...]


class ValueCheck(NamedTuple):
    """The lines of a wrapper for some expectations that the same forms have."""

    macro: str
    tag_test: str  # empty if all forms of the branch have them
    assertions: tuple[Test, ...]  # those that read only immediates
    for_constants: CheckerCall | None  # with the others that a compiler may settle
    result: Argument | None  # the input that gets the result of that call
    at_run_time: CheckerCall  # with all of them
    loop: tuple[str, str] | None  # for a test of each element: the variable that holds it, and the vector


def short_opcode(variant: Variant) -> str:
    """What messages call its forms: the instruction, and the next word if all of them have it, as in `bar.sync`."""
    start, prefix = variant.lead.opcode[0], f"{variant.instruction}."
    if isinstance(start, str) and start.startswith(prefix):
        return (prefix + start.removeprefix(prefix).partition(".")[0]).rstrip(".")
    return variant.instruction


def of_case(case: Case, statement: Statement, macro: str) -> list[ValueCheck]:
    return [_value_check(case, group, expected, statement, macro) for group, expected in _grouped(case).items()]


def _value_check(
    case: Case, group: _Group, expected: Sequence[Expectation], statement: Statement, macro: str
) -> ValueCheck:
    opcode = short_opcode(case.leaf.variant)
    values = {name: _typed(operand, statement) for name, operand in _operands(expected).items()}
    values[TARGET] = f"{macro}_SM"

    def call(chosen: Sequence[Expectation]) -> CheckerCall:
        return CheckerCall(_checker(opcode, tuple(chosen), macro), tuple(values[name] for name in _operands(chosen)))

    about_numbers = [expectation for expectation in expected if expectation.is_about_numbers]
    of_inputs = [expectation for expectation in about_numbers if expectation.inputs]
    return ValueCheck(
        macro,
        case.tag_test(group.rows),
        tuple(test(expectation, opcode, values) for expectation in about_numbers if not expectation.inputs),
        call(of_inputs) if of_inputs else None,
        statement.arguments[of_inputs[0].inputs[0].name] if of_inputs else None,
        call(expected),
        (_EACH, statement.arguments[group.vector].value) if group.is_for_each else None,
    )


class _Group(NamedTuple):
    """What the expectations of one checker share. A vector has its own, so that one call serves all its lengths."""

    rows: tuple[Row, ...]  # that have them
    vector: str = ""  # whose elements they read
    is_for_each: bool = False


def _grouped(case: Case) -> Mapping[_Group, Sequence[Expectation]]:
    rows_of: dict[int, list[Row]] = {}  # by the identity of their expectations, which costs less than their hash
    for row in case.leaf.rows:
        rows_of.setdefault(id(case.leaf.variant.expectations_of(row)), []).append(row)
    having: dict[str, tuple[Expectation, list[Row]]] = {}
    for rows in rows_of.values():
        for expectation in dict.fromkeys(one.general or one for one in case.leaf.variant.expectations_of(rows[0])):
            having.setdefault(expectation.test, (expectation, []))[1].extend(rows)
    found: dict[_Group, list[Expectation]] = {}
    for expectation, rows in having.values():
        element = min(expectation.elements, key=lambda one: one.index is not None, default=None)  # `a[i]` if any
        group = _Group(tuple(rows), element.vector, element.index is None) if element else _Group(tuple(rows))
        found.setdefault(group, []).append(expectation)
    return found


def _operands(expected: Sequence[Expectation]) -> dict[str, Operand]:
    return {operand.name: operand for expectation in expected for operand in expectation.operands}


def _typed(operand: Operand, statement: Statement) -> str:
    """Its argument: an address as the caller passed it, and a number in the operand's own type."""
    if isinstance(operand, Element):
        value, is_concrete, _ = statement.arguments[operand.vector]
        value = _EACH if operand.index is None else f"{value}[{operand.index}]"
    else:
        value, is_concrete, _ = statement.arguments[operand.name]
    return value if is_concrete or operand.space else f"detail::to<{_scalar(operand)}>({value})"


def _scalar(operand: Operand) -> str:
    """The C++ type in which a test reads a number."""
    return names.scalar(operand.type) if operand.type else "long long"


@lru_cache(maxsize=1024)
def _checker(opcode: str, expected: tuple[Expectation, ...], macro: str) -> Checker:
    """Its name follows from its contents, so that the wrappers with the same tests share it."""
    operands = _operands(expected)
    variables = {name: names.variable(name.replace("[", "_").removesuffix("]")) for name in operands}
    types = ("checks::address" if operand.space else _scalar(operand) for operand in operands.values())
    parameters = tuple(f"{type_} {name}" for type_, name in zip(types, variables.values(), strict=True))
    values = {TARGET: f"{macro}_SM", **variables}
    tests = tuple(test(expectation, opcode, values) for expectation in expected)
    digest = zlib.crc32(repr((parameters, [expectation.test for expectation in expected])).encode()) % 16**6
    return Checker(f"{opcode.replace('::', '_').replace('.', '_')}_{digest:06x}", parameters, tests)


def test(expectation: Expectation, opcode: str, values: Mapping[str, str]) -> Test:
    """`values` has a `checks::address` for each address, and a number for each other operand and for `sm`."""
    condition = expectation.condition({**_SURROUNDINGS, **values})
    variable = values[expectation.inputs[0].name] if expectation.inputs else ""
    are_masks = LANE in expectation.test
    shown = tuple(_shown(operand, values, are_masks) for operand in expectation.operands)
    return Test(opcode, expectation.sentence, condition, expectation.is_about_numbers, variable, shown)


def _shown(operand: Operand, values: Mapping[str, str], is_mask: bool = False) -> Shown:
    if operand.register.startswith("f"):
        notation = "float"
    else:
        notation = "hex" if operand.space or is_mask or operand.bits == 64 else "decimal"
    return Shown(operand.name, values[operand.name], notation)


def watch(wait: Wait, opcode: str, done: str, values: Mapping[str, str]) -> Watch:
    """`values` are as for `test`."""
    shown = tuple(_shown(operand, values) for operand in (wait.address, *wait.values))
    return Watch(opcode, done, shown, names.variable(wait.time_limit.name) if wait.time_limit else "")


def watch_of_case(case: Case, wait: Wait, statement: Statement) -> Watch:
    values = {operand.name: _typed(operand, statement) for operand in (wait.address, *wait.values)}
    return watch(wait, short_opcode(case.leaf.variant), statement.results[wait.done.name], values)
