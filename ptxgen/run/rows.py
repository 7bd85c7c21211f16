"""Makes the rows of a form: its worked cases, and then random inputs with what its reference makes of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any

from ptxgen.core import expectations
from ptxgen.core.expectations import Element
from ptxgen.core.operands import Operand
from ptxgen.core.references import Bits, Case, Given, Program
from ptxgen.errors import InputError, Invalid, Location, located
from ptxgen.run import bundle, evaluator, exact, samples
from ptxgen.run.bundle import HANDLE_BYTES, MEMORY_BYTES, WARP, Expectation, Field, Rows
from ptxgen.run.evaluator import Scope, Undefined
from ptxgen.run.functions import as_list
from ptxgen.run.values import Codec, Image, Memory, codec, is_known
from ptxgen.spec.references import LANE

MEMORY_ROWS = 48  # the most for a form with an address or an image; that many slots fit in a kernel's parameters
MAX_DRAWS = 200  # for one row, until the assumptions hold
TOLERANCE = "tolerance"

Contents = dict[str, bytes | Memory]  # of a row, by operand


@dataclass(frozen=True)
class _Row:
    before: Contents
    after: Contents
    expectation: Expectation | None = None


@dataclass(frozen=True)
class Recipe:
    """All that the rows of a form depend on."""

    operands: tuple[Operand, ...]  # those that the kernel passes
    known: tuple[tuple[str, str | int], ...]  # the modifiers that the programs read, and the immediates
    reference: Program | None
    inputs: Program | None
    cases: tuple[Case, ...]
    count: int  # of random rows
    constant_calls: int = 0  # how many rows get a call of their own; see `constants`
    is_sample: bool = False  # the rows are inputs alone, for a kernel that has something else to compare with
    expected: tuple[expectations.Expectation, ...] = ()  # what the form expects of its numbers

    @cached_property
    def codecs(self) -> dict[str, Codec]:
        return {operand.name: codec(self._held_as(operand)) for operand in self.operands}

    @cached_property
    def opaque(self) -> set[str]:
        """The operands in a format that references cannot compute with, such as s2f6. Cases can give their bits."""
        return {operand.name for operand in self.operands if operand.type and not is_known(operand.type.name)}

    def _held_as(self, operand: Operand) -> str:
        if operand.space and operand.role == "out":
            return f"u{operand.bits}"
        if operand.type is None:
            return "u8"
        return f"b{operand.type.bits}" if operand.name in self.opaque else operand.type.name

    @cached_property
    def _has_address(self) -> bool:
        return any(map(_is_address, self.operands))

    @cached_property
    def is_assumed_away(self) -> bool:
        """Whether an `assume` fails before the reference, or what shapes a sample, has looked at any register."""
        try:
            if program := self.inputs if self.is_sample else self.reference:
                evaluator.run(program, Scope(dict(self.known), {}, Random(0)))
        except Undefined:
            return True
        except InputError:
            pass  # it has come to an operand
        return False

    @cached_property
    def judging(self) -> Recipe:
        """Without a reference that cannot judge this form."""
        return replace(self, reference=None) if self.opaque or self.is_assumed_away else self

    def rows(self) -> Rows:
        rng = Random(repr((self.known, [operand.name for operand in self.operands])))
        made = [row for case in self.cases for row in self._worked(case, rng)]
        if self.is_sample:
            where = self.inputs.places[0] if self.inputs else None
            drawn = (self._any_inputs(rng, where, row % WARP) for row in range(self.count))
            made = [_Row(contents, contents) for contents in drawn]
        elif self.reference:
            made.append(self._random(self.reference, rng, 0))
            uses_memory = any(isinstance(content, Memory) for content in made[-1].before.values())
            count = self.count if not uses_memory else MEMORY_ROWS if self._has_address else WARP
            made += [self._random(self.reference, rng, self._lane(n)) for n in range(1, count)]
        if self._has_address and len(made) % 2:
            made.append(made[-1])  # blocks run in clusters of two
        fields, size = self._layout(made[0].before)
        return Rows(
            fields=fields,
            size=size,
            before=b"".join(_packed(fields, size, row.before) for row in made),
            after=b"".join(_packed(fields, size, row.after) for row in made),
            expectations={n: row.expectation for n, row in enumerate(made) if row.expectation},
        )

    def _lane(self, row: int) -> int:
        return 0 if self._has_address else row % WARP

    def _drawn(self, rng: Random, lane: int) -> Contents:
        contents: Contents = {}
        earlier: dict[tuple[Codec, int], bytes] = {}
        for operand in self.operands:
            held, count = self.codecs[operand.name], operand.count or 1
            if operand.role == "out":
                contents[operand.name] = bytes(held.size * count)
                continue
            count = MEMORY_BYTES // held.size if _is_address(operand) else count
            # Comparisons turn on equal operands, which chance alone would not bring.
            repeated = earlier.get((held, count)) if rng.randrange(8) == 0 else None
            data = earlier[held, count] = repeated or samples.draw(rng, held, count)
            contents[operand.name] = Memory(held, bytearray(data)) if _is_address(operand) else data
        self._fit(contents, lane, rng)
        if self.inputs:
            scope = self._scope(contents, lane, rng)
            drawn = dict(scope.values)
            evaluator.run(self.inputs, scope)
            changed = [name for name in contents if name in drawn and scope.values[name] is not drawn[name]]
            contents |= {name: self._stored(name, scope.values[name], self.inputs) for name in changed}
        if self._broken(contents, lane):
            raise Undefined
        return contents

    def _broken(self, contents: Contents, lane: int) -> list[expectations.Expectation]:
        if not self.expected:
            return []
        values = self._scope(contents, lane, _NO_DRAWS).values
        vectors = {name: value for name, value in values.items() if isinstance(value, list)}
        return expectations.broken(self.expected, {**values, **expectations.elements(vectors)})

    def _fit(self, contents: Contents, lane: int, rng: Random) -> None:
        """Draws again for the operands that break an expectation, from the edges of its test and between them."""
        for _ in range(MAX_DRAWS):
            if not (broken := self._broken(contents, lane)):
                return
            edges = broken[0].edges
            for operand in broken[0].inputs:
                number = rng.choice(edges) if rng.randrange(4) == 0 else rng.randint(0, edges[-1] // 2)
                name, index = (
                    (operand.vector, operand.index or 0) if isinstance(operand, Element) else (operand.name, 0)
                )
                held, before = self.codecs[name], contents[name]
                assert isinstance(before, bytes)
                contents[name] = (
                    before[: index * held.size] + held.encode(number, 1) + before[(index + 1) * held.size :]
                )

    def _scope(self, contents: Contents, lane: int, rng: Random) -> Scope:
        values: dict[str, Any] = {LANE: lane, **dict(self.known)}
        registers = {}
        for operand in self.operands:
            if isinstance(content := contents[operand.name], Memory):
                values[operand.name] = content
                continue
            registers[operand.name] = (held := self.codecs[operand.name], content)
            if operand.role != "out":
                numbers = held.decode(content)
                values[operand.name] = numbers if len(numbers) > 1 or operand.count else numbers[0]
        return Scope(values, registers, rng)

    def _stored(self, name: str, value: Any, program: Program) -> bytes | Memory:
        operand = next(operand for operand in self.operands if operand.name == name)
        if isinstance(value, Image) and operand.bits == 64 and operand.role == "in" and not operand.space:
            return value
        try:
            if _is_address(operand) or any(isinstance(part, Memory) for part in as_list(value)):
                raise Invalid(f"memory is read and written by element, as in {name}[0]")
            return self.codecs[name].encode(value, operand.count or 1)
        except Invalid as error:
            raise InputError.of(f"cannot assign to {name}: {error}", program.places[0]) from None

    def _random(self, reference: Program, rng: Random, lane: int) -> _Row:
        for _ in range(MAX_DRAWS):
            try:
                return self._computed(reference, self._drawn(rng, lane), lane)
            except Undefined:
                continue
        message = f"none of {MAX_DRAWS} random inputs met the assumptions; make suitable ones under 'inputs'"
        raise InputError.of(message, reference.places[0])

    def _computed(self, reference: Program, before: Contents, lane: int) -> _Row:
        after = _copied(before)
        evaluator.run(reference, scope := self._scope(after, lane, _NO_DRAWS))
        bounds = {}
        for name in (operand.name for operand in self.operands if operand.role != "in"):
            if scope.values.get(name) is None:
                raise InputError.of(f"the reference gives the output {name} no value", reference.places[0])
            after[name] = self._stored(name, scope.values[name], reference)
            if TOLERANCE in reference.assigns and TOLERANCE in scope.values and self.codecs[name].format:
                with located(reference.places[0]):
                    bounds[name] = _bounds(scope.values[name], scope.values[TOLERANCE])
        return _Row(self._poisoned(before, after), after, Expectation(bounds=bounds) if bounds else None)

    def _poisoned(self, before: Contents, after: Contents) -> Contents:
        """Each output starts as the opposite of what is expected, so that a kernel cannot pass by leaving it alone."""
        poisoned = dict(before)
        for operand in self.operands:
            if operand.role == "out" and isinstance(expected := after[operand.name], bytes):
                mask = 1 if self.codecs[operand.name].name == "pred" else 0xFF
                poisoned[operand.name] = bytes(byte ^ mask for byte in expected)
        return poisoned

    def _worked(self, case: Case, rng: Random) -> Iterator[_Row]:
        """Every lane of a warp gets the case's inputs. All are judged, unless the case names one."""
        lanes = range(1 if self._has_address else WARP)
        judged = [_whole(case.inputs[LANE])] if LANE in case.inputs else lanes
        if judged[0] not in lanes:
            raise InputError.of(f"{LANE} must be from 0 to {lanes[-1]} for these forms", case.where)
        with located(case.where):
            before = self._given(self._any_inputs(rng, case.where), case.inputs)
            after = self._given(_copied(before), case.outputs)
        writable = [
            operand.name
            for operand in self.operands
            if operand.role != "in" or (isinstance(before[operand.name], Memory) and not operand.const)
        ]
        for lane in lanes:
            ignored = [name for name in writable if name not in case.outputs or lane not in judged]
            yield _Row(self._poisoned(before, after), after, Expectation(case=case.where, ignored=ignored))

    def _any_inputs(self, rng: Random, where: Location | None, lane: int = 0) -> Contents:
        for _ in range(MAX_DRAWS):
            try:
                return self._drawn(rng, lane)
            except Undefined:
                continue
        raise InputError.of(f"none of {MAX_DRAWS} random inputs met the assumptions under 'inputs'", where)

    def _given(self, contents: Contents, values: Mapping[str, Sequence[Given]]) -> Contents:
        for name, content in contents.items():
            if name in self.opaque and not all(isinstance(value, Bits) for value in values.get(name, ())):
                raise Invalid(f"ptxgen does not know the number format of {name}; give its bits in hexadecimal")
            if name in values and isinstance(content, Memory):
                if len(data := _spelled_out(content.codec, values[name])) > len(content.data):
                    raise Invalid(f"the memory of {name} has only {len(content.data)} bytes")
                content.data[: len(data)] = data
            elif name in values and isinstance(content, bytes):
                if len(data := _spelled_out(self.codecs[name], values[name])) != len(content):
                    raise Invalid(f"{name} has {len(content)} bytes, and the values for it make {len(data)}")
                contents[name] = data
        return contents

    def contradicted(self) -> Iterator[tuple[Case, str]]:
        """The cases that the reference disagrees with, each with what the reference gives."""
        for case in self.cases if self.reference else ():
            assert self.reference
            lane = _whole(case.inputs.get(LANE, [0]))
            row = list(self._worked(case, Random(0)))[lane]
            try:
                computed = self._computed(self.reference, row.before, lane)
            except Undefined:
                continue
            for name in case.outputs:
                held, (stated, got) = self.codecs[name], (_bytes(side.after[name]) for side in (row, computed))
                if not held.agree(stated, got, computed.expectation.bounds.get(name) if computed.expectation else None):
                    yield case, f"{name} = {held.show(got)}"

    def _layout(self, contents: Contents) -> tuple[list[Field], int]:
        fields, offset = [], 0
        for operand in self.operands:
            content = contents[operand.name]
            size = len(_bytes(content))
            offset += -offset % min(32, 1 << (size - 1).bit_length())
            fields.append(
                Field(
                    name=operand.name,
                    type=(content.codec if isinstance(content, Memory) else self.codecs[operand.name]).name,
                    offset=offset,
                    size=size,
                    role=operand.role,
                    space=operand.space if _is_address(operand) else None,
                    surface=_surface(content) if isinstance(content, Image) else None,
                )
            )
            offset += size
        return fields, max(offset + -offset % 32, 32)


