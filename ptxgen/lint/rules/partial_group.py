"""Only a part of a warp or a warpgroup runs an instruction that needs all of it.

``setmaxnreg`` and ``wgmma`` need the 128 threads of a warpgroup, and ``mma``, ``ldmatrix`` and the loads of tensor
memory are among those that need the 32 of a warp. The rule also reports launch bounds that leave no room for a
warpgroup. It needs compiled PTX, and a block with one dimension.

Bad:

.. code-block:: cuda

   __global__ void __launch_bounds__(256, 1) share() {
     if (threadIdx.x < 96) ptxgen::setmaxnreg_dec<40>();
   }

Good:

.. code-block:: cuda

   __global__ void __launch_bounds__(256, 1) share() {
     if (threadIdx.x < 128) ptxgen::setmaxnreg_dec<40>();
   }
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ptxgen.core.expects_syntax import WHOLE_WARP
from ptxgen.kernel import threads
from ptxgen.kernel.graph import Kernel, Step
from ptxgen.lint.model import WARNING, StepFault


def check_kernel(kernel: Kernel) -> Iterator[StepFault]:
    if not (kernel.size and kernel.is_entry):
        return
    # The warps of a warpgroup may each have the instruction in a branch of their own.
    alike: dict[str, list[Step]] = defaultdict(list)
    for step in kernel.with_fact("together", "warpgroup"):
        alike[step.name].append(step)
    for name, steps in alike.items():
        if kernel.size < threads.GROUPS["warpgroup"]:
            message = f"{name} needs a whole warpgroup, but a block has at most {kernel.size} threads"
            yield StepFault(WARNING, steps[0], message, "give the block at least 128 threads")
        else:
            yield from _partial(steps, "warpgroup", kernel)
    for step in kernel.doing(lambda action: any(own.test == WHOLE_WARP for own in action.expectations)):
        yield from _partial([step], "warp", kernel)


def _partial(steps: list[Step], group: str, kernel: Kernel) -> Iterator[StepFault]:
    running, size = threads.union(step.threads for step in steps), threads.GROUPS[group]
    for whole in threads.groups(running, size):
        if absent := whole & threads.first(kernel.size) & ~running:
            step = next(step for step in steps if step.threads & whole)
            message = (
                f"{step.name} needs a whole {group}, but thread {threads.lowest(absent)} never runs it, "
                f"and thread {threads.lowest(whole & running)} does"
            )
            yield StepFault(WARNING, step, message, f"choose its threads in multiples of {size}")
            return
