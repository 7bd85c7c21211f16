"""Hazards: forms that are legal, but that some toolchain miscompiles, drops or makes slow.

A spec says which forms a hazard concerns (`Form.hazards`), and the hazard says which builds it hits:

    for hazard in form.hazards:
        if hazard.hits("sm_90", toolkit=Version(13, 0), flags={"rdc"}):
            print(hazard.message)

In a build that is hit, a wrapper emits the hazard's *workaround* (`Variant.worked_around`), which is other PTX with the
same meaning. Without one, a miscompiled form stops the build, and a form that is dropped or slow draws a warning.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from ptxgen.errors import Invalid, Location, unknown
from ptxgen.spec import schema
from ptxgen.spec.conditions import Condition
from ptxgen.spec.gates import Gate, Targets, Version

# The build modes that a hazard may depend on, each with nvcc's option for it.
FLAGS = {"rdc": "-rdc", "debug": "-G"}


@dataclass(frozen=True, eq=False)
class Hazard:
    name: str  # the same in each spec that has this fault, so that one switch silences it
    where: Location
    harm: str  # miscompiled, dropped or slow
    problem: str
    instead: str  # the safe way; may be empty
    when: Condition  # the forms
    targets: tuple[str, ...]  # in the order of the targets table
    first: Version | None  # the range of CUDA toolkits; None leaves that end open
    last: Version | None
    flags: frozenset[str]  # it hits only builds that have all of these
    builds: str  # all that in words, such as "on sm_90 or later, with CUDA 13.3 or earlier"
    remote: str  # an address operand, if it hits only where that leads into another block's shared memory
    is_rare: bool  # ordinary uses of its forms are right
    has_workaround: bool

    @property
    def stops(self) -> bool:
        return self.harm == "miscompiled" and not self.has_workaround

    @property
    def warns(self) -> bool:
        return not (self.stops or self.has_workaround)

    @property
    def remedy(self) -> str:
        """What the wrappers do in the builds that are hit."""
        if self.has_workaround:
            return "The wrappers work around it."
        return "The wrappers stop such a build." if self.stops else "The wrappers warn of it."

    def hits(self, target: str | None = None, toolkit: Version | None = None, flags: Collection[str] = ()) -> bool:
        """Whether such a build is affected. None stands for any target, or any toolkit."""
        if target is not None and target not in self.targets:
            return False
        if toolkit is not None and not (self.first or toolkit) <= toolkit <= (self.last or toolkit):
            return False
        return self.flags.issubset(flags)

    @property
    def message(self) -> str:
        """Whom it hits, what happens and what to do. Text in backquotes is code."""
        lead = f"{self.builds[0].upper()}{self.builds[1:]}: " if self.builds else ""
        return f"{lead}{self.problem} {self.instead}".strip()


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
