"""A variable's C++ type is not the one that its constraint takes.

``h``, ``r`` and ``l`` take integers of 16, 32 and 64 bits, and pointers have 64. ``f`` takes a ``float`` and ``d`` a
``double``. nvcc refuses anything else, but in a template only once it is used. clang accepts it.
Always an error.

The rule looks at an operand that is a variable, where its declaration says that it is a number or a pointer.

Bad:

.. code-block:: cuda

   __device__ void count(int& n, unsigned long long x) { asm("popc.b32 %0, %1;" : "=r"(n) : "r"(x)); }

Good:

.. code-block:: cuda

   __device__ void count(int& n, unsigned long long x) { asm("popc.b64 %0, %1;" : "=r"(n) : "l"(x)); }
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, Fault
from ptxgen.source.cxx_types import CxxType
from ptxgen.source.model import Asm, Binding

_INTEGER_LETTERS = {8: "", 16: "h", 32: "r", 64: "l"}
_FLOAT_LETTERS = {32: "f", 64: "d"}
_PLAINEST = {"float": "f", "double": "d", "uint32_t": "r", "int32_t": "r", "uint64_t": "l"}
_DECLARATION = re.compile(r"(?P<type>\b\w++|[*>])(?>(?:\s|&|const\b)*)(?P<name>\w++)\s*[=,;){]")


def check(file: File) -> Iterator[Fault]:
    statements = [own.asm for own in file.statements if own.asm.dialect == "c++" and not own.asm.in_macro]
    if not statements:
        return
    # The model is slow on a header of thousands of operands. So it is not asked where the text shows that the last
    # declaration of the name has the right type.
    declarations = _DECLARATION.finditer(file.source.text)
    upcoming, letters = next(declarations, None), dict[str, str | None]()
    for asm in statements:
        while upcoming and upcoming.start() < asm.site:
            letters[upcoming["name"]] = _PLAINEST.get(upcoming["type"])
            upcoming = next(declarations, None)
        doubtful = (binding for binding in asm.bindings if letters.get(binding.expression) != binding.letter)
        yield from filter(None, (_fault(file, asm, binding) for binding in doubtful))


def _fault(file: File, asm: Asm, binding: Binding) -> Fault | None:
    if binding.letter not in tuple("hrlfd") or not binding.expression.isidentifier():
        return None
    type_ = file.model.type_of_variable(binding.expression, asm.site)
    if (needed := _letter(type_)) in (None, binding.letter):
        return None
    advice = f'write "{needed}", or convert the value' if needed else "convert it to 16 or 32 bits"
    kind = type_.number or "a pointer"
    message = f'{binding.text} is declared as {kind}, which the constraint "{binding.letter}" does not take'
    return Fault(ERROR, binding.offset, message, advice, asm)


def _letter(type_: CxxType) -> str | None:
    """Empty for a type that no letter takes, and None for one that is not known."""
    return (_FLOAT_LETTERS if type_.is_float else _INTEGER_LETTERS)[type_.bits] if type_.bits else None
