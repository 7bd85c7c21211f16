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

from ptxgen.lint.bodies import Body
from ptxgen.lint.file import CLUSTER_MAPPER, File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.lint.operations import Operation
from ptxgen.source import tree


def check(file: File) -> Iterator[Fault]:
    if not (CLUSTER_MAPPER in file.source.text or any(operation.facts("remote") for operation in file.operations)):
        return
    for operation in (*_within_statements(file), *(found for body in file.bodies for found in _within_function(body))):
        yield Fault(
            WARNING,
            operation.offset,
            f"{operation.name} works on the block's own shared memory, but its address is mapped to another block",
            "use a form with .shared::cluster (space_cluster), if the instruction has one",
            operation.asm,
        )


def _own_block_operands(operation: Operation) -> set[str]:
    own = {operand.name for operand in operation.addresses() if operand.space == "shared"}
    # With its result thrown away, a generic form may reach another block.
    if operation.instruction and "_" in operation.instruction.statement.operands:
        return own
    for_each_form = (
        {name for fact in form.facts("own_block") for name in fact.operands}
        | {operand.name for operand in form.operands.values() if operand.space == "shared" and operand.role == "in"}
        for form in operation.forms
    )
    return set.intersection(*for_each_form)


def _within_statements(file: File) -> Iterator[Operation]:
    """Follows mapped addresses from register to register."""
    remote: dict[object, set[str]] = {}
    for operation in file.operations:
        if not ((analysis := operation.analysis) and (instruction := operation.instruction)):
            continue
        registers = remote.setdefault(analysis, set())
        if registers and any(operation.register(name) in registers for name in _own_block_operands(operation)):
            yield operation
        read, written = (set(analysis.registers(" ".join(instruction.texts(role)))) for role in ("in", "out"))
        if operation.facts("remote") or (operation.forms[0].effect == "pure" and registers & read):
            registers |= written
        else:
            registers -= written


def _within_function(body: Body) -> Iterator[Operation]:
    calls: set[object] = set()  # those that give a mapped address
    variables: set[str] = set()  # those that hold one so far
    for operation in body.operations:
        if any(
            node in calls
            or tree.text(node) in variables
            or (node.type == "call_expression" and tree.callee(node).endswith(CLUSTER_MAPPER))
            for name in _own_block_operands(operation)
            for node in body.origins(operation, name)
        ):
            yield operation
        for fact in operation.facts("remote"):
            calls.add(operation.call)
            results = filter(None, (body.expression(operation, name) for name in fact.operands))
            variables.update(map(tree.text, results))
