"""An address in another block's shared memory is given to a form that works on the block's own.

``mapa`` gives the address of an object's twin in another block of the cluster. Only the ``shared::cluster`` forms
take one, and a barrier there can be arrived at, but not waited on or asked for its state. It is a warning, since the
rank may be the block's own.

Bad:

.. code-block:: cuda

   __global__ void tell(unsigned other) {
     __shared__ ptxgen::uint64_t gate;
     ptxgen::mbarrier_arrive(ptxgen::mapa(&gate, other));
   }

Good:

.. code-block:: cuda

   __global__ void tell(unsigned other) {
     using namespace ptxgen;
     __shared__ uint64_t gate;
     mbarrier_arrive(sem_release, scope_cluster, space_cluster, mapa(space_cluster, &gate, other));
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.kernel.graph import Kernel, Step
from ptxgen.lint.model import WARNING, StepFault


def check_kernel(kernel: Kernel) -> Iterator[StepFault]:
    for step in kernel.doing(lambda action: action.effect == "memory"):
        if any(step.value(name).is_remote and _is_own_block(step, name) for name in step.action.operands):
            message = f"{step.name} works on the block's own shared memory, but its address is mapped to another block"
            advice = "use a form with .shared::cluster (space_cluster), if the instruction has one"
            yield StepFault(WARNING, step, message, advice)


def _is_own_block(step: Step, operand: str) -> bool:
    if step.action.operands[operand].space == "shared":
        return True
    # With its result thrown away, a generic form may reach another block.
    is_named = any(operand in fact.operands for fact in step.action.facts.get("own_block", ()))
    return is_named and not step.action.discards_result
