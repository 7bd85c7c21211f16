"""Data is read through a ``const __restrict__`` pointer after waiting for the previous grid.

Such a pointer, like ``__ldg`` and ``ld.global.nc``, promises that the data does not change while the kernel runs. The
compiler then loads it where it likes, and nvcc does lift such loads above ``griddepcontrol.wait``, memory clobber or
not. It is a warning, since the earlier grid may not write that data.

Bad:

.. code-block:: cuda

   __global__ void follow(const float* __restrict__ from, float* to) {
     ptxgen::griddepcontrol_wait();
     to[threadIdx.x] = from[threadIdx.x];
   }

Good:

.. code-block:: cuda

   __global__ void follow(const float* from, float* to) {
     ptxgen::griddepcontrol_wait();
     to[threadIdx.x] = from[threadIdx.x];
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.errors import listing
from ptxgen.lint.bodies import Body
from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.lint.operations import Operation
from ptxgen.source import addresses, tree
from ptxgen.source.functions import Function
from ptxgen.source.symbols import Symbol


def check(file: File) -> Iterator[Fault]:
    first_waits: dict[Function, tuple[Operation, Body]] = {}
    for operation, _, body in file.with_fact("awaits_grid"):
        first_waits.setdefault(body.function, (operation, body))
    for wait, body in first_waits.values():
        if names := list(dict.fromkeys(_read_only_loads(body, wait.site))):
            yield Fault(
                WARNING,
                wait.offset,
                f"{wait.name} does not hold back the read-only loads through {listing(names[:8], 'and')}",
                "load whatever the earlier grid writes without __restrict__, __ldg or .nc",
                wait.asm,
            )


def _read_only_loads(body: Body, after: int) -> Iterator[str]:
    """The pointer, function or instruction of each that stands after this place."""
    function = body.function
    for access in addresses.accesses(function):
        variable = access.places[-1].variable if access.places else None
        if access.offset > after and variable and variable.is_parameter and _is_read_only(variable):
            yield variable.name
    for call in function.nodes("call_expression"):
        if call.start_byte > after and tree.callee(call) == "__ldg":
            yield "__ldg"
    yield from (load.name for load in body.operations if load.site > after and load.facts("read_only"))


def _is_read_only(pointer: Symbol) -> bool:
    qualifiers = (tree.text(part) for declarator in pointer.derivations for part in declarator.children[:-1])
    return "const" in pointer.specifiers and any(word.startswith("__restrict") for word in qualifiers)
