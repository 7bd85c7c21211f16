"""What verification needs of a project."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

from ptxgen.cxx.calls import Kernel
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.names import Style
from ptxgen.emit.environment import Templates
from ptxgen.emit.files import Renderer
from ptxgen.emit.tree import File
from ptxgen.spec.catalog import Catalog


class Subject(Protocol):
    """The specs and wrappers under test. `ptxgen.Project` is one, and documents each member."""

    catalog: Catalog
    style: Style

    @property
    def templates(self) -> Templates: ...

    @property
    def renderer(self) -> Renderer: ...

    def lowered(self, names: Iterable[str] = ()) -> list[Lowered]: ...

    def files(self) -> list[File]: ...

    def target(self, name: str) -> str: ...

    def source(self, kernels: Sequence[Kernel], build: str = "") -> str: ...
