"""The pages and fragments of the reference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from ptxgen.core.tables import Tables
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.names import Style
from ptxgen.emit import coverage, hardware, meanings
from ptxgen.emit.entries import Entry
from ptxgen.emit.tree import File
from ptxgen.emit.views import view


class PageRenderer(Protocol):
    """Turns a template into a file under `docs/`."""

    tables: Tables
    style: Style

    def page(self, template: str, name: str, source: str = "", **context: object) -> File: ...


def overview(renderer: PageRenderer, instructions: Sequence[Entry]) -> Iterator[File]:
    sections, table = coverage.sections(instructions), coverage.coverage(instructions, renderer.tables.targets)
    yield renderer.page("rst/targets.rst.j2", "index/by-target.rst", sections=sections, coverage=table)
    taken = {name for instruction in instructions for name in instruction.meanings}
    used = [meaning for name, meaning in renderer.tables.meanings.items() if name in taken]
    entries = [meanings.entry(meaning, renderer.tables, renderer.style) for meaning in used]
    yield renderer.page("rst/index.rst.j2", "index.rst", sections=sections, has_types=bool(entries))
    if entries:
        yield renderer.page("rst/types.rst.j2", "index/operand-types.rst", entries=entries)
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
        "meanings": meanings.used_by([instruction], renderer.tables),
        "evidence": hardware.evidence(instruction),
    }
    yield renderer.page("rst/page.rst.j2", f"{stem}.rst", source, **context)
    yield renderer.page("rst/fragment.rst.j2", f"fragments/{stem}.inc", source, view=whole)
    for group in dict.fromkeys(variant.group for variant in instruction.variants if variant.group):
        yield renderer.page("rst/fragment.rst.j2", f"fragments/{stem}.{group}.inc", source, view=whole.of_group(group))
