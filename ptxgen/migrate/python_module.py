"""The text of a Python file: the edits that replace an expression, and those that give it a new import."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ptxgen.migrate.model import Left
from ptxgen.source import files, python
from ptxgen.source.model import Edit, Source
from ptxgen.source.python_model import PythonModel

_WIDTH = 120


class CallText(NamedTuple):
    """`Int32(ptx.popc(x))` has the head `Int32(ptx.popc(`, the argument `x` and the tail `))`."""

    head: str
    arguments: Sequence[str] = ()
    tail: str = ""

    def inside(self, before: str, after: str) -> CallText:
        return CallText(before + self.head, self.arguments, self.tail + after)


class Module:
    def __init__(self, source: Source) -> None:
        self.source, self.model = source, PythonModel(python.parse(source))
        self._newline = found[0] if (found := re.search(r"\r\n?|\n", source.text)) else "\n"
        self._made: dict[tuple[int, int], Edit] = {}
        self._anchors_used: dict[tuple[str, ast.AST], ast.stmt] = {}  # by the new statement and its block

    def span(self, node: ast.expr) -> tuple[int, int]:
        return python.span(self.source, node)

    def commit(self, edits: Sequence[Edit]) -> None:
        """From now on `text` has these edits. The result of one asm call is often an operand of the next."""
        self._made |= {(edit.start, edit.end): edit for edit in edits}

    def _edited(self, node: ast.expr) -> str:
        start, end = self.span(node)
        spans = (self.span(part) for part in ast.walk(node) if isinstance(part, ast.Call))
        inside = (self._made[span] for span in spans if span in self._made)
        shifted = [Edit(edit.start - start, edit.end - start, edit.text) for edit in inside]
        return files.edited(self.source.text[start:end], shifted)

    def text(self, node: ast.expr) -> str:
        """As it is written, unless that takes several lines."""
        text = self._edited(node)
        if re.search(r"[\r\n]", text):
            return ast.unparse(python.parse(Source(self.source.path, f"({text})")))
        return text

    def replaced(self, node: ast.expr, call: CallText, ptx_comments: Sequence[str] = ()) -> Edit:
        """The comments of the old expression come first inside the new one."""
        if any(isinstance(outer, ast.JoinedStr) for outer in self.model.around(node)):
            raise Left("it stands in an f-string")
        start, end = self.span(node)
        old, line = self._edited(node), self.source.line(node.lineno)
        comments = [*_comments(old), *(_escaped(f"# {comment}", old) for comment in ptx_comments)]
        text = call.head + ", ".join(call.arguments) + call.tail
        if not comments and (self.source.location(start).column + len(text) <= _WIDTH or not call.arguments):
            return Edit(start, end, text)
        if not call.tail:
            call = CallText("(", [text], ")")
        indent = line[: len(line) - len(line.lstrip())]
        inner = indent + ("\t" if "\t" in indent else "    ")
        rows = [", ".join(call.arguments)] if call.arguments else []
        if len(call.arguments) > 1 and len(inner + rows[0]) > _WIDTH:
            rows = [f"{argument}," for argument in call.arguments]
        lines = [call.head, *(inner + row for row in (*comments, *rows)), indent + call.tail]
        return Edit(start, end, self._newline.join(lines))

    @cached_property
    def _words(self) -> set[str]:
        """All names that the file binds or uses, in any scope."""
        words: set[str] = set()
        for node in self.model.parents:
            if isinstance(node, ast.alias):
                words.add(node.asname or node.name.partition(".")[0])
            else:
                words.update(getattr(node, field, None) or "" for field in ("id", "arg", "name", "rest"))
        return words

    @cached_property
    def _import_names(self) -> dict[str, set[str]]:
        """For each thing that the file imports anywhere, the names that it gets."""
        found: dict[str, set[str]] = {}
        statements = (node for node in self.model.parents if isinstance(node, ast.Import | ast.ImportFrom))
        for scope in {self.model.scopes(statement)[0] for statement in statements}:
            for name, imports in self.model.names(scope).imports.items():
                for one in imports:
                    found.setdefault(one.origin, set()).add(name)
        return found

    def _anchors(self, call: ast.Call) -> list[ast.stmt]:
        """The imports of the asm function. They have run when the call does."""
        root = next(part for part in ast.walk(call.func) if isinstance(part, ast.Name))
        return [found.statement for found in self.model.imports(root.id, root)]

    def _name_of(self, origin: str, call: ast.Call) -> str:
        """The name that something imported is sure to have at this call; or empty."""
        parents = self.model.parents
        blocks = {parents[anchor] for anchor in self._anchors(call)}
        for name in sorted(self._import_names.get(origin, ())):
            imports = self.model.imports(name, call)
            earlier = {parents[one.statement] for one in imports if one.statement.lineno < call.lineno}
            has_run = self.model.tree in earlier or blocks <= earlier or not earlier.isdisjoint(self.model.scopes(call))
            if has_run and all(one.origin == origin for one in imports):
                return name
        return ""

    def imported(self, package: str, wish: str, call: ast.Call) -> tuple[str, list[Edit]]:
        """The name of the package at this call, and the edits that import it if nothing does yet.

        The new line follows the import of the asm function, so that it is just as optional as that one.
        """
        if name := self._name_of(package, call):
            return name, []
        anchors = self._anchors(call)
        if not all(map(self._has_its_own_lines, anchors)):
            raise Left(f"the import of {package} would follow that of the asm function, which has no line of its own")
        wishes = [package] if "*" in self._words else [wish, package]  # a star may import anything
        if not (free := [name for name in wishes if name not in self._words]):
            raise Left(f"the name {package} is taken, and is not sure to mean that package here")
        statement = f"import {package}" if free[0] == package else f"import {package} as {free[0]}"
        # Asm functions that one block imports share a new line, unless that would come too late for this call.
        shared = [self._anchors_used.setdefault((statement, self.model.parents[own]), own) for own in anchors]
        places = shared if all(anchor.lineno < call.lineno for anchor in shared) else anchors
        return free[0], [self._after(anchor, statement) for anchor in places]

    def member(self, package: str, name: str, call: ast.Call) -> tuple[str, list[Edit]]:
        """The same for something in a package: `Int32` if the file imports that, and else `cutlass.Int32`."""
        if own := self._name_of(f"{package}.{name}", call):
            return own, []
        package, edits = self.imported(package, package, call)
        return f"{package}.{name}", edits

    def _has_its_own_lines(self, node: ast.stmt) -> bool:
        rest = self.source.line(node.end_lineno or node.lineno).encode(errors="replace")[node.end_col_offset :].strip()
        is_continued = node.lineno > 1 and self.source.line(node.lineno - 1).endswith("\\")
        is_first = not (is_continued or self.source.line(node.lineno)[: node.col_offset].strip())
        return is_first and rest[:1] in (b"", b"#")

    def _after(self, anchor: ast.stmt, statement: str) -> Edit:
        last = anchor.end_lineno or anchor.lineno
        end = self.source.line_starts[last - 1] + len(self.source.line(last))
        return Edit(end, end, self._newline + self.source.line(anchor.lineno)[: anchor.col_offset] + statement)


def _comments(expression: str) -> Iterator[str]:
    # From Python 3.12, `tokenize` refuses the surrogates that stand for a file's undecoded bytes.
    lines = io.StringIO(f"({expression})", newline=None).readlines()
    for token in tokenize.generate_tokens((line.encode(errors="replace").decode() for line in lines).__next__):
        if token.type == tokenize.COMMENT:
            yield lines[token.start[0] - 1][token.start[1] :].rstrip()


def _escaped(comment: str, old: str) -> str:
    """What was an escape in a string, such as `\\ud800`, stays one, since the file's encoding may not have it."""
    return re.sub(r"[^\t -~]", lambda found: found[0] if found[0] in old else ascii(found[0])[1:-1], comment)
