"""Reads a hazard of a spec, and puts into words which builds it hits."""

from __future__ import annotations

from ptxgen.core.conditions import Condition
from ptxgen.core.gates import Gate, Targets, Version
from ptxgen.core.hazards import FLAGS, Hazard
from ptxgen.errors import Invalid, Location, unknown
from ptxgen.spec import schema


def build(
    name: str, spec: schema.HazardSpec, when: Condition, where: Location, table: Targets, has_workaround: bool
) -> Hazard:
    listed = table.parse(spec.targets) if spec.targets else table.everywhere
    spared = table.parse(spec.spared) if spec.spared else Gate(())
    targets = tuple(target for target in listed.versions if target not in spared.versions)
    if not targets:
        raise Invalid("'except' leaves no target that the hazard hits")
    first, last = _releases(spec.releases or "..")
    flags = schema.words(spec.flags)
    for flag in flags:
        if flag not in FLAGS:
            raise Invalid(unknown("flag", flag, FLAGS))

    phrases = []
    if spec.targets or spec.spared:
        exception = f" except {_named(spared, table)}" if spec.spared else ""
        phrases.append(f"on {_named(listed, table) if spec.targets else 'any target'}{exception}")
    if first or last:
        phrases.append(f"with CUDA {_range(first, last)}")
    if flags:
        phrases.append(f"under {' and '.join(f'`{FLAGS[flag]}`' for flag in flags)}")
    problem, instead = (" ".join(text.split()) for text in (spec.problem, spec.instead or ""))
    builds = (targets, first, last, frozenset(flags), ", ".join(phrases))
    return Hazard(name, where, spec.harm, problem, instead, when, *builds, spec.remote or "", spec.rare, has_workaround)


def _releases(text: str) -> tuple[Version | None, Version | None]:
    start, dots, end = text.partition("..")
    first, last = (Version.parse(part) if part else None for part in (start, end if dots else start))
    if first and last and last < first:
        raise Invalid(f"the releases {text} end before they start")
    return first, last


def _range(first: Version | None, last: Version | None) -> str:
    if first and last:
        return str(first) if first == last else f"{first} to {last}"
    return f"{first} or later" if first else f"{last} or earlier"


def _named(gate: Gate, table: Targets) -> str:
    """The gate's targets, without their PTX versions."""
    names = [str(span) for span in table.spans(table.gate(dict.fromkeys(gate.versions, table.versions[-1])))]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
