"""Finds the inline PTX of CuTe DSL and Triton in a Python file."""

from __future__ import annotations

import ast
import functools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from ptxgen.errors import InputError, Location
from ptxgen.scan.model import Asm, Binding, Edit, Piece, Scan, Source, Unread, Unreadable
from ptxgen.scan.python_values import Sides, Values, children, names_in

MAX_READINGS = 16  # of one call


@dataclass(frozen=True)
class _Signature:
    dialect: str
    parameters: tuple[str, ...]
    template: str
    flag: str
    volatile_when: bool  # the value of the flag that keeps the statement in its place


_CUTE = _Signature(
    "cute", ("res", "operands_", "asm_string", "constraints"), "asm_string", "has_side_effects", volatile_when=True
)
_TRITON = _Signature("triton", ("asm", "constraints", "args", "dtype", "is_pure"), "asm", "is_pure", False)


def scan(source: Source) -> Scan:
    found = Scan()
    if "inline_asm" not in source.text:
        return found
    names = functools.cache(names_in)
    for call, signature, scopes, sides in _calls(parse(source)):
        plans: list[dict[str, bool]] = [dict(sides)]
        start = span(source, call)[0]
        for _ in range(MAX_READINGS):
            plan = plans.pop()
            values = Values([names(scope) for scope in scopes], plan)
            try:
                found.statements.append(_statement(source, call, signature, values))
            except (Unreadable, RecursionError) as error:
                reason = str(error) if isinstance(error, Unreadable) else "its text is defined by itself"
                found.unread.append(Unread(start, reason))
            met = list(values.sides.items())
            plans += [{**dict(met[:index]), met[index][0]: False} for index in range(len(plan), len(met))]
            if not plans:
                break
        else:
            found.unread.append(Unread(start, f"its text can be built in more than {MAX_READINGS} ways"))
    return found


def parse(source: Source) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.text)
    except SyntaxError as error:
        where = Location(source.path.as_posix(), error.lineno or 1, error.offset or 1)
        raise InputError.of(f"cannot parse the file: {error.msg}", where) from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError.of("cannot parse the file: it nests too deeply", Location(source.path.as_posix())) from None


def _calls(module: ast.Module) -> Iterator[tuple[ast.Call, _Signature, tuple[ast.AST, ...], Sides]]:
    """Each call with the scopes around it, the innermost first, and the sides of `if` statements that it is on."""
    stack: list[tuple[ast.AST, tuple[ast.AST, ...], Sides]] = [(module, (module,), ())]
    while stack:
        node, scopes, sides = stack.pop()
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                scopes = (node, *scopes)
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                if name == "inline_asm_elementwise":
                    yield node, _TRITON, scopes, sides
                elif name == "inline_asm":
                    yield node, _CUTE, scopes, sides
        stack += [(child, scopes, inner) for child, inner in reversed(children(node, sides))]


def span(source: Source, node: ast.expr) -> tuple[int, int]:
    def offset(line: int, byte: int) -> int:
        return source.line_starts[line - 1] + len(source.line(line).encode()[:byte].decode(errors="ignore"))

    return offset(node.lineno, node.col_offset), offset(node.end_lineno or node.lineno, node.end_col_offset or 0)


def _statement(source: Source, call: ast.Call, signature: _Signature, values: Values) -> Asm:
    given = dict(zip(signature.parameters, call.args, strict=False)) | {k.arg or "**": k.value for k in call.keywords}
    if "**" in given or any(isinstance(argument, ast.Starred) for argument in call.args):
        raise Unreadable("its arguments are unpacked with * or **")
    if signature.template not in given or "constraints" not in given:
        raise Unreadable("it has no text, or no constraints")
    template, constraints = values.of(given[signature.template]), values.of(given["constraints"])
    if not isinstance(template, str) or not isinstance(constraints, str):
        raise Unreadable("its text or its constraints are no string")
    flag, add_volatile = given.get(signature.flag), None
    volatile = flag is not None
    if isinstance(flag, ast.Constant):  # a flag that is computed is taken to be right
        volatile = bool(flag.value) == signature.volatile_when
        add_volatile = Edit(*span(source, flag), str(signature.volatile_when))
    start, end = span(source, given["constraints"])
    is_literal = source.text[start + 1 : end - 1] == constraints
    bindings, clobbers = [], []
    for word in re.finditer(r"[^,\s]+", constraints):
        if word[0].startswith("~"):
            clobbers.append(word[0].strip("~{}"))
        else:
            quoted = (start + 1 + word.start(), start + 1 + word.end()) if is_literal else None
            is_output = word[0].startswith(("=", "+"))
            bindings.append(Binding(word[0], "", quoted[0] if quoted else start, is_output, constraint_span=quoted))
    clobber = ",~{memory}" if constraints.strip() else "~{memory}"
    return Asm(
        source,
        *span(source, call),
        span(source, call)[0],
        template,
        (Piece(0, *span(source, values.definition(given[signature.template]))),),
        tuple(bindings),
        volatile,
        tuple(clobbers),
        signature.dialect,
        add_volatile=add_volatile,
        add_clobber=Edit(end - 1, end - 1, clobber) if is_literal else None,
    )
