"""The address of a local copy is given for an operand that must not be in local memory, such as a tensor map.

Taking the address of a by-value parameter makes the compiler copy it to the thread's stack, unless it is a kernel's
``__grid_constant__`` parameter. The copy engine cannot read it there. It is an error for a kernel's parameter and for
a local variable, and a warning for a parameter of another function, whose copy inlining may remove.

Bad:

.. code-block:: cuda

   __global__ void warm(const CUtensorMap map, int x, int y) {
     asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" :: "l"(&map), "r"(x), "r"(y));
   }

Good:

.. code-block:: cuda

   __global__ void warm(const __grid_constant__ CUtensorMap map, int x, int y) {
     asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" :: "l"(&map), "r"(x), "r"(y));
   }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.source import addresses, tree
from ptxgen.source.functions import Function
from ptxgen.source.symbols import Symbol

_ELSEWHERE = re.compile(r"grid_?const|__shared__|__constant__|\bstatic\b|\bextern\b", re.IGNORECASE)
_TENSOR_MAP = "CUtensorMap"


def check(file: File) -> Iterator[Fault]:
    for operation, fact, body in file.with_fact("not_local"):
        for name in fact.operands:
            variables = (_addressed(node, body.function) for node in body.origins(operation, name))
            variable = next(filter(None, variables), None)
            if not variable or variable.is_indirect or any(map(_ELSEWHERE.search, variable.specifiers)):
                continue
            if variable.is_parameter and body.function.is_kernel:
                severity, advice = ERROR, f"declare {variable.name} as const __grid_constant__"
            else:
                severity = WARNING if variable.is_parameter else ERROR
                advice = "refer to the original, in global or constant memory or a __grid_constant__ parameter"
            message = f"{operation.name} cannot read from local memory, and {variable.name} is a copy there"
            yield Fault(severity, operation.offset, message, advice, operation.asm)


def _addressed(node: Node, function: Function) -> Symbol | None:
    """The variable whose own bytes the expression points to, or passes by reference."""
    if node.type != "pointer_expression" or tree.operator(node) != "&":
        variable = function.variable(node)
        is_object = variable and _TENSOR_MAP in " ".join(variable.specifiers) and not variable.dimensions
        return variable if is_object else None
    part = tree.field(node, "argument")
    variable = function.variable(addresses.object_of(part))
    if part and part.type == "subscript_expression":  # an array that is a parameter is a pointer
        return variable if variable and variable.dimensions and not variable.is_parameter else None
    return None if "->" in tree.text(part) or "[" in tree.text(part) else variable
