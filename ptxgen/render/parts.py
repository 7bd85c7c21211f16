"""The jobs of a render. Each gives plain data, which can pass between processes and be cached."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

from ptxgen import subset
from ptxgen.api import cautions
from ptxgen.api.leaves import leaves
from ptxgen.cache.results import Remembered
from ptxgen.core.conditions import Row
from ptxgen.core.model import Variant
from ptxgen.cxx.lowering import Claim, Lowered, claims, has_macro, lower_all
from ptxgen.cxx.names import Style
from ptxgen.dsl import tabulate
from ptxgen.emit import call_tests, generic, guarded, portable
from ptxgen.emit.entries import Entry
from ptxgen.emit.files import Renderer
from ptxgen.emit.python import Packages
from ptxgen.emit.tree import File
from ptxgen.errors import InputError, Problem
from ptxgen.spec.catalog import Catalog

Result_co = TypeVar("Result_co", covariant=True)
# The plain wrappers; those with the generic and the guarded calls; or the docs and Python packages too.
Contents = Literal["wrappers", "headers", "everything"]


class Workshop(Protocol):
    """What jobs work with: a project."""

    catalog: Catalog
    style: Style

    @property
    def renderer(self) -> Renderer: ...

    @property
    def packages(self) -> Packages: ...

    def lowered(self, names: Sequence[str] = ()) -> list[Lowered]: ...

    def show(self, name: str) -> str: ...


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
    targets: tuple[str, ...]  # with none, all
    functions: tuple[str, ...]  # the same
    contents: Contents
    lengths: tuple[tuple[str, tuple[int, ...]], ...] = ()  # some functions, each with its `called_lengths`

    def run(self, workshop: Workshop) -> Part:
        instruction, renderer = workshop.catalog.instruction(self.stem), workshop.renderer
        if (lowered := self.lowered(workshop)) is None:
            return Part(warnings=instruction.warnings)
        files = list(renderer.headers(lowered))
        if self.contents != "wrappers":
            files += [*generic.files(lowered, renderer), *guarded.headers(lowered, renderer)]
            files.append(call_tests.header(lowered, renderer))
        if self.contents == "everything":
            files += [*renderer.docs(lowered), *workshop.packages.of_instruction(lowered)]
        warnings = (*instruction.warnings, *cautions.of(lowered.interface))
        return Part(Entry.of(lowered.instruction), tuple(files), tuple(claims(lowered)), warnings)

    def answers(self, workshop: Workshop, part: Part) -> dict[object, Remembered]:
        """What a query would print, by its question. Having made the docs, it takes little more."""
        if not part.entry or self.targets or self.functions or self.contents != "everything":
            return {}
        try:
            text = workshop.show(part.entry.name)
        except InputError:  # a mistake in the template of `show` is for that command to report
            return {}
        return {("show", part.entry.name): Remembered(text, tuple(dict.fromkeys(part.warnings)))}

    def likely_support(self, workshop: Workshop) -> RenderSupport:
        """What follows it in a render of all instructions."""
        return RenderSupport(tuple(sorted(workshop.catalog.tables.meanings)), True, self.contents)

    def lowered(self, workshop: Workshop) -> Lowered | None:
        if not self.targets and not self.functions:
            return workshop.lowered([self.stem])[0]
        instruction = workshop.catalog.instruction(self.stem)
        kept = subset.on_targets(instruction, self.targets) if self.targets else instruction
        if kept and self.functions:
            kept = subset.keeping(kept, self._called_rows)
        if not kept:
            return None
        lengths = dict(self.lengths)
        return lower_all([kept], workshop.style, {name: lengths.get(name, ()) for name in self.functions} or None)[0]

    def _called_rows(self, variant: Variant) -> list[Row]:
        called = {row for leaf in leaves(variant) if leaf.function in self.functions for row in leaf.rows}
        return [row for row in variant.rows if row in called]


@dataclass(frozen=True)
class Offer:
    """The names by which sources can use an instruction."""

    macros: dict[str, str]  # each function, with its HAS macro
    first_words: list[str]  # of its functions and opcodes
    is_generic: bool
    by_length: list[str]  # the functions whose first argument is an array of one of several lengths


@dataclass(frozen=True)
class NameFunctions:
    stem: str

    def run(self, workshop: Workshop) -> Offer:
        instruction = workshop.catalog.instruction(self.stem)
        lengths: dict[str, set[int]] = {}
        for leaf in (leaf for variant in instruction.variants for leaf in leaves(variant)):
            lengths.setdefault(leaf.function, set()).add(leaf.first_length)
        macros = {function: has_macro(function, workshop.style) for function in lengths}
        by_length = [function for function, found in lengths.items() if len(found - {0}) > 1]
        return Offer(macros, tabulate.first_words(instruction), instruction.generic, by_length)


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
    contents: Contents
    ceded: tuple[str, ...] = ()  # see `Renderer.ceded_names`
    stem: str = ""

    def run(self, workshop: Workshop) -> list[File]:
        renderer, catalog = workshop.renderer, workshop.catalog
        files = list(renderer.support(self.meanings, self.ceded))
        if self.contents != "wrappers":
            files += [guarded.support(renderer), call_tests.support(renderer)]
        if self.contents != "everything":
            return [file for file in files if file.path.endswith(".cuh")]
        stems = portable.INSTRUCTIONS if self.with_portable else ()
        return [*files, *workshop.packages.support(catalog), *portable.files(catalog, stems, renderer)]
