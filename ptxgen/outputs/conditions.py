"""A gate as a preprocessor condition that needs no header of ours."""

from __future__ import annotations

import functools

from ptxgen.core.gates import Gate, Span, Version
from ptxgen.core.tables import Tables

_ARCH = "__CUDA_ARCH__"
_HAS_FAMILY = "defined(__CUDA_ARCH_FAMILY_SPECIFIC__)"  # on an `f` target, and from CUDA 12.9 on an `a` target too
# clang does not tell its PTX version, and is taken to have the newest.
_TOOLKIT_IS_KNOWN = "defined(__CUDACC_VER_MAJOR__)"
_TOOLKIT = "__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__"


@functools.lru_cache(maxsize=4096)
def of(gate: Gate, tables: Tables) -> str:
    """True, in `#if`, while device code is built where the gate is open."""
    alternatives = []
    for span in tables.targets.spans(gate):
        terms = _targets(span, tables)
        if span.ptx > max(span.target.first, min(tables.toolkits.values())):
            terms.append(f"(!{_TOOLKIT_IS_KNOWN} || {_TOOLKIT} >= {_first_toolkit(span.ptx, tables)})")
        alternatives.append(" && ".join(terms))
    either = alternatives[0] if len(alternatives) == 1 else f"({' || '.join(f'({one or 1})' for one in alternatives)})"
    until = [_TOOLKIT_IS_KNOWN, f"{_TOOLKIT} < {_first_toolkit(gate.removed, tables)}"] if gate.removed else []
    return " && ".join(filter(None, [f"defined({_ARCH})", either, *until]))


def _targets(span: Span, tables: Tables) -> list[str]:
    target = span.target
    if not target.suffix and not span.alone:
        start = [] if target is next(iter(tables.targets.by_name.values())) else [f"{_ARCH} >= {target.number * 10}"]
        return [*start, *([f"{_ARCH} < {span.until.number * 10}"] if span.until else [])]
    if span.alone and target.suffix != "a":
        family = _HAS_FAMILY if target.suffix else f"!{_HAS_FAMILY}"
        return [f"{_ARCH} == {target.number * 10}", family, f"!{_is_specific(target.number, tables)}"]
    tests = [
        _is_specific(one.number, tables) if one.suffix == "a" else f"({_HAS_FAMILY} && {_ARCH} == {one.number * 10})"
        for one in ([target] if span.alone else tables.targets.covered(target))
    ]
    return [f"({' || '.join(tests)})"] if len(tests) > 1 else tests


def _is_specific(number: int, tables: Tables) -> str:
    """Whether the build is for the GPU's `a` target. The toolkits that know families may say so only in the new way."""
    old = f"defined(__CUDA_ARCH_FEAT_SM{number}_ALL)"
    if f"sm_{number}f" not in tables.targets.by_name:
        return old
    return f"({old} || (defined(__CUDA_ARCH_SPECIFIC__) && {_ARCH} == {number * 10}))"


def _first_toolkit(ptx: Version, tables: Tables) -> int:
    """Such as 1204 for CUDA 12.4. Where no known toolkit has the version, the first that is not known."""
    numbers = {cuda.major * 100 + cuda.minor: has for cuda, has in tables.toolkits.items()}
    return min((number for number, has in numbers.items() if has >= ptx), default=max(numbers) + 1)
