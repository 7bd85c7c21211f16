"""The length of the array that a call passes first, where its own file leaves no doubt.

With `constexpr int n = 256;` and `float sum[n / 2];`, the call `f(sum, a, b)` passes 128 elements. A length from a
macro or a template parameter is unknown, since a build can set it to anything.
"""

from __future__ import annotations

from collections import defaultdict

from tree_sitter import Node

from ptxgen.source import tree
from ptxgen.source.cxx_model import SourceModel
from ptxgen.source.model import Source


class Lengths:
    def __init__(self, source: Source) -> None:
        self._model = SourceModel(source)
        self._calls: dict[str, list[Node]] = defaultdict(list)
        for function in self._model.functions:
            for call in function.nodes("call_expression"):
                self._calls[tree.callee(call).rpartition("::")[2]].append(call)

    def passed_to(self, function: str) -> list[int | None]:
        """One entry for each call of the function."""
        return [self._length(given[0]) if (given := tree.arguments(call)) else None for call in self._calls[function]]

    def _length(self, array: Node) -> int | None:
        facts = self._model.expression(tree.text(array), array.start_byte).facts
        variable = facts.storage.variable if facts.storage else None
        # A header may not be the one that the build finds, and a wrapper may regroup elements that are no registers.
        is_own = variable and variable.scope.root is self._model.names.top and variable.dimensions
        element = facts.type.element
        return (
            facts.type.levels[0]
            if is_own and facts.type.is_array and element.number and element.bits in (32, 64)
            else None
        )
