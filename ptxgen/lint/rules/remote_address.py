"""An address in another block's shared memory is given to a form that works on the block's own.

``mapa`` gives the address of an object's twin in another block of the cluster. Only the ``shared::cluster`` forms
take one, and a barrier there can be arrived at, but not waited on or asked for its state. The rule follows the
address within one function. It is a warning, since the rank may be the block's own.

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

from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.lint.operations import Operation
from ptxgen.scan import functions
from ptxgen.spec.model import Form

_CUDA_MAPPERS = ("map_shared_rank", "__cluster_map_shared_rank")


def check(file: File) -> Iterator[Fault]:
    maps_in_cxx = _CUDA_MAPPERS[0] in file.source.text
    if not (maps_in_cxx or any(operation.facts("remote") for operation in file.operations)):
        return
    for operation in file.operations:
        if (names := _own_block_operands(operation)) and any(_is_remote(file, operation, name) for name in names):
            yield Fault(
                WARNING,
                operation.offset,
                f"{operation.name} works on the block's own shared memory, but its address is mapped to another block",
                "use a form with .shared::cluster (space_cluster), if the instruction has one",
                operation.asm,
            )


def _own_block_operands(operation: Operation) -> set[str]:
    def of(form: Form) -> set[str]:
        operands = form.operands.values()
        own = {operand.name for operand in operands if operand.space == "shared" and operand.role == "in"}
        # With its result thrown away, a generic form may reach another block.
        is_sunk = operation.instruction and "_" in operation.instruction.statement.operands
        return own if is_sunk else own | {name for fact in form.facts("own_block") for name in fact.operands}

    return set.intersection(*map(of, operation.forms))


def _is_remote(file: File, operation: Operation, name: str) -> bool:
    function = file.function_at(operation.site)
    nearby = file.operations_in(function) if function else [o for o in file.operations if o.site == operation.site]
    mappers = [(other, result) for other in nearby for fact in other.facts("remote") for result in fact.operands]
    register = operation.register(name)
    for mapper, result in mappers:
        if register and mapper.analysis is operation.analysis and mapper.register(result) == register:
            return mapper.offset < operation.offset
    span = operation.expression(name)
    if not (function and span and (address := function.expression(*span))):
        return False
    calls = {mapper.call for mapper, _ in mappers}
    results = (mapper.expression(result) for mapper, result in mappers if mapper.site < operation.site)
    variables = {file.source.text[slice(*result)].strip() for result in results if result}
    return any(
        node in calls
        or functions.text(node) in variables
        or (node.type == "call_expression" and functions.callee(node).endswith(_CUDA_MAPPERS))
        for node in function.origins(address)
    )
