"""Migrates the asm statements of one C++ file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from ptxgen.match.matcher import Matcher
from ptxgen.migrate import layout, scopes, steps
from ptxgen.migrate.declarations import Declarations, flattened
from ptxgen.migrate.model import Left, NewSpec, Replacement
from ptxgen.migrate.scopes import Shared
from ptxgen.migrate.snippets import Snippets
from ptxgen.migrate.statement import Code, Place, Translation
from ptxgen.migrate.structure import Structure
from ptxgen.migrate.values import Speller, holder
from ptxgen.migrate.wrappers import Wrappers
from ptxgen.source import cxx, foreign
from ptxgen.source.analysis import Analysis
from ptxgen.source.model import Asm, Source
from ptxgen.source.tokens import DIRECTIVE, directive_parts, tokens


class CxxFile:
    def __init__(self, structure: Structure, matcher: Matcher, wrappers: Wrappers, snippets: Snippets | None) -> None:
        self._source, self._structure = structure.source, structure
        self._matcher, self._wrappers, self._snippets = matcher, wrappers, snippets
        self._declarations = Declarations(self._source)
        self._speller = Speller(self._source.text, wrappers.bundled_style.namespace)
        self._passes_carries = False

    def results(self) -> dict[int, Replacement | Left]:
        """For each PTX statement, by where it starts."""
        scan = cxx.scan(self._source)
        readings: dict[int, list[Analysis]] = defaultdict(list)
        for analysis in (Analysis(asm, self._matcher) for asm in scan.statements):
            readings[analysis.asm.start].append(analysis)
        readings = {start: found for start, found in sorted(readings.items()) if any(map(foreign.is_ptx, found))}
        firsts = [found[0] for found in readings.values()]
        self._passes_carries = any(map(steps.passes_carry, firsts))
        unread = {part.offset: part.reason for part in scan.unread} if foreign.may_hold_ptx(self._source) else {}
        shared = scopes.shared_registers(firsts, self._structure)
        results: dict[int, Replacement | Left] = {start: Left(reason) for start, reason in unread.items()}
        for start, found in readings.items():
            try:
                results.setdefault(start, self._replacement(found, shared.get(start)))
            except Left as reason:
                results[start] = reason.with_traceback(None)
        for group in {id(entry.group): entry.group for entry in shared.values()}.values():
            doubtful = [*group.members, *(start for start in unread if group.start < start < group.end)]
            if left := [start for start in doubtful if isinstance(results[start], Left)]:
                line = self._source.location(left[0]).line
                together = Left(f"it shares registers or braces with the statement in line {line}, which stays")
                results |= {start: together for start in group.members if start not in left}
        return results

    def _replacement(self, readings: Sequence[Analysis], shared: Shared | None) -> Replacement:
        asm = readings[0].asm
        if self._source.path.suffix == ".c":
            raise Left("wrappers need C++")
        if shared and shared.group.fault:
            raise Left(shared.group.fault)
        if len({(reading.template.text, reading.asm.clobbers) for reading in readings}) > 1:
            raise Left("its text depends on a macro or an #if")
        end, operands = _as_written(self._source, asm)
        analysis = max(readings, key=lambda reading: reading.asm.volatile)
        steps.check(analysis)
        directive = self._structure.directive_at(asm.start)
        in_macro, operands = bool(directive), [_shielded(operand, directive) for operand in operands]
        if in_macro and shared:
            raise Left("it is in a macro, and shares registers with other statements")
        code, notes, spec = self._code(analysis, operands, shared, self._place(asm.start, in_macro))
        declared = [
            f"{self._speller.type(holder(value.register))} {value.text}{{}};"
            for value in (shared.declares if shared else ())
        ]
        if declared and len(code.lines) > 1:
            code.lines = [f"{{ {' '.join(code.lines)} }}"]
        lines = [*declared, *code.lines]
        edit = layout.edit(
            self._source, asm.start, end, lines, in_macro=in_macro, is_scoped=bool(lines) and not declared
        )
        return Replacement([edit], code.headers, notes, spec)

    def _place(self, offset: int, in_macro: bool) -> Place:
        if in_macro:  # a parameter may stand for any expression
            return Place(self._speller, lambda expression: None, lambda expression: False, lambda expression: False)
        known = self._declarations
        return Place(
            self._speller,
            type_of=partial(known.type_of, offset=offset),
            is_plain=partial(known.is_plain, offset=offset),
            is_private=partial(known.is_private, offset=offset),
        )

    def _code(
        self, analysis: Analysis, operands: Sequence[str], shared: Shared | None, place: Place
    ) -> tuple[Code, tuple[str, ...], NewSpec | None]:
        types = steps.register_types(analysis, shared.types if shared else {})
        variables = shared.variables if shared else {}

        def translated(row: list[steps.Step]) -> tuple[Code, tuple[str, ...]]:
            notes = tuple(steps.differences(analysis, row))
            return Translation(analysis, operands, types, variables, place, self._wrappers).code(row), notes

        is_block = len(analysis.instructions) > 1 and not scopes.foreign_names(analysis) & types.keys() and not shared
        try:
            row = steps.of(analysis, types)
            if sum(bool(step.bound.form.carry_flag) for step in row) > 1 and not self._passes_carries:
                raise Left("separate calls would let the compiler put something between its carries")
            code, notes = translated(row)
            if not (is_block and self._snippets and code.calls > 1):
                return code, notes, None
        except Left as reason:
            if not is_block:
                raise
            if not self._snippets:
                raise steps.wants_a_spec(reason) from None
            code = None
        try:
            spec, step = self._snippets.of(analysis, types)
        except Left:
            if code:
                return code, notes, None
            raise
        return *translated([step]), spec


def _shielded(operand: str, directive: str) -> str:
    """A macro's parameter may stand for `p + 1`. The asm had it in parentheses, and a cast needs them too."""
    found = re.match(r"\w+\(([^)]*)\)", directive_parts(directive)[1]) if directive else None
    parameters = {*re.findall(r"\w+", found[1]), "__VA_ARGS__"} if found else set()
    return f"({operand})" if parameters.intersection(re.findall(r"\w+", flattened(operand))) else operand


def _as_written(source: Source, asm: Asm) -> tuple[int, list[str]]:
    """Where the statement ends, and its operands. It has to mean the same with no macro expanded."""
    depth, end = 0, asm.start
    for token in tokens(source.text, asm.start):
        depth += (token.text == "(") - (token.text == ")")
        if (token.text == ")" and depth == 0) or token.text == ";" or token.kind == "directive":
            end = token.end
            break
    text = source.text[asm.start : end]
    alone = cxx.scan(Source(source.path, text)).statements if text.endswith(")") else []
    if len(alone) != 1 or alone[0].template != asm.template or re.search(DIRECTIVE, text, re.MULTILINE):
        raise Left("its text depends on a macro or an #if")
    bindings = alone[0].bindings
    if [binding.constraint for binding in bindings] != [binding.constraint for binding in asm.bindings]:
        raise Left("its operands depend on a macro")
    return end, [layout.one_line(text[slice(*binding.span)]) for binding in bindings if binding.span]
