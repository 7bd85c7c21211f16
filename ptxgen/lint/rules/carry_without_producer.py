"""An instruction or a wrapper reads the carry flag, and nothing has written it.

The flag then holds whatever some earlier code left, and nothing fails to compile. It is an error in a kernel that
calls nothing before that point which could write the flag. In any other function the caller may have written it, so
it is a warning, and only if nothing in the whole file starts a chain.

Bad:

.. code-block:: cuda

   __global__ void sum(unsigned* words) { words[4] = ptxgen::addc(words[1], words[3]); }

Good:

.. code-block:: cuda

   __global__ void sum(unsigned* words) {
     unsigned low = ptxgen::add_cc(words[0], words[2]), high = ptxgen::addc(words[1], words[3]);
     words[4] = low, words[5] = high;
   }
"""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, WARNING, Fault
from ptxgen.scan.functions import Function


def check(file: File) -> Iterator[Fault]:
    readers = [operation for operation in file.operations if operation.takes_carry_from_outside]
    writers = [operation for operation in file.operations if operation.gives_carry] if readers else []
    starts_chains = any(not writer.takes_carry_from_outside for writer in writers)
    seen: set[Function] = set()
    for reader in readers:
        if not (function := file.function_at(reader.site)) or function in seen:
            continue
        seen.add(function)
        end = reader.call.end_byte if reader.call else reader.site
        if any(
            writer.site < end and writer is not reader for writer in file.operations_in(function) if writer.gives_carry
        ):
            continue
        if any(call.end_byte <= end for call in file.opaque_calls(function)):
            continue
        if function.is_kernel or not starts_chains:
            yield Fault(
                ERROR if function.is_kernel else WARNING,
                reader.offset,
                f"{reader.name} reads the carry flag, which nothing before it writes",
                "start the chain with a form that has .cc and reads no carry",
                reader.asm,
            )
