"""C++ as tree-sitter's grammar sees it. An offset in a tree is the offset in the text that was parsed."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")

# A macro such as `CUTLASS_DEVICE` or `NVCC_PRAGMA_UNROLL`, which the grammar would take for a type.
_SPECIFIER_MACRO = re.compile(
    r"(?m)^[ \t]*(?:(?:static|inline|__\w+__|template ?<[^\n]{0,200}>) +){0,4}"
    r"(?P<macro>(?:_Pragma|(?=[A-Z0-9_]*?(?:DEVICE|INLINE|PRAGMA))[A-Z0-9_]++)(?:\([^()\n]*\))?)(?=\s+[A-Za-z_~#])"
)


@functools.cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cuda.language()))


def parse(code: str) -> Node:
    def blanked(found: re.Match[str]) -> str:
        return found[0].removesuffix(found["macro"]).ljust(len(found[0]))

    return _parser().parse(_SPECIFIER_MACRO.sub(blanked, code).encode("ascii", "replace")).root_node


@functools.lru_cache(maxsize=4096)
def parse_expression(code: str) -> Node | None:
    """None unless the text is one expression."""
    root = parse(f"int _ = ({code});")
    brackets = field(field(root.named_children[0], "declarator"), "value") if root.named_child_count == 1 else None
    is_whole = brackets and brackets.type == "parenthesized_expression" and not root.has_error
    return children(brackets)[0] if brackets and is_whole else None


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def operator(node: Node) -> str:
    return text(field(node, "operator"))


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def descendants(top: Node) -> Iterator[Node]:
    """In the order of the source, with `top` first."""
    stack = [top]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def ancestors(node: Node | None) -> Iterator[Node]:
    """The innermost first."""
    while node and (node := node.parent):
        yield node


def contains(node: Node, offset: int) -> bool:
    return node.start_byte <= offset < node.end_byte


def without_brackets(node: Node) -> Node:
    while node.type == "parenthesized_expression" and len(inner := children(node)) == 1:
        node = inner[0]
    return node


def arguments(call: Node) -> list[Node]:
    return children(field(call, "arguments"))


def callee(call: Node) -> str:
    """The name that is called, with its namespaces and without template arguments."""
    return "".join(text(field(call, "function")).partition("<")[0].split())
