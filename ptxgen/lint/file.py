"""One source file, as the rules see it."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from ptxgen.lint.operations import Operation, Wrappers, in_asm
from ptxgen.match.matcher import Matcher
from ptxgen.scan import conditions, cxx, foreign, python
from ptxgen.scan.analysis import Analysis, Matched
from ptxgen.scan.functions import Function, Outline, callee
from ptxgen.scan.model import Condition, Source
from ptxgen.spec.gates import Target, Version
from ptxgen.spec.protocol import Fact

_TRANSPARENT = re.compile(r"^(?:::)?(?:__|ptxgen::|cuda::ptx::)|_cast$")


@dataclass(frozen=True)
class Build:
    """What the user has said of how the code is built. No targets, and None, mean that nothing was said."""

    targets: tuple[Target, ...] = ()
    toolkit: Version | None = None
    flags: frozenset[str] | None = None

    def reaching(self, under: tuple[Condition, ...], certainly: bool) -> list[Target]:
        """The targets that compile code under these `#if`s: for certain, or for all that one can tell."""
        verdicts = ((target, conditions.reaches(under, target.number, target.suffix)) for target in self.targets)
        return [target for target, verdict in verdicts if verdict or (verdict is None and not certainly)]


class File:
    def __init__(self, source: Source, matcher: Matcher, wrappers: Wrappers, build: Build) -> None:
        self.source, self.matcher, self.build, self._wrappers = source, matcher, build, wrappers
        scan = (python if source.is_python else cxx).scan(source)
        analyses = (Analysis(asm, matcher) for asm in scan.statements)
        self.statements = [analysis for analysis in analyses if foreign.is_ptx(analysis)]
        self.unread = scan.unread if scan.unread and (self.statements or foreign.may_hold_ptx(source)) else []

    def instructions(self) -> Iterator[tuple[Analysis, Matched]]:
        return ((analysis, instruction) for analysis in self.statements for instruction in analysis.instructions)

    @cached_property
    def borrowed_names(self) -> set[str]:
        """The registers and labels that some statement uses without defining them."""
        found = set()
        for analysis, instruction in self.instructions():
            statement, block = instruction.statement, analysis.block
            own = {item.label for item in block.items} | analysis.bindings.keys()
            names = set(analysis.registers(" ".join((statement.guard, *statement.operands)))) - own
            found |= {name for name in names if not block.declaration(name)}
        return found

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.source)

    def function_at(self, offset: int) -> Function | None:
        return None if self.source.is_python else self.outline.function_at(offset)

    @cached_property
    def operations(self) -> list[Operation]:
        """The matched instructions and the wrapper calls, in the order in which they stand."""
        found = [operation for analysis in self.statements for operation in in_asm(analysis)]
        if not self.source.is_python and (prefixes := self._wrappers.prefixes(self.source.text)):
            found += self._wrappers.calls(self.source, self.outline, prefixes)
        return sorted(found, key=lambda operation: operation.site)

    def operations_in(self, function: Function) -> list[Operation]:
        first, last = (
            bisect.bisect_left(self.operations, offset, key=lambda operation: operation.site)
            for offset in (function.node.start_byte, function.node.end_byte)
        )
        return self.operations[first:last]

    def with_fact(self, kind: str) -> Iterator[tuple[Operation, Fact, Function]]:
        """The operations that have a protocol fact of this kind, and stand in a function that can be made out."""
        for operation in self.operations:
            for fact in operation.facts(kind):
                if function := self.function_at(operation.site):
                    yield operation, fact, function

    def opaque_calls(self, function: Function) -> list[Node]:
        """The calls that may do anything: those of neither a wrapper, nor one of CUDA's `__` functions, nor a cast."""
        known = {operation.site for operation in self.operations_in(function)}
        return [
            call
            for call in function.nodes("call_expression")
            if call.start_byte not in known and not _TRANSPARENT.search(callee(call))
        ]
