"""nvcc accepts the statement, and clang refuses it.

In a statement with a colon, clang demands ``%%`` before a name such as ``%laneid``, and a comma between operands. It
has no ``"C"`` constraint. A warning, since the code may be meant for nvcc alone. ``--fix`` doubles the sign and adds
the comma.

Bad:

.. code-block:: cuda

   __device__ void get_lane(unsigned& lane) { asm("mov.u32 %0, %laneid;" : "=r"(lane)); }

Good:

.. code-block:: cuda

   __device__ void get_lane(unsigned& lane) { asm("mov.u32 %0, %%laneid;" : "=r"(lane)); }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ptxgen.errors import listing
from ptxgen.lint.file import File
from ptxgen.lint.model import WARNING, Fault
from ptxgen.source.model import Condition, Edit

# A letter before a number is an operand's modifier.
_SIGN = re.compile(r"%%|(?P<bare>%(?![A-Za-z][0-9])[A-Za-z_]\w*)")


def check(file: File) -> Iterator[Fault]:
    for analysis in file.statements:
        asm = analysis.asm
        if asm.dialect != "c++" or not asm.has_colon or any(map(_excludes_clang, asm.conditions)):
            continue
        if bare := [sign for sign in _SIGN.finditer(asm.template) if sign["bare"]]:
            names = list(dict.fromkeys(sign[0] for sign in bare))
            offsets = [asm.offset_of(sign.start(), "%") for sign in bare]
            edits = [
                Edit(offset, offset, "%") if file.source.text.startswith(sign[0], offset) else None
                for sign, offset in zip(bare, offsets, strict=True)
            ]
            message = f"clang refuses {listing(names, 'and')} with one percent sign"
            advice = f"write {listing([f'%{name}' for name in names], 'and')}"
            yield Fault(WARNING, offsets[0], message, advice, asm, () if asm.uses_preprocessor else edits)
        for previous, binding in zip((None, *asm.bindings), asm.bindings, strict=False):
            if binding.lacks_comma:
                end = previous.span[1] + 1 if previous and previous.span and not asm.uses_preprocessor else None
                fix = Edit(end, end, ",") if end else None
                yield Fault(WARNING, binding.offset, "clang needs a comma before this operand", "add it", asm, [fix])
            if binding.letter == "C":
                yield Fault(WARNING, binding.offset, 'clang has no "C" constraint', "write the text out", asm)


def _excludes_clang(condition: Condition) -> bool:
    return condition.text == ("defined(__NVCC__)" if condition.holds else "defined(__clang__)")
