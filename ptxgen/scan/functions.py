"""The C++ around a statement or a call: its function, loops and variables, as tree-sitter's grammar sees them.

Nothing is resolved across functions, and where the grammar loses its way there is no function, so callers stay silent.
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

from ptxgen.scan.model import Source

_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_CONVERSION = re.compile(r"_cast\b|cvta|smem|shared|^u?int\w*_t$")
_MAX_STEPS = 64  # a variable may be assigned from itself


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

    @property
    def is_indirect(self) -> bool:
        return "*" in self.declaration or "&" in self.declaration


@dataclass(frozen=True)
class Access:
    offset: int
    stores: bool


class Outline:
    def __init__(self, source: Source) -> None:
        # With one byte for each character, the tree's offsets are those of the source.
        self._tree = _parser().parse(source.text.encode("ascii", "replace"))

    @cached_property
    def functions(self) -> list[Function]:
        found, stack = [], [self._tree.root_node]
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


def _parameter_list(definition: Node) -> Node | None:
    declarator = definition.child_by_field_name("declarator")
    found = (node for node in descendants(declarator) if node.type == "function_declarator") if declarator else ()
    return next((node.child_by_field_name("parameters") for node in found), None)


class Function:
    def __init__(self, node: Node) -> None:
        self.node = node
        body = node.child_by_field_name("body") or node
        self.head = text(node)[: body.start_byte - node.start_byte]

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
    def mentions(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes("identifier"):
            found[text(node)].append(node)
        return dict(found)

    def expression(self, start: int, end: int) -> Node | None:
        """The expression that fills this span, but for spaces."""
        written = text(self.node)[start - self.node.start_byte : end - self.node.start_byte]
        start, end = start + len(written) - len(written.lstrip()), start + len(written.rstrip())
        node = self.node.named_descendant_for_byte_range(start, end)
        return node if node and (node.start_byte, node.end_byte) == (start, end) else None

    def accesses(self, name: str) -> Iterator[Access]:
        """The loads and stores through a pointer or an array: `p[i]`, `*p`, `*(p + i)` and `p->x`."""
        for mention in self.mentions.get(name, ()):
            node, depth = mention, 0
            while (outer := node.parent) and (step := _dereferences(outer, node, depth)) is not None:
                node, depth = outer, depth + step
            variable = self.variables.get(name)
            if not outer or depth < max(variable.dimensions if variable else 0, 1):
                continue
            operator = text(outer.child_by_field_name("operator"))
            if outer.type != "sizeof_expression" and not (outer.type == "pointer_expression" and operator == "&"):
                is_assigned = outer.type == "assignment_expression" and outer.child_by_field_name("left") == node
                yield Access(mention.start_byte, is_assigned or outer.type == "update_expression")

    def loops_around(self, offset: int) -> list[Node]:
        """The innermost first."""
        found, node = [], self.node.descendant_for_byte_range(offset, offset)
        while node:
            found += [node] if node.type in _LOOPS else []
            node = node.parent
        return found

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

    def origins(self, address: Node) -> Iterator[Node]:
        """The expression, and then each that it takes its address from: through casts, offsets and variables.

        After `char* row = (char*)tile + 64;`, the origins of `&row[i]` end with `row`, its initialiser and `tile`.
        """
        node: Node | None = address
        for _ in range(_MAX_STEPS):
            if node is None:
                return
            yield node
            node = self._one_step_back(node)

    def _one_step_back(self, node: Node) -> Node | None:
        operator = text(node.child_by_field_name("operator"))
        match node.type:
            case "identifier":
                variable = self.variables.get(text(node))
                return variable.values[0] if variable and len(variable.values) == 1 else None
            case "parenthesized_expression":
                return node.named_children[0]
            case "cast_expression":
                return node.child_by_field_name("value")
            case "call_expression" if len(arguments(node)) == 1 and _CONVERSION.search(callee(node)):
                return arguments(node)[0]
            case "binary_expression" if operator in ("+", "-"):
                return node.child_by_field_name("left")
            case "pointer_expression" if operator == "&":
                return _object_of(node.child_by_field_name("argument"))
            case "subscript_expression" if (base := _object_of(node)) and self._is_array(base):
                return base
        return None

    def _is_array(self, node: Node) -> bool:
        variable = self.variables.get(text(node))
        return bool(variable and variable.dimensions and not variable.is_indirect)


def _dereferences(outer: Node, inner: Node, depth: int) -> int | None:
    """How many times the outer expression dereferences the inner one. None if it uses it in another way."""
    operator = text(outer.child_by_field_name("operator"))
    is_subject = outer.child_by_field_name("argument") == inner
    match outer.type:
        case "subscript_expression" if is_subject:
            return 1
        case "pointer_expression" | "field_expression" if is_subject and operator != "&":
            return 0 if operator == "." else 1
        case "parenthesized_expression":
            return 0
        case "cast_expression" | "argument_list" | "call_expression" if not depth and _is_cast(outer):
            return 0
        case "binary_expression" if not depth and operator in ("+", "-") and outer.child_by_field_name("left") == inner:
            return 0
    return None


def _is_cast(node: Node) -> bool:
    call = node.parent if node.type == "argument_list" else node
    return node.type == "cast_expression" or bool(call and callee(call).endswith("_cast"))


def _object_of(node: Node | None) -> Node | None:
    """The `tile` of `tile[i].x`."""
    while node and node.type in ("subscript_expression", "field_expression"):
        node = node.child_by_field_name("argument")
    return node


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
            yield Variable(text(name), shared + before, is_parameter, dimensions, bool(value), [value] if value else [])
