"""An address is of another state space than the instruction takes.

A C++ pointer is a generic address. An instruction with ``.shared`` takes an offset into shared memory, which
``__cvta_generic_to_shared`` gives, and one with no state space or with ``.global`` cannot use that offset. Nothing
fails to assemble either way.

The rule follows an address back to a ``__shared__`` variable, a kernel's parameter or the conversion. It is a
warning, since a GPU may happen to ignore the bits in which the two differ. Wrappers convert pointers
themselves.

Bad:

.. code-block:: cuda

   __global__ void clear() {
     __shared__ unsigned cell;
     asm volatile("st.shared.u32 [%0], 0;" :: "l"(&cell) : "memory");
   }

Good:

.. code-block:: cuda

   __global__ void clear() {
     __shared__ unsigned cell;
     asm volatile("st.shared.u32 [%0], 0;" :: "l"(__cvta_generic_to_shared(&cell)) : "memory");
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.kernel.graph import Action, Kernel
from ptxgen.kernel.values import PASSED
from ptxgen.lint.model import WARNING, StepFault


def check_kernel(kernel: Kernel) -> Iterator[StepFault]:
    for step in kernel.doing(lambda action: action.effect == "memory"):
        for name, operand in step.action.operands.items():
            taken, value = operand.space, step.value(name)
            if taken in ("shared", "cluster") and value.window == "generic" and value.buffer:
                message = f"{step.name} takes an address in shared memory, and gets a generic pointer"
                yield StepFault(WARNING, step, message, "convert it with __cvta_generic_to_shared")
            elif taken in ("shared", "cluster") and value.window in (PASSED, "global"):
                message = f"{step.name} takes an address in shared memory, and gets a pointer to global memory"
                yield StepFault(WARNING, step, message, "use a form with .global, or a __shared__ variable")
            elif taken in ("generic", "global") and value.window == "shared" and _reaches_global_memory(step.action):
                message = f"{step.name} takes a {taken} address, and gets one in shared memory"
                yield StepFault(WARNING, step, message, "use a form with .shared")
            elif taken == "global" and value.window == "generic" and value.buffer and value.buffer.space == "shared":
                message = f"{step.name} takes a global address, and gets a pointer to shared memory"
                yield StepFault(WARNING, step, message, "use a form with no state space")


def _reaches_global_memory(action: Action) -> bool:
    """An instruction that knows only shared memory has no other use for the address."""
    return any("global" in slot.values for slot in action.forms[0].variant.product.slots.values())
