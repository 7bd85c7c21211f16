"""Makes some rows of a form into calls with constant operands and partly used results.

An ordinary kernel loads every operand and stores every result whole, so it never meets what ptxas does with what it
knows. Here a row gets a call of its own, in which some inputs are literals and only a part of each output is stored.
"""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

from ptxgen.run.bundle import Expectation, Field, Rows
from ptxgen.run.values import codec

_PART_SIZES = (1, 2, 2, 4, 8)  # in bytes; the halves of a word are where ptxas narrows the most


@dataclass(frozen=True)
class ConstantCall:
    row: int
    literals: dict[str, bytes]  # by the name of the input
    parts: dict[str, range]  # for each output, the bytes that are used

    def __str__(self) -> str:
        said = [f"{name} as a constant" for name in self.literals]
        said += [f"bytes {part[0]} to {part[-1]} of {name} used" for name, part in self.parts.items()]
        return ", ".join(said)


def with_constants(rows: Rows, count: int) -> tuple[Rows, list[ConstantCall]]:
    """The calls for the last `count` rows, and the rows as those calls need them."""
    rng = Random(rows.before)
    registers = [field for field in rows.fields if not (field.space or field.surface)]
    inputs = [field for field in registers if field.role != "out"]
    before, expectations, calls = bytearray(rows.before), dict(rows.expectations), []
    for number in range(rows.count)[::-1][:count]:
        start = number * rows.size
        row = rows.before[start : start + rows.size]
        constant = rng.sample(inputs, rng.randint(1, len(inputs))) if inputs else []
        literals = {field.name: field.of(row) for field in inputs if field in constant}
        # An updated operand that is no constant stays in its row, and is used whole.
        outputs = [field for field in registers if field.role == "out" or (field.role == "inout" and field in constant)]
        parts = {field.name: _part(field, rng) for field in outputs}
        for field in outputs:
            # The call stores only its part, so the other bytes have to be right from the start.
            for place in set(range(field.size)).difference(parts[field.name]):
                before[start + field.offset + place] = rows.after[start + field.offset + place]
        calls.append(call := ConstantCall(number, literals, parts))
        expectations[number] = expectations.get(number, Expectation()).model_copy(update={"call": str(call)})
    return rows.model_copy(update={"before": bytes(before), "expectations": expectations}), calls


def _part(field: Field, rng: Random) -> range:
    """A float is not cut up, since a NaN or an approximation may differ in any byte."""
    held = codec(field.type)
    least = held.size // held.lanes if held.format else 1
    size = rng.choice([field.size, *(size for size in _PART_SIZES if least <= size < field.size)])
    start = rng.randrange(field.size // size) * size
    return range(start, start + size)
