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

from .conditions import Condition
from .errors import Location
from .gates import Version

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
