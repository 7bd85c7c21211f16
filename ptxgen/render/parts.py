"""The jobs of a render. Each gives plain data, which can pass between processes and be cached."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ptxgen import subset
from ptxgen.cxx import cautions
from ptxgen.cxx.lowering import Claim, Lowered, claims, lower_all
from ptxgen.cxx.names import Style
from ptxgen.emit import generic, guarded, portable
from ptxgen.emit.entries import Entry
from ptxgen.emit.files import Renderer
from ptxgen.emit.python import Packages
from ptxgen.emit.tree import File
from ptxgen.errors import Problem
from ptxgen.spec.catalog import Catalog

Result_co = TypeVar("Result_co", covariant=True)


class Workshop(Protocol):
    """What jobs work with: a project."""

    catalog: Catalog
    style: Style

    @property
    def renderer(self) -> Renderer: ...

    @property
    def packages(self) -> Packages: ...

    def lowered(self, names: Sequence[str] = ()) -> list[Lowered]: ...


class Job(Protocol[Result_co]):
    """A frozen dataclass. Its `repr` is its key in the cache, so its fields hold all that sets it apart."""

    @property
    def stem(self) -> str:
        """The instruction whose spec it reads; empty if it reads none."""

    def run(self, workshop: Workshop) -> Result_co: ...


@dataclass(frozen=True)
class Part:
    """What one spec gives."""

    entry: Entry | None = None  # None if the output has none of its forms
    files: tuple[File, ...] = ()
    claims: tuple[Claim, ...] = ()
    warnings: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class RenderSpec:
    stem: str
    targets: tuple[str, ...]
    headers_only: bool

    def run(self, workshop: Workshop) -> Part:
        instruction = workshop.catalog.instruction(self.stem)
        if not self.targets:
            (lowered,) = workshop.lowered([self.stem])
        elif kept := subset.on_targets(instruction, self.targets):
            (lowered,) = lower_all([kept], workshop.style)
        else:
            return Part(warnings=instruction.warnings)
        renderer = workshop.renderer
        files = list(renderer.headers(lowered))
        if not self.headers_only:
            files += [*generic.files(lowered, renderer), *guarded.headers(lowered, renderer)]
            files += [*renderer.docs(lowered), *workshop.packages.of_instruction(lowered)]
        warnings = (*instruction.warnings, *cautions.of(lowered))
        return Part(Entry.of(lowered.instruction), tuple(files), tuple(claims(lowered)), warnings)


@dataclass(frozen=True)
class ListSpec:
    """For an instruction whose files stay as they are."""

    stem: str

    def run(self, workshop: Workshop) -> Entry:
        return Entry.of(workshop.catalog.instruction(self.stem))


@dataclass(frozen=True)
class RenderSupport:
    """What belongs to no single instruction."""

    meanings: tuple[str, ...]  # the operand types that the instructions take
    with_portable: bool
    headers_only: bool
    stem: str = ""

    def run(self, workshop: Workshop) -> list[File]:
        renderer, catalog = workshop.renderer, workshop.catalog
        files = list(renderer.support(self.meanings))
        if self.headers_only:
            return [file for file in files if file.path.endswith(".cuh")]
        stems = portable.INSTRUCTIONS if self.with_portable else ()
        files.append(guarded.support(renderer))
        return [*files, *workshop.packages.support(catalog), *portable.files(catalog, stems, renderer)]
