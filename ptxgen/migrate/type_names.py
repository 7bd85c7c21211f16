"""Which names from <stdint.h> are certain to be declared at a place, since the code before it already uses them."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from ptxgen.source import tree
from ptxgen.source.cxx_model import SourceModel
from ptxgen.source.functions import Function
from ptxgen.source.model import Condition


class _Use(NamedTuple):
    name: str
    conditions: tuple[Condition, ...]
    namespace: tuple[str, ...]


class TypeNames:
    def __init__(self, model: SourceModel) -> None:
        self._model = model
        self._in_function: dict[Function, dict[_Use, int]] = {}

    def at(self, offset: int) -> set[str]:
        """Those of its own function count, and those in the heads of other functions."""
        model = self._model
        under, namespace = set(model.directives.conditions_at(offset)), model.names.top.at(offset).namespace
        function, macro = model.function_at(offset), model.directives.macro_at(offset)
        uses = [*(self._of(function).items() if function else ()), *self._in_heads.items()]
        earlier = (use for use, first in uses if first < offset and use.namespace == namespace[: len(use.namespace)])
        declared = {use.name for use in earlier if under.issuperset(use.conditions)}
        parameters = macro.parameters if macro and macro.parameters else ()
        return {name for name in declared if not model.names.macros(name) and name not in parameters}

    def _of(self, function: Function) -> dict[_Use, int]:
        """Where each use first occurs."""
        if function not in self._in_function:
            found = self._in_function[function] = {}
            namespace = self._model.names.top.at(function.node.start_byte).namespace
            for node in function.nodes("primitive_type"):
                name, offset = tree.text(node), node.start_byte
                if name.endswith("_t") and node.parent and node.parent.type != "qualified_identifier":
                    found.setdefault(_Use(name, self._model.directives.conditions_at(offset), namespace), offset)
        return self._in_function[function]

    @cached_property
    def _in_heads(self) -> dict[_Use, int]:
        found: dict[_Use, int] = {}
        for function in self._model.functions:
            body = tree.field(function.node, "body")
            for use, first in self._of(function).items():
                if body and first < body.start_byte:
                    found.setdefault(use, first)
        return found
