"""A Python file's tree, and the edits that give it a new import."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from ptxgen.migrate.includes import line_ending
from ptxgen.migrate.model import Left
from ptxgen.source import python
from ptxgen.source.model import Edit, Source


class Module:
    def __init__(self, source: Source) -> None:
        self.source, self.tree = source, python.parse(source)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self._imports = [node for node in self.parents if isinstance(node, ast.Import | ast.ImportFrom)]
        self.newline = line_ending(source.text)

    def span(self, node: ast.expr) -> tuple[int, int]:
        return python.span(self.source, node)

    def text(self, node: ast.expr) -> str:
        """As it is written, unless that takes several lines."""
        written = self.source.text[slice(*self.span(node))]
        return ast.unparse(node) if node.lineno != node.end_lineno else written

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    @cached_property
    def _names(self) -> set[str]:
        """All that the file binds or uses."""
        named = (getattr(node, field, None) for node in self.parents for field in ("id", "arg", "name", "asname"))
        return {name for name in named if isinstance(name, str)}

    def imported(self, package: str, wish: str, call: ast.Call) -> tuple[str, list[Edit]]:
        """The name of the package at this call, and the edit that imports it if nothing does yet.

        The new line follows the import of the call's own module, so that it is just as optional as that one.
        """
        scopes = list(self.around(call))
        visible = [node for node in self._imports if self._scope_of(node) in scopes]
        root = re.split(r"\W", ast.unparse(call.func))[0]
        anchors = [node for node in visible if root in (_bound_name(alias) for alias in node.names)]
        for node in (node for node in visible if isinstance(node, ast.Import)):
            if self.parents[node] in (self.tree, *(self.parents[anchor] for anchor in anchors)):
                for alias in node.names:
                    if alias.name == package:
                        return _bound_name(alias), []
        if not anchors or not all(map(self._has_its_own_lines, anchors)):
            raise Left(f"the import of {package} would go after that of `{root}`, which has no line of its own here")
        if not (free := [name for name in (wish, package) if name not in self._names]):
            raise Left(f"the file uses the name {package} for something else")
        statement = f"import {package}" if free[0] == package else f"import {package} as {free[0]}"
        return free[0], [self._after(anchor, statement) for anchor in anchors]

    def _scope_of(self, node: ast.AST) -> ast.AST:
        return next(
            outer for outer in self.around(node) if isinstance(outer, ast.FunctionDef | ast.ClassDef | ast.Module)
        )

    def _has_its_own_lines(self, node: ast.stmt) -> bool:
        rest = self.source.line(node.end_lineno or node.lineno).encode(errors="replace")[node.end_col_offset :].strip()
        return not self.source.line(node.lineno)[: node.col_offset].strip() and rest[:1] in (b"", b"#")

    def _after(self, anchor: ast.stmt, statement: str) -> Edit:
        last = anchor.end_lineno or anchor.lineno
        end = self.source.line_starts[last - 1] + len(self.source.line(last))
        return Edit(end, end, self.newline + self.source.line(anchor.lineno)[: anchor.col_offset] + statement)


def _bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
