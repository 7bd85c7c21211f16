"""What a C++ function does: its own instructions and wrapper calls, and those of the helpers that it calls.

A helper is a function of the same file that is no kernel and has a name of its own. In

    __device__ void warm(const void* map) { asm volatile("prefetch.tensormap [%0];" :: "l"(map)); }
    __global__ void kernel(CUtensorMap map) { warm(&map); }

the body of `kernel` has one operation. It stands at the call, and its address is `&map`.
"""

from __future__ import annotations

import bisect
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from ptxgen.lint.operations import Operation, Span
from ptxgen.source import addresses, tree
from ptxgen.source.functions import Function

# Casts, and the functions of CUDA and C that neither fence a proxy nor set the carry flag.
_HARMLESS = re.compile(
    r"^(?:::)?(?:__|atomic[A-Z]|u?int\w*_t$|make_\w+[1-4]$)|_cast$|\.sync$"
    r"|(?:^|::)(?:f?(?:min|max|abs)f?|printf|assert|sync|this_(?:thread_block|cluster|grid))$"
)
_MAX_DEPTH = 4  # of helpers that call helpers
_MAX_OPERATIONS = 32  # of a helper


@dataclass
class Body:
    function: Function
    operations: list[Operation] = field(default_factory=list)  # in the order in which they run
    opaque_calls: list[Node] = field(default_factory=list)  # those that may do anything

    def expression(self, operation: Operation, operand: str) -> Node | None:
        """The C++ that is given for an operand."""
        span = operation.expression(operand)
        return self.function.expression(*span) if span else None

    def origins(self, operation: Operation, operand: str) -> list[Node]:
        return list(addresses.origins(self.function, self.expression(operation, operand)))

    def places(self, operation: Operation, operand: str) -> list[addresses.Place]:
        return addresses.places(self.function, self.expression(operation, operand))


class Bodies:
    def __init__(
        self, defined: Sequence[Function], operations: Sequence[Operation], is_wrapper: Callable[[str], bool]
    ) -> None:
        """`operations` are those of the whole file, sorted by their sites."""
        self._defined, self._operations, self._is_wrapper = defined, operations, is_wrapper
        uses = Counter(function.name for function in defined)
        self._helpers = {own.name: own for own in defined if uses[own.name] == 1 and not own.is_kernel}
        self._found: dict[Function, Body] = {}

    def __iter__(self) -> Iterator[Body]:
        return (self._of(function, 0) for function in self._defined)

    def _of(self, function: Function, depth: int) -> Body:
        if function in self._found:
            return self._found[function]
        first, last = (
            bisect.bisect_left(self._operations, offset, key=lambda operation: operation.site)
            for offset in (function.node.start_byte, function.node.end_byte)
        )
        body = Body(function, list(self._operations[first:last]))
        sites = {operation.site for operation in body.operations}
        for call in function.nodes("call_expression"):
            callee = tree.callee(call)
            helper = self._helpers.get(callee.rpartition("::")[2])
            if call.start_byte in sites or self._is_wrapper(callee) or (not helper and _HARMLESS.search(callee)):
                continue
            inner = self._of(helper, depth + 1) if helper and helper is not function and depth < _MAX_DEPTH else None
            if inner and len(inner.operations) <= _MAX_OPERATIONS:
                body.operations += [_at_call(operation, inner, call) for operation in inner.operations]
            if not inner or inner.opaque_calls or len(inner.operations) > _MAX_OPERATIONS:
                body.opaque_calls.append(call)
        body.operations.sort(key=lambda operation: operation.end)
        self._found[function] = body
        return body


def _at_call(operation: Operation, helper: Body, call: Node) -> Operation:
    given = dict(zip(helper.function.parameter_names, tree.arguments(call), strict=False))
    spans: dict[str, Span] = {}
    for operand in operation.forms[0].operands:
        places = helper.places(operation, operand)
        if places and not places[-1].member and (argument := given.get(places[-1].name)):
            spans[operand] = argument.start_byte, argument.end_byte
    name, start = f"{operation.name.partition(' ')[0]} in {helper.function.name}", call.start_byte
    return replace(operation, name=name, offset=start, site=start, call=call, arguments=spans, is_in_helper=True)