_NO_DRAWS = Random(0)  # a reference cannot call a function that draws


def _is_address(operand: Operand) -> bool:
    return bool(operand.space) and operand.role == "in"


def _whole(values: Sequence[Given]) -> int:
    """The one integer that a case gives for an immediate or the lane."""
    match values:
        case [Bits(number) | int(number)]:
            return number
    return -1 << 63


def immediate(case: Case, operand: Operand) -> int:
    return _whole(case.inputs[operand.name]) if operand.name in case.inputs else operand.sample


def _spelled_out(held: Codec, values: Sequence[Given]) -> bytes:
    """A number is one lane. Bits in hexadecimal are one whole element, with all its lanes."""
    lanes = []
    for value in values:
        if isinstance(value, Bits):
            if value.pattern >> held.width * held.lanes:
                raise Invalid(f"{value.pattern:#x} does not fit in a {held.name}")
            lanes += held.split(value.pattern.to_bytes(held.size, "little"))
        elif held.format or -(1 << held.width - 1) <= value < 1 << held.width:
            lanes.append(held.bits(value))
        else:
            raise Invalid(f"{value} does not fit in a {held.name}")
    if len(lanes) % held.lanes:
        raise Invalid(f"a {held.name} takes a list of {held.lanes} numbers, or its bits in hexadecimal")
    return held.join(lanes)


