"""A gate as a preprocessor condition that needs no header of ours."""

from __future__ import annotations

import functools

from ptxgen.core.gates import Gate, Span, Target, Version
from ptxgen.core.tables import Tables

_ARCH = "__CUDA_ARCH__"
_HAS_FAMILY = "defined(__CUDA_ARCH_FAMILY_SPECIFIC__)"  # on an `f` target, and from CUDA 12.9 on an `a` target too
_IS_SPECIFIC = "defined(__CUDA_ARCH_SPECIFIC__)"
# clang does not tell its PTX version, and is taken to have the newest.
_TOOLKIT_IS_KNOWN = "defined(__CUDACC_VER_MAJOR__)"
_TOOLKIT = "__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__"


@functools.lru_cache(maxsize=4096)
def of(gate: Gate, tables: Tables) -> str:
    """True, in `#if`, while device code is built where the gate is open."""
    alternatives: list[str] = []
    suffixed: dict[str, list[Target]] = {}  # the `a` and `f` targets, by their test of the toolkit
    for span in tables.targets.spans(gate):
        target, toolkit = span.target, ""
        if span.ptx > max(target.first, min(tables.toolkits.values())):
            toolkit = f"(!{_TOOLKIT_IS_KNOWN} || {_TOOLKIT} >= {_first_toolkit(span.ptx, tables)})"
        if target.suffix == "a" or (target.suffix and not span.alone):
            suffixed.setdefault(toolkit, []).extend([target] if span.alone else tables.targets.covered(target))
        else:
            alternatives.append(" && ".join(filter(None, [*_targets(span, tables), toolkit])))
    alternatives += [" && ".join(filter(None, [_among(own, tables), toolkit])) for toolkit, own in suffixed.items()]
    either = alternatives[0] if len(alternatives) == 1 else f"({' || '.join(f'({one or 1})' for one in alternatives)})"
    until = [_TOOLKIT_IS_KNOWN, f"{_TOOLKIT} < {_first_toolkit(gate.removed, tables)}"] if gate.removed else []
    return " && ".join(filter(None, [f"defined({_ARCH})", either, *until]))


def _targets(span: Span, tables: Tables) -> list[str]:
    target = span.target
    if not span.alone:
        start = [] if target is next(iter(tables.targets.by_name.values())) else [f"{_ARCH} >= {target.number * 10}"]
        return [*start, *([f"{_ARCH} < {span.until.number * 10}"] if span.until else [])]
    family = _HAS_FAMILY if target.suffix else f"!{_HAS_FAMILY}"
    specific = f"!defined(__CUDA_ARCH_FEAT_SM{target.number}_ALL) && !{_IS_SPECIFIC}"
    return [f"{_ARCH} == {target.number * 10}", family, specific]


def _among(targets: list[Target], tables: Tables) -> str:
    """For `a` and `f` targets. The toolkits that know families may tell an `a` target only in the new way."""
    families = {target.number for target in targets if target.suffix == "f"}
    specific = {target.number for target in targets if target.suffix == "a"}
    tests = [f"defined(__CUDA_ARCH_FEAT_SM{number}_ALL)" for number in sorted(specific)]
    alone = {number for number in specific - families if f"sm_{number}f" in tables.targets.by_name}
    for macro, numbers in ((_HAS_FAMILY, families), (_IS_SPECIFIC, alone)):
        gpus = [f"{_ARCH} == {number * 10}" for number in sorted(numbers)]
        tests += [f"({macro} && {_either(gpus)})"] if gpus else []
    return _either(tests)


def _either(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({' || '.join(tests)})"


def _first_toolkit(ptx: Version, tables: Tables) -> int:
    """Such as 1204 for CUDA 12.4. Where no known toolkit has the version, the first that is not known."""
    numbers = {cuda.major * 100 + cuda.minor: has for cuda, has in tables.toolkits.items()}
    return min((number for number, has in numbers.items() if has >= ptx), default=max(numbers) + 1)
