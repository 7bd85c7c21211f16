"""A catalogue whose snippets have been matched, so that what they read, write and touch is known."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ptxgen import bundled
from ptxgen.errors import Problems
from ptxgen.match import snippets
from ptxgen.match.matcher import Matcher
from ptxgen.spec.catalog import Catalog
from ptxgen.spec.model import Instruction, Variant


class CheckedCatalog(Catalog):
    @cached_property
    def matcher(self) -> Matcher:
        """Knows the bundled instructions, whether or not the project renders them, and then the project's own."""
        base = self.base_tables or bundled.SPECS  # `diff` lets each revision of the bundled specs stand for itself
        if self.folders == (base,):
            return Matcher(Catalog((base,), base))
        return Matcher(Catalog((base,), base), Catalog(self.folders, self.base_tables))

    def _is_matched(self, instruction: Instruction, variant: Variant) -> bool:
        """A lone statement of a bundled spec is what all others are matched against."""
        return len(variant.statements) > 1 or not self.is_bundled(instruction)

    def made_from(self, name: str) -> list[Path]:
        """The matcher remembers its answers, so all that it has read so far counts for whatever it matched."""
        instruction = self.instruction(name)
        if not any(self._is_matched(instruction, variant) for variant in instruction.variants):
            return [self.path(name)]
        return [self.path(name), *(path for index in self.matcher.indexes for path in index.read_so_far)]

    def finish(self, instruction: Instruction) -> Instruction:
        problems = Problems()
        variants = tuple(
            snippets.reconciled(variant, self.matcher, problems) if self._is_matched(instruction, variant) else variant
            for variant in instruction.variants
        )
        problems.raise_any()
        return replace(instruction, variants=variants, warnings=(*instruction.warnings, *problems.warnings))
