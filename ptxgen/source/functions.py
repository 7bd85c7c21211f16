"""The C++ around a statement or a call: its function, loops and variables, as tree-sitter's grammar sees them.

Where the grammar loses its way there is no function, so callers stay silent.
"""

from __future__ import annotations

import bisect
import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

from ptxgen.source.model import Source

_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_SCOPES = (*_LOOPS, "compound_statement", "if_statement", "lambda_expression", "function_definition")


@functools.cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cuda.language()))


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def descendants(top: Node) -> Iterator[Node]:
    """In the order of the source."""
    stack = [top]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return [node for node in listed.named_children if node.type != "comment"] if listed else []


def callee(call: Node) -> str:
    """The name that is called, with its namespaces and without template arguments."""
    return "".join(text(call.child_by_field_name("function")).partition("<")[0].split())


@dataclass(frozen=True)
class Variable:
    name: str
    declaration: str  # all that stands before its name
    is_parameter: bool
    dimensions: int  # of an array
    has_initialiser: bool
    values: list[Node]  # its initialiser, and whatever is assigned to it
    node: Node  # its declaration

    def is_in_scope_at(self, offset: int) -> bool:
        scope = self.node.parent
        while scope and scope.type not in _SCOPES:
            scope = scope.parent
        return bool(scope and self.node.end_byte <= offset < scope.end_byte)

    @property
    def is_indirect(self) -> bool:
        return "*" in self.declaration or "&" in self.declaration


class Outline:
    def __init__(self, source: Source) -> None:
        # With one byte for each character, the tree's offsets are those of the source.
        self.root = _parser().parse(source.text.encode("ascii", "replace")).root_node

    @cached_property
    def functions(self) -> list[Function]:
        found, stack = [], [self.root]
        while stack:
            node = stack.pop()
            if node.type == "function_definition" and _parameter_list(node):
                found.append(Function(node))
            else:
                stack += reversed(node.named_children)
        return found

    def function_at(self, offset: int) -> Function | None:
        """The function whose body has this offset. A lambda belongs to the function that it stands in."""
        index = bisect.bisect_right(self.functions, offset, key=lambda function: function.node.start_byte) - 1
        return self.functions[index] if index >= 0 and offset < self.functions[index].node.end_byte else None


@functools.lru_cache(maxsize=1)
def outline(source: Source) -> Outline:
    """Parsing is slow, so those who ask about one file share its outline."""
    return Outline(source)


def _parameter_list(definition: Node) -> Node | None:
    declarator = definition.child_by_field_name("declarator")
    found = (node for node in descendants(declarator) if node.type == "function_declarator") if declarator else ()
    return next((node.child_by_field_name("parameters") for node in found), None)


class Function:
    def __init__(self, node: Node) -> None:
        self.node = node
        body = node.child_by_field_name("body") or node
        self.text = text(node)
        self.head = self.text[: body.start_byte - node.start_byte]

    @cached_property
    def name(self) -> str:
        """Without its class or namespace."""
        parameters = _parameter_list(self.node)
        declarator = parameters.parent.child_by_field_name("declarator") if parameters and parameters.parent else None
        return text(declarator).partition("<")[0].rpartition("::")[2]

    @cached_property
    def parameter_names(self) -> list[str]:
        """In their order. One without a name is empty."""
        listed = _parameter_list(self.node)
        declarations = [node for node in listed.named_children if node.type != "comment"] if listed else []
        return [next((variable.name for variable in _declared(node)), "") for node in declarations]

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.head

    @cached_property
    def is_always_compiled(self) -> bool:
        """False for templates, members and inline helpers, which cost nothing until a kernel uses them."""
        outer = self.node.parent
        while outer and outer.type not in ("template_declaration", "field_declaration_list"):
            outer = outer.parent
        is_plain = "__device__" in self.head and not re.search(r"inline|static|constexpr", self.head, re.IGNORECASE)
        return outer is None and (self.is_kernel or is_plain)

    @cached_property
    def _by_type(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in descendants(self.node):
            found[node.type].append(node)
        return found

    def nodes(self, *types: str) -> list[Node]:
        return [node for type_ in types for node in self._by_type.get(type_, ())]

    @cached_property
    def first_assignments(self) -> dict[str, int]:
        """Each target of an assignment, without spaces, with where the first such assignment ends."""
        nodes = reversed(self.nodes("assignment_expression"))
        return {"".join(text(node.child_by_field_name("left")).split()): node.end_byte for node in nodes}

    @cached_property
    def mentions(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes("identifier"):
            found[text(node)].append(node)
        return dict(found)

    def expression(self, start: int, end: int) -> Node | None:
        """The expression that fills this span, but for spaces."""
        written = self.text[start - self.node.start_byte : end - self.node.start_byte]
        start, end = start + len(written) - len(written.lstrip()), start + len(written.rstrip())
        node = self.node.named_descendant_for_byte_range(start, end)
        return node if node and (node.start_byte, node.end_byte) == (start, end) else None

    def around(self, offset: int, *types: str) -> list[Node]:
        """The nodes of these types that hold the offset, the innermost first."""
        found, node = [], self.node.descendant_for_byte_range(offset, offset)
        while node:
            found += [node] if node.type in types else []
            node = node.parent
        return found

    def loops_around(self, offset: int) -> list[Node]:
        return self.around(offset, *_LOOPS)

    def are_alternatives(self, earlier: int, later: int) -> bool:
        """Whether the first place is in the `if` and the second in its `else`."""
        for otherwise in self.around(later, "else_clause"):
            then = otherwise.parent.child_by_field_name("consequence") if otherwise.parent else None
            if then and then.start_byte <= earlier < then.end_byte:
                return True
        return False

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """The parameters and locals, without names that are declared twice."""
        found: dict[str, list[Variable]] = defaultdict(list)
        for node in self.nodes("parameter_declaration", "optional_parameter_declaration", "declaration"):
            for variable in _declared(node):
                found[variable.name].append(variable)
        variables = {name: rivals[0] for name, rivals in found.items() if len(rivals) == 1}
        for node in self.nodes("assignment_expression"):
            target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
            if value and text(target) in variables and text(node.child_by_field_name("operator")) == "=":
                variables[text(target)].values.append(value)
        return variables


def _declared(declaration: Node) -> Iterator[Variable]:
    declarators = declaration.children_by_field_name("declarator")
    for outer in declarators:
        name = next((node for node in descendants(outer) if node.type == "identifier"), None)
        if name and outer.type != "function_declarator":
            shared = text(declaration)[: declarators[0].start_byte - declaration.start_byte]
            before, after = (
                text(outer)[: name.start_byte - outer.start_byte],
                text(outer)[name.end_byte - outer.start_byte :],
            )
            value = outer.child_by_field_name("value")
            is_parameter, dimensions = declaration.type != "declaration", after.partition("=")[0].count("[")
            values = [value] if value else []
            yield Variable(text(name), shared + before, is_parameter, dimensions, bool(value), values, declaration)
