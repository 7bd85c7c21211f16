"""A variable's C++ type is not the one that its constraint takes.

``h``, ``r`` and ``l`` take integers of 16, 32 and 64 bits, and pointers have 64. ``f`` takes a ``float`` and ``d`` a
``double``. nvcc refuses anything else, but in a template only once it is used. clang accepts it.
Always an error.

The rule looks at an operand that is a parameter or a local variable of a built-in type.

Bad:

.. code-block:: cuda

   __device__ void count(int& n, unsigned long long x) { asm("popc.b32 %0, %1;" : "=r"(n) : "r"(x)); }

Good:

.. code-block:: cuda

   __device__ void count(int& n, unsigned long long x) { asm("popc.b64 %0, %1;" : "=r"(n) : "l"(x)); }
"""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterator

from ptxgen.lint.file import File
from ptxgen.lint.model import ERROR, Fault

# Each letter with the types that it takes. `long` is left out, since its width depends on the host.
_TYPES = {
    "": "bool|char|u?int8_t",
    "h": r"short(?:\s+int)?|u?int16_t",
    "l": r"long\s+long(?:\s+int)?|u?int64_t|size_t|u?intptr_t",
    "r": "int|unsigned|u?int32_t",
    "f": "float",
    "d": "double",
}
_QUALIFIERS = r"(?:\s|&|(?:const|volatile|__restrict__)\b)*+"
_DECLARATION = re.compile(rf"(?:\b(?P<type>{'|'.join(_TYPES.values())})\b|\*){_QUALIFIERS}(?P<name>\w+)\s*[=,;)]")
_LEAD_IN = r"\s*(?:(?:const|constexpr|volatile|static|register|signed|unsigned)\s+)*(?:std::)?"


def check(file: File) -> Iterator[Fault]:
    plain = [
        (analysis.asm, binding)
        for analysis in file.statements
        for binding in analysis.asm.bindings
        if binding.span and binding.letter and binding.letter in _TYPES and binding.expression.isidentifier()
    ]
    # Parsing the file is slow, so that is left for names whose last declaration seems to have another type.
    declarations: dict[str, list[re.Match[str]]] = {}
    for found in _DECLARATION.finditer(file.source.text) if plain else ():
        declarations.setdefault(found["name"], []).append(found)
    for asm, binding in plain:
        rivals = declarations.get(binding.expression, [])
        earlier = bisect.bisect(rivals, asm.site, key=re.Match.start)
        if not earlier or _letter(rivals[earlier - 1]["type"] or "*") == binding.letter or asm.in_macro:
            continue
        function = file.function_at(asm.site)
        variable = function.variables.get(binding.expression) if function else None
        if not variable or variable.dimensions or not variable.is_in_scope_at(asm.site):
            continue
        if (needed := _letter(variable.declaration)) not in (None, binding.letter):
            type_ = " ".join(variable.declaration.split())
            advice = f'write "{needed}", or convert the value' if needed else "convert it to 16 or 32 bits"
            message = f'{variable.name} is declared as {type_}, which the constraint "{binding.letter}" does not take'
            yield Fault(ERROR, binding.offset, message, advice, asm)


@functools.lru_cache(maxsize=1024)
def _letter(declaration: str) -> str | None:
    """Empty for a type that no letter takes, and None for one that is not known."""
    if re.search(rf"\*{_QUALIFIERS}\Z", declaration):
        return "l"
    fitting = (own for own, types in _TYPES.items() if re.fullmatch(f"{_LEAD_IN}(?:{types}){_QUALIFIERS}", declaration))
    return next(fitting, None)
