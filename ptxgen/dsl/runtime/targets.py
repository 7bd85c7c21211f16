"""Whether the GPU and the toolkit that a kernel is traced for have a form, and what to do if they do not."""

from __future__ import annotations

from typing import NamedTuple

from .forms import Form
from .tables import Facts, Gate, holds

Version = tuple[int, int]


class Build(NamedTuple):
    target: str  # such as sm_90a
    ptx: Version
    toolkit: Version  # the CUDA release


def _least_ptx(gates: list[Gate], target: str, facts: Facts) -> Version | None:
    """The first PTX version in which the target passes all gates; None if there is none."""

    def covers(base: str) -> bool:
        return target in facts.targets[base].covers.split()

    if target not in facts.targets:
        return None
    least = facts.targets[target].first
    for gate in gates:
        versions = [
            span.ptx
            for span in gate.spans
            if (
                span.target == target if span.alone else covers(span.target) and not (span.until and covers(span.until))
            )
        ]
        if not versions:
            return None
        least = max(least, min(versions))
    return None if _is_removed(gates, least) else least


def _is_removed(gates: list[Gate], ptx: Version) -> bool:
    return any(gate.removed and gate.removed <= ptx for gate in gates)


def _requirements(form: Form) -> dict[str, Gate]:
    return {needs: form.instruction.gates[needs] for when, needs in form.variant.requires if holds(when, form.row)}


def has(form: Form, build: Build, facts: Facts) -> bool:
    gates = list(_requirements(form).values())
    least = _least_ptx(gates, build.target, facts)
    return least is not None and least <= build.ptx and not _is_removed(gates, build.ptx)


def refusal(form: Form, build: Build, facts: Facts, how_to_build_for: str) -> str:
    """Why the build lacks the form. `how_to_build_for` is the DSL's advice, with `{}` for a target."""
    requirements = _requirements(form)
    gates = list(requirements.values())
    if build.target not in facts.targets:
        return f"this kernel is built for {build.target}, which is none of the NVIDIA targets in ptxgen's tables"

    def everywhere(these: list[Gate]) -> list[Version | None]:
        return [_least_ptx(these, target, facts) for target in facts.targets]

    same = (text for text, gate in form.instruction.gates.items() if everywhere([gate]) == everywhere(gates))
    needs = next(same, " and ".join(requirements))
    said = f"{form.opcode} needs {needs}, but this kernel is built for {build.target} with PTX {_dotted(build.ptx)}"
    gpu = build.target.rstrip("af")
    remedies = [
        (target != build.target, target != gpu, least, target)
        for target in (gpu, gpu + "a", gpu + "f")
        if (least := _least_ptx(gates, target, facts)) and not _is_removed(gates, build.ptx)
    ]
    if not remedies:
        return f"{said}; no target of this GPU has it, so guard the call with available({form.opcode!r})"
    *_, least, target = min(remedies)
    steps = [] if target == build.target else [how_to_build_for.format(target)]
    if least > build.ptx:
        toolkit = next(
            (f" (CUDA {_dotted(cuda)} or later)" for cuda, ptx in facts.toolkits.items() if ptx >= least), ""
        )
        steps.append(f"use a release of the kernel language that has PTX {_dotted(least)}{toolkit}")
    return f"{said}; {' and '.join(steps)}"


def _dotted(version: Version) -> str:
    return f"{version[0]}.{version[1]}"
