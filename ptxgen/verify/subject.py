"""What verification needs of a project."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

from ptxgen.cxx.calls import Kernel
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.names import Style
from ptxgen.outputs.environment import Templates
from ptxgen.outputs.manifest import Manifest
from ptxgen.settings import Settings
from ptxgen.spec.catalog import Catalog


class Subject(Protocol):
    """The specs and wrappers under test. `ptxgen.Project` is one, and documents each member."""

    settings: Settings
    catalog: Catalog
    style: Style

    @property
    def templates(self) -> Templates: ...

    def manifest(self, output: str) -> Manifest: ...

    def lowered(self, names: Iterable[str] = ()) -> list[Lowered]: ...

    def target(self, name: str) -> str: ...

    def source(self, kernels: Sequence[Kernel], build: str = "") -> str: ...