def _bounds(value: Any, tolerance: Any) -> list[tuple[float, float] | None]:
    numbers, errors = as_list(value), as_list(tolerance)
    if len(errors) not in (1, len(numbers)) or not all(isinstance(error, exact.Number) for error in errors):
        raise Invalid("the tolerance must be one number, or one for each lane")
    found = []
    for number, error in zip(numbers, errors * (len(numbers) // len(errors)), strict=True):
        low, high = (exact.rounded(exact.add(number, step), exact.FORMATS["f64"]) for step in (-error, error))
        found.append((low, high) if error > 0 and math.isfinite(low) and math.isfinite(high) else None)
    return found


def _copied(contents: Contents) -> Contents:
    return {name: content if isinstance(content, bytes) else content.copy() for name, content in contents.items()}


def _bytes(content: bytes | Memory) -> bytes:
    if isinstance(content, bytes):
        return content
    return bytes(HANDLE_BYTES if isinstance(content, Image) else 0) + content.data


def _packed(fields: Sequence[Field], size: int, contents: Contents) -> bytes:
    row = bytearray(size)
    for field in fields:
        if len(data := _bytes(contents[field.name])) != field.size:
            raise Invalid(f"{field.name} must be the same kind of image in every row")
        row[field.offset : field.offset + field.size] = data
    return bytes(row)


def _surface(image: Image) -> bundle.Surface:
    return bundle.Surface(
        extent=image.extent,
        axes=image.axes,
        layered=image.layered,
        texel_bytes=image.channels * image.codec.size,
        channel_bytes=min(image.codec.size, 4),
    )
