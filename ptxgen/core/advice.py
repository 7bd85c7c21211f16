"""What to tell someone whose build lacks a form: what the form needs, and what would work on their GPU.

The words fit every language, so C++ headers, Python wrappers and `lint` can all say the same:

    needs(gate, tables)                  sm_90a with PTX 8.0 (CUDA 12.0 or later)
    remedy(gate, tables, 90).target      sm_90a
    remedy(gate, tables, 120)            None, since no target of that GPU has the form
"""

from __future__ import annotations

from typing import NamedTuple

from .gates import Gate, Target, Version
from .tables import Tables


class Remedy(NamedTuple):
    """A build for the same GPU that has the form."""

    target: Target
    ptx: Version  # the least
    toolkit: Version | None  # the first published one that has that PTX version; None if every listed one has
    removed: Version | None  # the first PTX version that no longer has the form

    @property
    def versions(self) -> str:
        """Such as `PTX 8.6 (CUDA 12.8 or later)`."""
        return f"PTX {self.ptx}{_toolkit_words(self.toolkit)}" + (
            f", but before PTX {self.removed}" if self.removed else ""
        )

    @property
    def flag(self) -> str:
        """The option that makes nvcc build for the target."""
        return f"-gencode arch={self.target.name.replace('sm', 'compute')},code={self.target.name}"


def first_toolkit(ptx: Version, tables: Tables) -> Version | None:
    """The first published toolkit that has the PTX version. None if that is the oldest listed, or there is none."""
    published = [cuda for cuda in tables.toolkits if cuda not in tables.compilers.unpublished]
    found = next((cuda for cuda in published if tables.toolkits[cuda] >= ptx), None)
    return found if found and found != published[0] else None


def _toolkit_words(toolkit: Version | None) -> str:
    return f" (CUDA {toolkit} or later)" if toolkit else ""


def needs(gate: Gate, tables: Tables) -> str:
    """The targets that have a form, and the first toolkit that can build for one of them."""
    return tables.targets.describe(gate) + _toolkit_words(first_toolkit(gate.least, tables))


def remedy(gate: Gate, tables: Tables, gpu: int, keeping: Target | None = None) -> Remedy | None:
    """How to get the form on the GPU with this number, such as 90. None if that GPU has no such instruction.

    The target that a build is `keeping` comes first. Then the plain one, since its code runs on later GPUs too, and
    then the one with the oldest toolkit.
    """
    targets = [tables.targets.by_name[name] for name in gate.versions]
    own = [target for target in targets if gpu in (target.number, target.renamed)]
    # A renamed GPU goes by its new name from the first PTX version that has that name.
    current = [target for target in own if not _has_later_name(target, gate.versions[target.name], tables)]
    if not current:
        return None
    best = min(
        current,
        key=lambda target: (
            target != keeping,
            bool(target.suffix),
            target.number != gpu,
            gate.versions[target.name],
            target.suffix,
        ),
    )
    ptx = gate.versions[best.name]
    return Remedy(best, ptx, first_toolkit(ptx, tables), gate.removed)


def _has_later_name(target: Target, ptx: Version, tables: Tables) -> bool:
    other = tables.targets.by_name.get(f"sm_{target.renamed}{target.suffix}")
    return other is not None and target.first < other.first <= ptx
