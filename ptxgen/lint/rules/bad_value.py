"""An operand has a value that its instruction does not allow.

Each spec states what it ``expects`` of its operands: ranges, multiples, alignments, and that a mask holds the
caller's lane. ptxas checks few of those, and none once the value is in a register. The rule follows constants, the
low bits of addresses and the thread's index through compiled PTX. In source text it sees the constants that are given
outright.

It is an error if the value is wrong in every thread that runs the instruction, and a warning if it is so in some.
The rule tries the whole first warp. If launch bounds tell that there are later warps, it tries the first and the last
thread of each.

Bad:

.. code-block:: cuda

   __global__ void meet() {
     const unsigned barrier = 17;
     asm volatile("bar.sync %0, 128;" :: "r"(barrier) : "memory");
   }

Good:

.. code-block:: cuda

   __global__ void meet() {
     const unsigned barrier = 7;
     asm volatile("bar.sync %0, 128;" :: "r"(barrier) : "memory");
   }
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ptxgen.core.expectations import Expectation
from ptxgen.core.expects_syntax import LANE
from ptxgen.core.expects_values import LowBits
from ptxgen.kernel import paths, threads
from ptxgen.kernel.graph import Kernel, Step
from ptxgen.kernel.threads import EVERY, WARP, Threads
from ptxgen.kernel.values import Value
from ptxgen.lint.model import ERROR, WARNING, StepFault

_MOST_LOW_BITS = 10  # no alignment is stricter

_Known = tuple[tuple[str, int | LowBits], ...]


def check_kernel(kernel: Kernel) -> Iterator[StepFault]:
    for step in kernel.doing(lambda action: action.expectations):
        for expectation in step.action.expectations:
            if fault := _fault(kernel, step, expectation):
                yield fault


def _fault(kernel: Kernel, step: Step, expectation: Expectation) -> StepFault | None:
    """Tries some of the threads that run the step, and the others only if all of those fail."""
    given = {operand.name: step.value(operand.name) for operand in expectation.operands}
    if not any(value.low_bits for value in given.values()):
        return None
    asks_lane = kernel.size and LANE in expectation.test

    def known(thread: int) -> _Known:
        return (*_known(given, thread), *([(LANE, thread % WARP)] if asks_lane else []))

    def failing_among(chosen: Threads) -> Threads:
        return sum(1 << thread for thread in threads.members(chosen) if _fails(expectation, known(thread)))

    differs = asks_lane or any(len(value.samples) > 1 or value.exact not in (0, EVERY) for value in given.values())
    running = step.threads if differs else 1 << threads.lowest(step.threads)
    tried, *later = (running & warp for warp in threads.groups(running, WARP))
    for warp in later if kernel.size < threads.MOST else ():
        tried |= 1 << threads.lowest(warp) | 1 << warp.bit_length() - 1
    failing = failing_among(tried)
    is_general = failing == tried and failing_among(running) == running
    if failing and not is_general:  # a condition that was not followed may keep just those threads away
        failing &= paths.surely_run(kernel, step)
    if not failing:
        return None
    thread = threads.lowest(failing)
    found = " and ".join(f"{name} {_words(value)}" for name, value in known(thread) if name in given)
    where = "" if is_general else f" in thread {thread}"
    message = f"in {step.name}, {expectation.sentence}, but {found}{where}"
    return StepFault(ERROR if is_general else WARNING, step, message, "the result is undefined; correct the operand")


def _known(given: dict[str, Value], thread: int) -> Iterator[tuple[str, int | LowBits]]:
    for name, value in given.items():
        sample, width = value.samples[thread % len(value.samples)], min(value.low_bits, _MOST_LOW_BITS)
        if value.exact >> thread & 1:
            yield name, sample
        elif width:
            yield name, LowBits(sample % 2**width, width)


@lru_cache(maxsize=16384)
def _fails(expectation: Expectation, known: _Known) -> bool:
    return expectation.holds(dict(known)) is False


def _words(value: int | LowBits) -> str:
    return f"is {value}" if isinstance(value, int) else f"is {value.value} more than a multiple of {2**value.width}"
