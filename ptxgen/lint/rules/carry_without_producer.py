"""An instruction or a wrapper reads the carry flag, and nothing has written it.

The flag then holds whatever some earlier code left, and nothing fails to compile. It is an error in a kernel that
calls nothing before that point which could write the flag. In any other function the caller may have written it, so
it is a warning, and only if the reader is not the first instruction of its statement or nothing in the file starts a
chain. There is a warning too where a link in the middle of a chain lacks ``.cc``, so that the next gets an old carry.

Bad:

.. code-block:: cuda

   __global__ void sum(unsigned* words) { words[4] = ptxgen::addc(words[1], words[3]); }

Good:

.. code-block:: cuda

   __global__ void sum(unsigned* words) {
     unsigned low = ptxgen::add_cc(words[0], words[2]), high = ptxgen::addc(words[1], words[3]);
     words[4] = low, words[5] = high;
   }
"""

from __future__ import annotations

import bisect
from collections.abc import Iterator

from ptxgen.lint.bodies import Body
from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.lint.operations import Operation
from ptxgen.source import conditions


def check(file: File) -> Iterator[Fault]:
    if not any(operation.takes_carry for operation in file.operations):
        return
    starts_chains = any(link.gives_carry and not link.takes_carry_from_outside for link in file.operations)
    for body in file.bodies:
        links = [operation for operation in body.operations if operation.forms[0].carry_flag]
        call_ends = sorted(call.end_byte for call in body.opaque_calls)
        for position, reader in enumerate(links):
            if not reader.takes_carry:
                continue
            earlier = (links[index] for index in reversed(range(position)))
            previous = next((link for link in earlier if not _are_alternatives(link, reader, body)), None)
            if previous and previous.gives_carry:
                continue
            if bisect.bisect(call_ends, previous.end if previous else 0) < bisect.bisect(call_ends, reader.end):
                continue
            if previous:
                yield from _broken_chain(previous, reader)
            elif severity := _severity(reader, body, starts_chains):
                message = f"{reader.name} reads the carry flag, which nothing before it writes"
                advice = "start the chain with a form that has .cc and reads no carry"
                yield Fault(severity, reader.offset, message, advice, reader.asm)


def _are_alternatives(earlier: Operation, later: Operation, body: Body) -> bool:
    if conditions.contradict(earlier.conditions, later.conditions):
        return True
    return body.function.are_alternatives(earlier.site, later.site)


def _severity(reader: Operation, body: Body, starts_chains: bool) -> str | None:
    if body.function.is_kernel and not body.function.around(reader.site, "lambda_expression"):
        return WARNING if reader.is_in_helper else ERROR
    is_inner = reader.asm and reader.analysis and reader.instruction is not reader.analysis.instructions[0]
    return WARNING if is_inner or not starts_chains else None


def _broken_chain(previous: Operation, reader: Operation) -> Iterator[Fault]:
    links = previous, reader
    if not any(link.is_in_helper or (link.instruction and link.instruction.statement.guard) for link in links):
        message = f"{previous.name} writes no carry, so the {reader.name} after it reads the same one again"
        yield Fault(WARNING, previous.offset, message, "use its form with .cc", previous.asm)
