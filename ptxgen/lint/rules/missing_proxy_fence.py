"""A bulk copy follows ordinary accesses to its buffer, with no proxy fence between them.

Bulk copies reach shared memory through the asynchronous proxy, and a barrier does not order that against ordinary
loads and stores. Without ``fence.proxy.async`` a copy may send stale data, or overwrite a buffer that is still being
read.

The rule follows a ``__shared__`` variable within one function, around loops too. It is silent if a call that it
cannot see into stands between the two, and it is a warning, since the accesses may be to another part of the buffer.

Bad:

.. code-block:: cuda

   __global__ void send(float* to) {
     __shared__ alignas(16) float tile[128];
     tile[threadIdx.x] = 1;
     __syncthreads();
     if (threadIdx.x == 0) ptxgen::cp_async_bulk(ptxgen::space_global, ptxgen::space_shared, to, tile, 512);
   }

Good:

.. code-block:: cuda

   __global__ void send(float* to) {
     __shared__ alignas(16) float tile[128];
     tile[threadIdx.x] = 1;
     ptxgen::fence_proxy_async();
     __syncthreads();
     if (threadIdx.x == 0) ptxgen::cp_async_bulk(ptxgen::space_global, ptxgen::space_shared, to, tile, 512);
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.scan import functions
from ptxgen.scan.functions import Function


def check(file: File) -> Iterator[Fault]:
    for operation, fact, function in file.with_fact("proxy"):
        for name in fact.operands:
            operand, span = operation.operand(name), operation.expression(name)
            if not (operand and span and (address := function.expression(*span))):
                continue
            names = [functions.text(node) for node in function.origins(address) if node.type == "identifier"]
            buffer = function.variables.get(names[-1]) if names else None
            if not buffer or "__shared__" not in buffer.declaration:
                continue
            fences = _fences(file, function, fact.proxy)
            # What the copy only reads conflicts with stores alone.
            accesses = [
                access for name in names for access in function.accesses(name) if access.stores or not operand.const
            ]
            if late := [access for access in accesses if _reaches(function, access.offset, operation.site, fences)]:
                line = file.source.location(late[0].offset).line
                yield Fault(
                    WARNING,
                    operation.offset,
                    f"{operation.name} {'reads' if operand.const else 'overwrites'} {buffer.name} after the ordinary "
                    f"{'store' if late[0].stores else 'load'} on line {line}, with no proxy fence between them",
                    f"put fence.proxy.{fact.proxy} after that access, before the barrier that leads to the copy",
                    operation.asm,
                )


def _fences(file: File, function: Function, proxy: str) -> list[int]:
    """The places of the fences, and of the calls that may hold one."""
    operations = file.operations_in(function)
    own = [operation.site for operation in operations if any(f.proxy == proxy for f in operation.facts("proxy_fence"))]
    calls = (call for call in file.opaque_calls(function) if call.parent and call.parent.type == "expression_statement")
    named = (call for call in function.nodes("call_expression") if "fence_proxy" in functions.callee(call))
    return own + [call.start_byte for call in (*calls, *named)]


def _reaches(function: Function, access: int, copy: int, fences: list[int]) -> bool:
    if access < copy:
        return not any(access < fence <= copy for fence in fences)
    loop = next((loop for loop in function.loops_around(copy) if access < loop.end_byte), None)
    return loop is not None and not any(loop.start_byte < f <= copy or access < f < loop.end_byte for f in fences)
