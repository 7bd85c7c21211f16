"""Where an asm statement stands, in plain code or in a macro, and what may be written there in its place."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ptxgen.migrate import layout, operands
from ptxgen.migrate.model import Left
from ptxgen.migrate.registers import Line
from ptxgen.migrate.values import Value
from ptxgen.source import cxx
from ptxgen.source.analysis import Analysis
from ptxgen.source.cxx_model import Expression, SourceModel
from ptxgen.source.model import Asm, Source
from ptxgen.source.tokens import DIRECTIVE, tokens

_NEVER_INCLUDED = (".cu", ".cpp", ".cc", ".cxx", ".hip")


class Place:
    def __init__(self, readings: Sequence[Analysis], model: SourceModel) -> None:
        """A statement in a macro has a reading for each use of the macro in its file."""
        if len({(reading.template.text, reading.asm.clobbers) for reading in readings}) > 1:
            raise Left("its text depends on a macro or an #if")
        self._model, self.readings = model, [reading.asm for reading in readings]
        asm = max(self.readings, key=lambda asm: asm.volatile)
        self.start, self.macro = asm.start, model.directives.macro_at(asm.start)
        self.uses = [use for use in self.readings if not (self.macro and use.site == use.start)]
        self.are_all_uses_known = not self.macro or (model.source.path.suffix in _NEVER_INCLUDED and bool(self.uses))
        if not asm.uses_preprocessor:
            self.end, self.analysis = asm.end, readings[0]
            self._written = [model.source.text[slice(*binding.span)] for binding in asm.bindings if binding.span]
        else:
            self.end, alone = _as_written(model.source, asm)
            self.analysis = Analysis(replace(asm, bindings=alone.bindings), readings[0].matcher)
            self._written = [alone.source.text[slice(*binding.span)] for binding in alone.bindings if binding.span]
        self._written = list(map(layout.one_line, self._written))

    def operands(self, types: Mapping[str, str]) -> dict[str, Value]:
        analysis = self.analysis
        found = {}
        for number, register in enumerate(analysis.bindings):
            type_ = types[analysis.ties.get(register, register)]
            found[register] = operands.value(self._expression(number), type_, self._model)
        return found

    def _expression(self, number: int) -> Expression:
        written = self._written[number]
        if not self.macro:
            return self._model.expression(written, self.start)
        unknown = self._model.unknown(written, self.start)
        if not (self.are_all_uses_known and unknown.names):
            return unknown
        in_uses = [self._model.expression(use.bindings[number].text, use.site) for use in self.uses]
        return operands.in_every_use(unknown, in_uses)

    def check_lines(self, lines: Sequence[Line]) -> None:
        """Declines code that the preprocessor would change."""
        if self.macro and (name := next((line.declares for line in lines if line.declares), "")):
            raise Left(f"its calls would need the variable {name}, which in a macro could capture an argument")
        parameters = {name.removesuffix("...") for name in self.macro.parameters or ()} if self.macro else set()
        own = _qualified_names(" ".join(line.text for line in lines)) - _qualified_names(" ".join(self._written))
        if replaced := sorted(name for name in own if name in parameters or self._model.names.macros(name)):
            raise Left(f"the calls would have the word {replaced[0]}, which the preprocessor replaces here")
        if not self.macro and _has_open_comma(lines) and self._may_be_an_argument():
            raise Left("it may be in the argument of a macro, which a comma in its calls would split")

    def _may_be_an_argument(self) -> bool:
        function = self._model.function_at(self.start)
        return not function or bool(function.around(self.start, "argument_list", "ERROR"))


def _qualified_names(code: str) -> set[str]:
    """The names beside a `::` or after a `.`. Apart from variables and types, `migrate` writes no others."""
    return {found[1] or found[2] for found in re.finditer(r"(?:::|\.)([A-Za-z_]\w*)|(\w+)(?=::)", code)}


def _has_open_comma(lines: Sequence[Line]) -> bool:
    """Whether a comma stands outside all parentheses."""
    depth = Counter[str]()
    for token in tokens(" ".join(line.text for line in lines)):
        depth[token.text] += 1
        if token.text == "," and depth["("] == depth[")"]:
            return True
    return False


def _as_written(source: Source, asm: Asm) -> tuple[int, Asm]:
    """Where the statement ends, and how it reads with no macro expanded. Only its operands may differ."""
    depth, end = 0, asm.start
    for token in tokens(source.text, asm.start):
        depth += {"(": 1, ")": -1}.get(token.text, 0)
        if (token.text == ")" and depth == 0) or token.text == ";" or token.kind == "directive":
            end = token.end
            break
    text = source.text[asm.start : end]
    alone = cxx.scan(Source(source.path, text)).statements if text.endswith(")") else []
    if len(alone) != 1 or alone[0].template != asm.template or re.search(DIRECTIVE, text, re.MULTILINE):
        raise Left("its text depends on a macro or an #if")
    if [binding.constraint for binding in alone[0].bindings] != [binding.constraint for binding in asm.bindings]:
        raise Left("its operands depend on a macro")
    return end, alone[0]
