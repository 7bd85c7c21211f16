"""The asynchronous proxy follows ordinary accesses to a buffer, with no proxy fence between them.

Bulk copies and the tensor cores of ``wgmma`` and ``tcgen05`` reach shared memory through the asynchronous proxy, and
a barrier does not order that against ordinary loads and stores. Without ``fence.proxy.async`` they may read stale
data, or overwrite a buffer that is still being read.

The rule follows a buffer within one function, through pointers and around loops. It is silent if a call that it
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

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from ptxgen.lint.bodies import Body
from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.source import addresses, tree
from ptxgen.source.addresses import Access, Place

_SHARED = ("shared", "cluster")
_OFFSET = attrgetter("offset")


def check(file: File) -> Iterator[Fault]:
    # What a descriptor points to is known to be a buffer only by its declaration.
    if "__shared__" not in file.source.text and not any(op.facts("proxy") and op.addresses() for op in file.operations):
        return
    current: _Function | None = None
    for operation, fact, body in file.with_fact("proxy"):
        if not (current and current.body is body):
            current = _Function(body)
        for operand in filter(None, map(operation.operand, fact.operands)):
            places = body.places(operation, operand.name)
            if not places or not (operand.space in _SHARED or current.is_shared(places[-1])):
                continue
            overwrites = bool(operand.space) and not operand.const
            rivals = ((current.accesses if overwrites else current.stores)[place] for place in places)
            if late := next(filter(None, (current.unfenced(own, operation.site, fact.proxy) for own in rivals)), None):
                yield Fault(
                    WARNING,
                    operation.offset,
                    f"{operation.name} {'overwrites' if overwrites else 'reads'} {places[-1]} after the ordinary "
                    f"{'store' if late.stores else 'load'} on line {file.source.location(late.offset).line}, "
                    "with no proxy fence between them",
                    f"put fence.proxy.{fact.proxy} after that access, before the barrier that follows it",
                    operation.asm,
                )


class _Function:
    """Its ordinary accesses, and its fences."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self._fences: dict[str, list[int]] = {}
        self.accesses: dict[Place, list[Access]] = defaultdict(list)
        self.stores: dict[Place, list[Access]] = defaultdict(list)
        in_cxx = (access for access in addresses.accesses(body.function) if access.is_certain)
        for access in sorted((*in_cxx, *self._in_ptx()), key=_OFFSET):
            # Dynamic shared memory is carved into many buffers, which only the pointers to them tell apart.
            is_whole = access.places and self._is_one_buffer(access.places[-1])
            for place in access.places if is_whole else self._same_address(access.places):
                self.accesses[place].append(access)
                self.stores[place] += [access] if access.stores else []

    def is_shared(self, place: Place) -> bool:
        return bool(place.variable and "__shared__" in place.variable.specifiers)

    def _is_one_buffer(self, place: Place) -> bool:
        return bool(place.variable and self.is_shared(place) and "extern" not in place.variable.specifiers)

    def _same_address(self, places: list[Place]) -> list[Place]:
        """The first, and those that it is derived from with no offset but the thread's own."""
        found = places[:1]
        for derived, source in itertools.pairwise(places):
            value = tree.text(self.body.function.values(derived.variable)[0]) if derived.variable else ""
            if ("+" in value or "[" in value) and "threadIdx" not in value:
                break
            found.append(source)
        return found

    def _in_ptx(self) -> Iterator[Access]:
        body = self.body
        barriers = {
            place
            for operation in body.operations
            for fact in operation.facts("own_block")
            for name in fact.operands
            for place in body.places(operation, name)[:1]
        }
        for operation in body.operations:
            if operation.forms[0].effect == "memory" and not any(map(operation.facts, ("proxy", "synchronizes"))):
                for operand in operation.addresses():
                    places = body.places(operation, operand.name)
                    if operand.space != "global" and barriers.isdisjoint(places):
                        yield Access(operation.site, not operand.const, places)

    def unfenced(self, accesses: list[Access], site: int, proxy: str) -> Access | None:
        """One that the site can follow with no fence between them: the last before it, or the last in its loop."""
        before = bisect.bisect_left(accesses, site, key=_OFFSET)
        if before and not self._is_fenced(accesses[before - 1].offset, site, proxy):
            return accesses[before - 1]
        for loop in self.body.function.loops_around(site):
            if self._is_fenced(loop.start_byte, site, proxy):
                break
            inside = bisect.bisect_left(accesses, loop.end_byte, key=_OFFSET)
            if inside > before and not self._is_fenced(accesses[inside - 1].offset, loop.end_byte, proxy):
                return accesses[inside - 1]
        return None

    def _is_fenced(self, start: int, end: int, proxy: str) -> bool:
        """A call that cannot be seen into counts as a fence, unless its value is used."""
        if proxy not in self._fences:
            own = (op.site for op in self.body.operations if any(f.proxy == proxy for f in op.facts("proxy_fence")))
            calls = (
                call for call in self.body.opaque_calls if call.parent and call.parent.type == "expression_statement"
            )
            self._fences[proxy] = sorted((*own, *(call.start_byte for call in calls)))
        return bisect.bisect_right(self._fences[proxy], start) < bisect.bisect_right(self._fences[proxy], end)
