"""Reads what a spec says that its forms compute: the programs under `reference` and `inputs`, and the worked `cases`.

A program is a few lines in a small part of Python's syntax. This module only parses it, and refuses any other syntax.
`ptxgen.run.evaluator` interprets the tree, so Python never executes a spec's text.
"""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from ptxgen.core.references import Bits, Given, Program
from ptxgen.errors import InputError, Invalid, Location, unknown

MAX_LENGTH = 4000
MAX_DEPTH = 40

# Each function, with the least and the most arguments that it takes.
FUNCTIONS = {
    **dict.fromkeys(("abs", "popcount", "bit_length", "isnan", "isinf", "signbit", "sqrt"), (1, 1)),
    **dict.fromkeys(("sin", "cos", "log2", "exp2", "tanh", "sum", "all", "any", "words", "number"), (1, 1)),
    **dict.fromkeys(("count", "bits", "raw", "tiny", "assume"), (1, 1)),
    **dict.fromkeys(("copysign", "saturate", "flush", "whole", "ulp", "decode", "encode", "join", "draw"), (2, 2)),
    **dict.fromkeys(("clamp", "extend", "split", "image"), (3, 3)),
    **dict.fromkeys(("min", "max"), (2, 8)),
    "range": (1, 2),
    "rounded": (2, 4),
}
ONLY_IN_INPUTS = ("draw", "image")
LANE = "laneid"
CONSTANTS = ("inf", "nan", LANE)

_SYNTAX = (
    *(ast.Module, ast.Assign, ast.If, ast.Expr, ast.Constant, ast.Name, ast.Attribute, ast.Call, ast.IfExp),
    *(ast.Tuple, ast.List, ast.ListComp, ast.comprehension, ast.Dict, ast.Subscript, ast.Slice, ast.Load, ast.Store),
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.USub, ast.Invert),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow),
    *(ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor),
    *(ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
)
_DECIMAL = r"-?(?:[0-9]{1,40}(?:\.[0-9]{0,60})?(?:e[-+]?[0-9]{1,3})?|inf|nan)"


def program(text: str, places: Sequence[Location], draws: bool) -> Program:
    """`draws` says whether it may make up values, as the one under `inputs` does."""
    if len(text) > MAX_LENGTH:
        raise InputError.of(f"a program may have {MAX_LENGTH:,} characters, and this has {len(text):,}", places[0])
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = min(getattr(error, "lineno", None) or 1, len(places))
        message = f"cannot read this line: {getattr(error, 'msg', error)}"
        if word := re.search(r"\b(from|as|class|global|pass|lambda|with|del)\b", getattr(error, "text", None) or ""):
            message += f"; if {word[0]} is an operand, write {word[0]}_"
        raise InputError.of(message, places[line - 1]) from None
    reads: set[str] = set()
    assigns: set[str] = set()
    for node, line, depth in _nodes(tree):
        if mistake := f"it nests deeper than {MAX_DEPTH} levels" if depth > MAX_DEPTH else _mistake(node, draws):
            raise InputError.of(mistake, places[min(line, len(places)) - 1])
        if isinstance(node, ast.Name) and keyword.iskeyword(node.id.removesuffix("_")):
            node.id = node.id.removesuffix("_")  # `from_` is the operand `from`
        if isinstance(node, ast.Name | ast.Attribute):
            (reads if isinstance(node.ctx, ast.Load) else assigns).add(ast.unparse(node))
    return Program(text.strip("\n"), tree, tuple(places), frozenset(reads), frozenset(assigns))


def _nodes(tree: ast.AST) -> Iterator[tuple[ast.AST, int, int]]:
    """Each node with its line and depth, but for the names of functions and the parts of a dotted name."""
    pending = [(tree, 1, 0)]
    while pending:
        node, line, depth = pending.pop()
        yield node, (line := getattr(node, "lineno", line)), depth
        children = [] if isinstance(node, ast.Attribute) else list(ast.iter_child_nodes(node))
        pending += [(child, line, depth + 1) for child in children[1 if isinstance(node, ast.Call) else 0 :][::-1]]


def _mistake(node: ast.AST, draws: bool) -> str | None:
    match node:
        case ast.Call(ast.Name(name), arguments):
            if name not in FUNCTIONS:
                return unknown("function", name, FUNCTIONS)
            if name in ONLY_IN_INPUTS and not draws:
                return f"{name}() makes up values, so it belongs under 'inputs'"
            least, most = FUNCTIONS[name]
            if not least <= len(arguments) <= most:
                return f"{name}() takes {least if least == most else f'{least} to {most}'} argument{'s' * (most > 1)}"
        case ast.Call():
            return "only the functions that the docs list can be called"
        case ast.Constant(value) if not isinstance(value, int | float | str):
            return f"{value!r} is neither a number nor a word"
        case ast.Attribute(owner, _, context) if not (isinstance(owner, ast.Name) and isinstance(context, ast.Load)):
            return "a dot may only stand in the name of a modifier, such as xorsign.abs"
        case ast.Expr(value) if not (isinstance(value, ast.Call) and getattr(value.func, "id", "") == "assume"):
            return "this value goes nowhere; assign it to an output, as in 'd = a + b'"
        case ast.comprehension(target, is_async=is_async) if is_async or not isinstance(target, ast.Name):
            return "write a list as [... for i in range(n)], with one name after 'for'"
        case ast.Compare(_, _, [*middles, _]) if any(
            isinstance(part, ast.Compare) for middle in middles for part in ast.walk(middle)
        ):
            return "the x of 'a < x < b' cannot hold another comparison; give it a name on a line of its own"
        case ast.Dict(keys) if not all(isinstance(key, ast.Constant) for key in keys):
            return "the keys of a table must be numbers or words"
    if not isinstance(node, _SYNTAX):
        return (
            f"a program has only assignments, 'if', 'assume' and expressions; Python's {type(node).__name__} is not one"
        )
    return None


def check_names(found: Program, known: Collection[str]) -> None:
    """`known` has the operands and modifiers of the instruction."""
    for node, line, _ in _nodes(found.tree):
        if isinstance(node, ast.Name | ast.Attribute):
            valid = {*known, *found.assigns, *CONSTANTS}
            if (name := ast.unparse(node)) not in valid:
                raise InputError.of(unknown("name", name, valid), found.places[min(line, len(found.places)) - 1])


def given(written: str | Sequence[str]) -> tuple[Given, ...]:
    """The value of one operand in a case."""
    return tuple(map(_number, [written] if isinstance(written, str) else written))


def _number(text: str) -> Given:
    if re.fullmatch(r"0x[0-9A-Fa-f]{1,64}", text):
        return Bits(int(text, 16))
    if text in ("true", "false"):
        return int(text == "true")
    if not re.fullmatch(_DECIMAL, text):
        raise Invalid(f"cannot read the value {text!r}; write 7, -1.5, inf, nan, true, or bits such as 0x3C00")
    return int(text) if re.fullmatch(r"-?[0-9]+", text) and text != "-0" else float(text)


def spelled(values: Mapping[str, str | Sequence[str]]) -> str:
    """Such as `a = 1, b = [2, 3]`."""
    texts = {name: text if isinstance(text, str) else f"[{', '.join(text)}]" for name, text in values.items()}
    return ", ".join(f"{name} = {text}" for name, text in texts.items())
