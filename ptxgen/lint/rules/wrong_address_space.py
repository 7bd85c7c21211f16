"""An address is of another state space than the instruction takes.

A C++ pointer is a generic address. An instruction with ``.shared`` takes an offset into shared memory, which
``__cvta_generic_to_shared`` gives, and one with no state space or with ``.global`` cannot use that offset. Nothing
fails to assemble either way.

The rule follows an address within one function, back to a ``__shared__`` variable or to the conversion. It is a
warning, since a GPU may happen to ignore the bits in which the two differ. Wrappers convert pointers themselves.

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

from tree_sitter import Node

from ptxgen.core.operands import Operand
from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.lint.operations import Operation
from ptxgen.source import addresses, tree
from ptxgen.source.functions import Function

_TO_SHARED, _FROM_SHARED = "__cvta_generic_to_shared", "__cvta_shared_to_generic"


def check(file: File) -> Iterator[Fault]:
    converts, declares = _TO_SHARED in file.source.text, "__shared__" in file.source.text
    for operation in file.operations if converts or declares else ():
        for operand in operation.addresses() if operation.instruction and operation.instruction.lines_up else ():
            if operand.space in ("shared", "cluster"):
                if declares and _is_pointer_to_shared(*_origins(file, operation, operand)):
                    message = f"{operation.name} takes an address in shared memory, and gets a generic pointer"
                    yield Fault(WARNING, operation.offset, message, f"convert it with {_TO_SHARED}", operation.asm)
            elif operand.space in ("generic", "global") and converts and _reaches_global_memory(operation):
                calls = (tree.callee(node) for node in _origins(file, operation, operand)[1])
                if next((name for name in calls if name in (_TO_SHARED, _FROM_SHARED)), None) == _TO_SHARED:
                    message = f"{operation.name} takes a {operand.space} address, and gets one in shared memory"
                    yield Fault(WARNING, operation.offset, message, "use a form with .shared", operation.asm)


def _origins(file: File, operation: Operation, operand: Operand) -> tuple[Function | None, list[Node]]:
    span = operation.expression(operand.name)
    function = file.function_at(operation.site) if span else None
    return function, list(addresses.origins(function, function.expression(*span))) if function and span else []


def _is_pointer_to_shared(function: Function | None, origins: list[Node]) -> bool:
    """Whether they end at the address of a shared variable, and nothing on the way may convert it."""
    calls = (tree.callee(node) for node in origins if node.type == "call_expression")
    if not (function and origins and all(name.endswith("_cast") for name in calls)):
        return False
    variable = function.variable(origins[-1])
    if not variable or "__shared__" not in variable.specifiers or variable.is_indirect:
        return False
    last_step = origins[-2].type if origins[1:] else ""  # `&cell` is an address, and `offsets[i]` a value
    return last_step == "pointer_expression" or (bool(variable.dimensions) and last_step != "subscript_expression")


def _reaches_global_memory(operation: Operation) -> bool:
    """An instruction that knows only shared memory has no other use for the address."""
    return any("global" in slot.values for slot in operation.forms[0].variant.product.slots.values())
