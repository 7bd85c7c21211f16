"""What verification needs of a project."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from ptxgen.cxx.calls import Kernel
from ptxgen.outputs.holdings import Workshop
from ptxgen.settings import Settings


class Subject(Workshop, Protocol):
    """The specs and wrappers under test. `ptxgen.Project` is one, and documents each member."""

    settings: Settings

    def target(self, name: str) -> str: ...

    def source(self, kernels: Sequence[Kernel], build: str = "") -> str: ...
