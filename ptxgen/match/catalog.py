"""A catalogue whose snippets have been matched, so that what they read, write and touch is known."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from ptxgen import bundled
from ptxgen.errors import Problems
from ptxgen.match import snippets
from ptxgen.match.matcher import Matcher
from ptxgen.spec.catalog import Catalog
from ptxgen.spec.model import Instruction


class CheckedCatalog(Catalog):
    @cached_property
    def matcher(self) -> Matcher:
        """Knows the bundled instructions, whether or not the project renders them, and then the project's own."""
        base = self.base_tables or bundled.SPECS  # `diff` lets each revision of the bundled specs stand for itself
        if self.folders == (base,):
            return Matcher(Catalog((base,), base))
        return Matcher(Catalog((base,), base), Catalog(self.folders, self.base_tables))

    def finish(self, instruction: Instruction) -> Instruction:
        # A lone statement of a bundled spec is what all others are matched against.
        defines = self.is_bundled(instruction)
        problems = Problems()
        variants = tuple(
            variant
            if defines and len(variant.statements) == 1
            else snippets.reconciled(variant, self.matcher, problems)
            for variant in instruction.variants
        )
        problems.raise_any()
        return replace(instruction, variants=variants, warnings=(*instruction.warnings, *problems.warnings))
