"""What the builds of a proof showed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ptxgen.build.database import Skipped
from ptxgen.build.machine_code import MachineCode

ALLOWED_GROWTH_PERCENT = 1  # of a kernel's instructions

MEASURES = {
    "registers": "registers",
    "local_bytes": "bytes of local memory",
    "local_accesses": "loads and stores of local memory",
    "instructions": "instructions",
}


@dataclass(frozen=True)
class Comparison:
    """One kernel on one target."""

    source: str  # the file that was compiled
    target: str
    name: str  # mangled
    before: MachineCode
    after: MachineCode

    @property
    def is_identical(self) -> bool:
        return self.before == self.after

    def differences(self, only_harm: bool = False) -> Iterator[str]:
        """Such as `32 → 40 registers`."""
        for measure, words in MEASURES.items():
            old, new = getattr(self.before, measure), getattr(self.after, measure)
            allowed = old * ALLOWED_GROWTH_PERCENT // 100 if measure == "instructions" else 0
            if new > old + allowed if only_harm else new != old:
                yield f"{old:,} → {new:,} {words}"


@dataclass
class Proof:
    """For the statements that stay converted."""

    include_folders: list[Path] = field(default_factory=list)  # which the user's own build now needs
    commands: int = 0  # that read a changed file, and were built
    builds: int = 0  # how often a compiler ran to more than preprocess
    kernels: list[Comparison] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
