"""C++ as tree-sitter's grammar sees it. An offset in a tree is the offset in the text that was parsed."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterator

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")

# What the grammar stumbles over, and the model can do without. The group `blank` is replaced by spaces.
_STUMBLING_BLOCKS = [
    # A macro such as `CUTLASS_DEVICE` or `NVCC_PRAGMA_UNROLL`, which it would take for a type.
    re.compile(
        r"(?m)^[ \t]*(?:(?:static|inline|__\w+__|template ?<[^\n]{0,200}>) +){0,4}"
        r"(?P<blank>(?:_Pragma|(?=[A-Z0-9_]*?(?:DEVICE|INLINE|PRAGMA))[A-Z0-9_]++)(?:\([^()\n]*\))?)(?=\s+[A-Za-z_~#])"
    ),
    re.compile(r"(?P<blank>__align__\([^;{}\n]{0,200}\))(?= \w+\s*[{:])"),  # in `class __align__(N % 4) Tile {`
    re.compile(r"friend (?P<blank>inline)\b"),
    re.compile(r"operator (?:const )?[\w:]+ ?(?P<blank>\*)(?=\()"),  # in `operator const int*()`
]


@functools.cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cuda.language()))


def parse(code: str) -> Node:
    def blanked(found: re.Match[str]) -> str:
        return found[0].removesuffix(found["blank"]).ljust(len(found[0]))

    for pattern in _STUMBLING_BLOCKS:
        code = pattern.sub(blanked, code)
    return _parser().parse(code.encode("ascii", "replace")).root_node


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


def between(nodes: list[Node], start: int, end: int) -> list[Node]:
    """Those that start in this span, of nodes that are in the order of the source."""
    first, last = (bisect.bisect_left(nodes, offset, key=lambda node: node.start_byte) for offset in (start, end))
    return nodes[first:last]


def without_brackets(node: Node) -> Node:
    while node.type == "parenthesized_expression" and len(inner := children(node)) == 1:
        node = inner[0]
    return node


def arguments(call: Node) -> list[Node]:
    return children(field(call, "arguments"))


def first_template_argument(function: Node | None) -> Node | None:
    """The `int` of `static_cast<int>`."""
    return next(iter(children(field(function, "arguments"))), None)


def callee(call: Node) -> str:
    """The name that is called, with its namespaces and without template arguments."""
    return "".join(text(field(call, "function")).partition("<")[0].split())
