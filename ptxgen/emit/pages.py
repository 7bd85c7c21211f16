"""The pages and fragments of the reference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from ptxgen.cxx.lowering import Lowered
from ptxgen.emit import coverage, hardware
from ptxgen.emit.tree import File
from ptxgen.emit.views import view
from ptxgen.spec.model import Instruction
from ptxgen.spec.tables import Tables


class PageRenderer(Protocol):
    """Turns a template into a file under `docs/`."""

    tables: Tables

    def page(self, template: str, name: str, source: str = "", **context: object) -> File: ...


def overview(renderer: PageRenderer, instructions: Sequence[Instruction]) -> Iterator[File]:
    sections, table = coverage.sections(instructions), coverage.coverage(instructions, renderer.tables.targets)
    yield renderer.page("rst/index.rst.j2", "index.rst", sections=sections)
    yield renderer.page("rst/targets.rst.j2", "index/by-target.rst", sections=sections, coverage=table)
    for section in sections:
        if section.name:
            yield renderer.page("rst/section.rst.j2", f"index/{section.name}.rst", section=section)


def of_instruction(renderer: PageRenderer, lowered: Lowered) -> Iterator[File]:
    instruction, whole = lowered.instruction, view(lowered)
    stem, source = instruction.stem, instruction.source
    context = {
        "instruction": instruction,
        "lowered": lowered,
        "view": whole,
        "evidence": hardware.evidence(instruction),
    }
    yield renderer.page("rst/page.rst.j2", f"{stem}.rst", source, **context)
    yield renderer.page("rst/fragment.rst.j2", f"fragments/{stem}.inc", source, view=whole)
    for group in dict.fromkeys(variant.group for variant in instruction.variants if variant.group):
        yield renderer.page("rst/fragment.rst.j2", f"fragments/{stem}.{group}.inc", source, view=whole.of_group(group))
