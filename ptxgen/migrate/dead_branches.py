"""Whether a plain branch on a constant, such as a template's argument, may keep a statement from ever running.

The compiler drops such an asm statement before ptxas sees its operands. A wrapper checks its constants all the same.
"""

from __future__ import annotations

from tree_sitter import Node

from ptxgen.source import tree
from ptxgen.source.cxx_model import SourceModel
from ptxgen.source.functions import Function

_MAY_SKIP = ("if_statement", "switch_statement", "for_statement", "while_statement")


class DeadBranches:
    def __init__(self, model: SourceModel) -> None:
        self._model = model
        self._first_exits: dict[Function, int] = {}

    def may_skip(self, offset: int) -> bool:
        function = self._model.function_at(offset)
        return not function or self._first_exit(function) < offset or self._is_in_one(function, offset)

    def _first_exit(self, function: Function) -> int:
        """Where the first `return` in such a branch is, or else the function's end."""
        if function not in self._first_exits:
            exits = (node.start_byte for node in function.nodes("return_statement"))
            in_branches = (offset for offset in exits if self._is_in_one(function, offset))
            self._first_exits[function] = next(in_branches, function.node.end_byte)
        return self._first_exits[function]

    def _is_in_one(self, function: Function, offset: int) -> bool:
        return any(map(self._tests_a_constant, function.around(offset, *_MAY_SKIP)))

    def _tests_a_constant(self, branch: Node) -> bool:
        if any(part.type == "constexpr" for part in branch.children) or not (test := tree.field(branch, "condition")):
            return False
        names = (node for node in tree.descendants(test) if node.type == "identifier")
        return any(self._model.may_be_open_constant(tree.text(name), name.start_byte) for name in names)
