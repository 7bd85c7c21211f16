"""The length of the array that a call passes first, where its own file leaves no doubt.

With `constexpr int n = 256;` and `float sum[n / 2];`, the call `f(sum, a, b)` passes 128 elements. A length from a
macro or a template parameter is unknown, since a build can set it to anything.
"""

from __future__ import annotations

import operator
import re
from collections import defaultdict
from collections.abc import Callable

from tree_sitter import Node

from ptxgen.source.functions import Outline, arguments, callee, descendants, text
from ptxgen.source.model import Source

_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}
_NUMBER = re.compile(r"([1-9][0-9]{0,8})[uUlL]*")
_LARGEST = 2**31 - 1
_MAX_STEPS = 200  # of one evaluation
_INTEGER = r"(?:std::)?(?:int|unsigned(?: int)?|u?int(?:32|64)_t|size_t)"
_CONSTANT = re.compile(rf"(?:static |inline )*const(?:expr)? (?:static )?(?:{_INTEGER}|auto)")
_REGISTER = re.compile(rf"(?:const )?(?:{_INTEGER}|float|double)")  # a wrapper may regroup the elements of other arrays
# In these a name is used. Anywhere else, it may be declared.
_USES = re.compile(r"\w+_expression|\w*argument_list|initializer_list|type_descriptor|return_statement")
# The nodes from a declared name up to the block or the function that also holds its use. No `#if` is among them.
_VISIBLE = re.compile(r"identifier( \w+_declarator)* (declaration|parameter_declaration \w+_list \w+_declarator)")
_SCOPES = ("compound_statement", "lambda_expression", "function_definition", "template_declaration", "declaration_list")


class Lengths:
    def __init__(self, source: Source) -> None:
        self._calls: dict[str, list[Node]] = defaultdict(list)
        self._declarers: dict[tuple[str, Node], list[Node]] = defaultdict(list)  # by their name and scope
        self._steps = 0
        for node in descendants(Outline(source).root):
            if node.type == "call_expression":
                self._calls[callee(node).rpartition("::")[2]].append(node)
            elif node.type.endswith("identifier") and not node.children and not _is_use(node):
                self._declarers[text(node), _scope(node)].append(node)

    def passed_to(self, function: str) -> list[int | None]:
        """One entry for each call of the function."""
        return [self._length(given[0]) if (given := arguments(call)) else None for call in self._calls[function]]

    def _length(self, array: Node) -> int | None:
        """Of `sum`, or of a row such as `sums[i]`."""
        subscripts, self._steps = 0, 0
        while array.type == "subscript_expression" and (whole := array.child_by_field_name("argument")):
            array, subscripts = whole, subscripts + 1
        declarator, sizes = self._declarer(array), []
        while declarator and declarator.parent and declarator.parent.type.endswith("_declarator"):
            declarator = declarator.parent
            if declarator.type in ("array_declarator", "pointer_declarator", "function_declarator"):
                sizes.append(declarator.child_by_field_name("size"))
        if not declarator or len(sizes) != subscripts + 1 or not _REGISTER.fullmatch(_type_of(declarator)):
            return None
        return self._value(sizes[-1])

    def _declarer(self, name: Node) -> Node | None:
        """The name in its declaration. None if it has a rival, or if a build could leave it out."""
        rivals, scope = list[Node](), name.parent
        while scope:
            rivals += self._declarers.get((text(name), scope), ())
            scope = scope.parent
        if name.type != "identifier" or len(rivals) != 1 or rivals[0].end_byte > name.start_byte:
            return None
        path = [rivals[0]]
        while (around := path[-1].parent) and not _contains(around, name):
            path.append(around)
        is_visible = _VISIBLE.fullmatch(" ".join(node.type for node in path))
        return rivals[0] if is_visible and not path[-1].has_error else None

    def _value(self, node: Node | None) -> int | None:
        self._steps += 1
        if node is None or self._steps > _MAX_STEPS:
            return None
        if number := _NUMBER.fullmatch(text(node)):
            return int(number[1])
        if node.type == "parenthesized_expression":
            return self._value(node.named_children[0])
        if node.type == "binary_expression" and (apply := _OPERATORS.get(text(node.child_by_field_name("operator")))):
            left, right = (self._value(node.child_by_field_name(side)) for side in ("left", "right"))
            return result if left and right and 0 < (result := apply(left, right)) <= _LARGEST else None
        declarator = name.parent if (name := self._declarer(node)) else None
        if declarator and declarator.type == "init_declarator" and _CONSTANT.fullmatch(_type_of(declarator)):
            return self._value(declarator.child_by_field_name("value"))
        return None


def _is_use(name: Node) -> bool:
    around = name.parent
    return bool(around and (_USES.fullmatch(around.type) or name in map(around.child_by_field_name, ("size", "value"))))


def _scope(name: Node) -> Node:
    """It reaches at least as far as the name does. A macro, or what did not parse, reaches through the file."""
    is_bounded = bool(name.parent and not name.parent.type.startswith(("preproc_", "ERROR")))
    while name.parent and not (is_bounded and name.type in _SCOPES):
        name = name.parent
    # A namespace can be opened again.
    return _scope(name.parent) if name.type == "declaration_list" and name.parent else name


def _contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte < outer.end_byte


def _type_of(declarator: Node) -> str:
    """The words before the first name of its declaration, which must be that of a variable or a plain parameter."""
    declaration = declarator.parent
    if not declaration or declaration.type not in ("declaration", "parameter_declaration"):
        return ""
    first = declaration.children_by_field_name("declarator")[0]
    return " ".join(text(declaration)[: first.start_byte - declaration.start_byte].split())
