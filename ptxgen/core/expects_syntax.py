"""The language of a test under `expects`: what it may have, and its tree."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from .errors import Invalid, unknown

# What a test can ask of the calling thread and its target.
LANE, WARPS, TARGET, WHOLE_WARP = SURROUNDINGS = ("laneid", "warps_in_block", "sm", "whole_warp")
# The functions that tell where an address leads.
PLACES = {
    "in_global": "global memory",
    "in_shared": "the block's own shared memory",
    "in_cluster": "the shared memory of a block of the cluster",
    "in_local": "local memory",
}
SETTLED_BY_THE_FORM = ("bits", "count", "number")
_MAX_LENGTH = 200

OPERATORS: dict[type[ast.AST], tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.FloorDiv: ("/", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.LShift: ("<<", operator.lshift),
    ast.RShift: (">>", operator.rshift),
    ast.BitAnd: ("&", operator.and_),
    ast.BitOr: ("|", operator.or_),
    ast.Pow: ("", operator.pow),  # only of numbers, so that no condition has it
}
# Each comparison in C++ and in words.
RELATIONS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Eq: ("==", ""),
    ast.NotEq: ("!=", "other than "),
    ast.Lt: ("<", "below "),
    ast.LtE: ("<=", "at most "),
    ast.Gt: (">", "above "),
    ast.GtE: (">=", "at least "),
}


@lru_cache(maxsize=4096)
def parsed(test: str) -> ast.expr:
    if len(test) > _MAX_LENGTH:
        raise Invalid(f"a test may have {_MAX_LENGTH} characters")
    try:
        tree: ast.expr = _ElementNamer().visit(ast.parse(test, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        raise Invalid(f"cannot read the test {test!r}; write '0 <= id <= 15' or 'size % 16 == 0'") from None
    return tree


class _ElementNamer(ast.NodeTransformer):
    """Makes one name of `coords[0]`, and one of `coords[i]`."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        match node:
            case ast.Subscript(ast.Name(), ast.Constant(int()) | ast.Name("i")):
                return ast.copy_location(ast.Name(ast.unparse(node)), node)
        return node


def refuse_other_syntax(node: ast.expr) -> None:
    match node:
        case ast.Constant(int(number) | float(number)):
            if number >= 2**64:
                raise Invalid(f"{number} is no number of 64 bits")
            return
        case ast.Name():
            return
        case ast.Call(ast.Name(function), [ast.Name()], []):
            if function not in (*PLACES, *SETTLED_BY_THE_FORM):
                raise Invalid(unknown("function", function, (*PLACES, *SETTLED_BY_THE_FORM)))
            return
        case ast.Subscript():
            raise Invalid(f"in {ast.unparse(node)!r}, the index must be a number from 0, or i for each element")
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            parts = [left, right]
        case ast.Compare(left, [ast.In()], [ast.Tuple([_, *_] as options)]):
            parts = [left, *options]
        case ast.Compare(left, ops, others) if all(type(op) in RELATIONS for op in ops):
            parts = [left, *others]
        case ast.UnaryOp(ast.Not() | ast.USub(), part):
            parts = [part]
        case ast.BoolOp(_, parts):
            pass
        case _:
            raise Invalid(f"a test has only numbers, names, operators and comparisons, and not {ast.unparse(node)!r}")
    for part in parts:
        refuse_other_syntax(part)


@lru_cache(maxsize=4096)
def names_in(test: str) -> tuple[str, ...]:
    return tuple(names_of(parsed(test)))


def names_of(tree: ast.expr) -> list[str]:
    """In the order of the text, without those of functions."""
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]
    return list(dict.fromkeys(node.id for node in sorted(names, key=operator.attrgetter("col_offset"))))


def has_minus(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Sub | ast.USub) for part in ast.walk(node))


def comparisons(node: ast.Compare) -> Iterator[tuple[ast.expr, ast.cmpop, ast.expr]]:
    """Those of a chain, of which all must hold, or those of an `in`, of which one must."""
    if isinstance(options := node.comparators[0], ast.Tuple):
        return ((node.left, ast.Eq(), option) for option in options.elts)
    return zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
