"""Finds the inline PTX of CuTe DSL and Triton in a Python file."""

from __future__ import annotations

import ast
import functools
import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ptxgen.errors import InputError, Location
from ptxgen.match.constraints import INFERRED
from ptxgen.source import python_names
from ptxgen.source.model import Asm, Binding, Edit, Piece, Scan, Source, Unread, Unreadable
from ptxgen.source.python_names import Call, Names
from ptxgen.source.python_values import Impossible, Reading, Values

MAX_READINGS = 64  # of one call

_CXX_ASM = re.compile(r'(?:(?<![\w.])|(?<=\\[nt]))(?:__)?asm(?:__)?\s*(?:(?:__)?volatile(?:__)?\s*\(|\(\s*R?\\?")')


@dataclass(frozen=True)
class _Signature:
    dialect: str
    parameters: tuple[str, ...]
    template: str
    flag: str = ""
    volatile_when: bool = True  # the value of the flag that keeps the statement in its place
    volatile_by_default: bool = False


_CUTE = _Signature("cute", ("res", "operands_", "asm_string", "constraints"), "asm_string", "has_side_effects")
_TRITON = _Signature("triton", ("asm", "constraints", "args", "dtype", "is_pure"), "asm", "is_pure", False)
_GLUON = _Signature("triton", ("asm", "constraints", "args", "result_types", "is_pure"), "asm", "is_pure", False, True)
_INLINE_PTX = _Signature("inline_ptx", ("ptx_code",), "ptx_code")
_SIGNATURES = {
    "inline_asm": _CUTE,
    "inline_asm_elementwise": _TRITON,
    "inline_ptx": _INLINE_PTX,
    "inline_ptx_hl": _INLINE_PTX,
}
# The lists of operands of `inline_ptx`: the keyword, the prefix of their names in the text, and their modifier.
_LISTS = (("write_only_types", "w", "="), ("read_write_args", "rw", "+"), ("read_only_args", "r", ""))


def scan(source: Source) -> Scan:
    found = Scan(unread=_in_cuda_strings(source))
    if "inline_asm" not in source.text and "inline_ptx" not in source.text:
        return found
    module = parse(source)
    calls, names = list(python_names.calls(module)), functools.cache(Names)
    callers = _callers(calls)
    renamed = {alias.asname: alias.name for alias in ast.walk(module) if isinstance(alias, ast.alias) and alias.asname}
    for call in calls:
        if not (signature := _signature(call.node, renamed)):
            continue
        start, before = span(source, call.node)[0], len(found.statements) + len(found.unread)
        plans: list[dict[str, bool]] = [{ast.dump(test): side for test, side in call.sides}]
        texts = set()
        for _ in range(MAX_READINGS):
            plan = plans.pop()
            values = Values(call.scopes, Reading(dict(plan), callers, names))
            try:
                asm = _statement(source, call, signature, values)
                if (text := (asm.template, asm.bindings, asm.clobbers)) not in texts:
                    texts.add(text)
                    found.statements.append(asm)
            except Impossible:
                pass
            except (Unreadable, RecursionError) as error:
                reason = str(error) if isinstance(error, Unreadable) else "its text is defined by itself"
                found.unread.append(Unread(start, reason))
            met = list(values.reading.choices.items())
            plans += [{**dict(met[:at]), met[at][0]: not met[at][1]} for at in range(len(plan), len(met))]
            if not plans:
                break
        else:
            found.unread.append(Unread(start, f"its text can be built in more than {MAX_READINGS} ways"))
        if before == len(found.statements) + len(found.unread):
            found.unread.append(Unread(start, "no way through its function gives it a text"))
    return found


def may_hold_asm(source: Source) -> bool:
    """Whether the file is worth parsing."""
    return "inline_asm" in source.text or "inline_ptx" in source.text or bool(_CXX_ASM.search(source.text))


def _in_cuda_strings(source: Source) -> list[Unread]:
    """The asm statements of CUDA source that the file keeps in a string, to compile it at run time."""
    if not _CXX_ASM.search(source.text):
        return []
    reason = "it is CUDA source in a Python string"
    spans = {span(source, node) for node in _strings(parse(source))}
    starts = {asm.start() for start, end in spans for asm in _CXX_ASM.finditer(source.text, start, end)}
    return [Unread(start, reason) for start in sorted(starts)]


def _strings(module: ast.Module) -> Iterator[ast.Constant]:
    """Without docstrings, which only speak of code."""
    nodes = list(ast.walk(module))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return (node for node in constants if isinstance(node.value, str | bytes) and "asm" in repr(node.value))


def _signature(call: ast.Call, renamed: Mapping[str, str]) -> _Signature | None:
    """`renamed` has the names that the file imports under another."""
    match call.func:
        case ast.Attribute(value=ast.Name(id="gl" | "ttgl"), attr="inline_asm"):
            return _GLUON
        case ast.Name(id=name):
            return _SIGNATURES.get(name) or _SIGNATURES.get(renamed.get(name, ""))
        case ast.Attribute(attr=name):
            return _SIGNATURES.get(name)
    return None


def _callers(calls: list[Call]) -> dict[str, list[Call]]:
    """The calls of each function by its bare name, unless two functions have that name."""
    functions = {scope for call in calls for scope in call.scopes if isinstance(scope, ast.FunctionDef)}
    definitions = Counter(function.name for function in functions)
    found = defaultdict(list)
    for call in calls:
        if isinstance(call.node.func, ast.Name) and definitions[call.node.func.id] == 1:
            found[call.node.func.id].append(call)
    return found


def parse(source: Source) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.text.encode(errors="replace").decode())  # it takes no lone surrogate
    except SyntaxError as error:
        where = Location(source.path.as_posix(), error.lineno or 1, error.offset or 1)
        python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
        advice = "if its syntax is newer, run ptxgen with a newer Python"
        raise InputError.of(f"{python} cannot parse the file: {error.msg}; {advice}", where) from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError.of("cannot parse the file: it nests too deeply", Location(source.path.as_posix())) from None


def span(source: Source, node: ast.expr) -> tuple[int, int]:
    def offset(line: int, byte: int) -> int:
        before = source.line(line).encode(errors="replace")[:byte]
        return source.line_starts[line - 1] + len(before.decode(errors="ignore"))

    return offset(node.lineno, node.col_offset), offset(node.end_lineno or node.lineno, node.end_col_offset or 0)


def _statement(source: Source, call: Call, signature: _Signature, values: Values) -> Asm:
    node = call.node
    given = dict(zip(signature.parameters, node.args, strict=False)) | {k.arg or "**": k.value for k in node.keywords}
    if "**" in given or any(isinstance(argument, ast.Starred) for argument in node.args):
        raise Unreadable("its arguments are unpacked with * or **")
    if signature is _INLINE_PTX and len(node.args) > 1:
        raise Unreadable("it is the `inline_ptx` of MLIR's NVVM dialect, and not that of `cute.arch`")
    if signature.template not in given:
        raise Unreadable("it has no text")
    try:
        template = _string(given[signature.template], values)
        constraints = _string(given["constraints"], values) if "constraints" in given else ""
    finally:  # a reading that cannot happen is not one that cannot be read
        values.enter(call.sides)
        values.check_no_dead_end()
    start, end = span(source, node)
    pieces = (Piece(0, *span(source, values.definition(given[signature.template])[0])),)
    if signature is _INLINE_PTX:
        named = _named_bindings(source, given, template, start)
        return Asm(source, start, end, start, template, pieces, named, True, ("memory",), signature.dialect)

    flag, add_volatile = given.get(signature.flag), None
    volatile = flag is not None or signature.volatile_by_default
    if isinstance(flag, ast.Constant):  # a flag that is computed is taken to be right
        volatile = bool(flag.value) == signature.volatile_when
        add_volatile = Edit(*span(source, flag), str(signature.volatile_when))
    first, last = span(source, given.get("constraints", node))
    is_literal = source.text[first + 1 : last - 1] == constraints
    bindings, clobbers = [], []
    for word in re.finditer(r"[^,\s]+", constraints):
        if word[0].startswith("~"):
            clobbers.append(word[0].strip("~{}"))
        else:
            quoted = (first + 1 + word.start(), first + 1 + word.end()) if is_literal else None
            is_output = word[0].startswith(("=", "+"))
            bindings.append(Binding(word[0], "", quoted[0] if quoted else first, is_output, constraint_span=quoted))
    clobber = ",~{memory}" if constraints.strip() else "~{memory}"
    return Asm(
        source,
        start,
        end,
        start,
        template,
        pieces,
        tuple(bindings),
        volatile,
        tuple(clobbers),
        signature.dialect,
        add_volatile=add_volatile,
        add_clobber=Edit(last - 1, last - 1, clobber) if is_literal else None,
    )


def _string(node: ast.expr, values: Values) -> str:
    if not isinstance(value := values.of(node), str):
        raise Unreadable("its text or its constraints are no string")
    return value


def _named_bindings(source: Source, given: dict[str, ast.expr], template: str, start: int) -> tuple[Binding, ...]:
    """`inline_ptx` chooses the registers itself. A list that is not written out has what the text names."""
    bindings = []
    for keyword, prefix, modifier in _LISTS:
        listed = given.get(keyword)
        if isinstance(listed, ast.List | ast.Tuple) and not any(isinstance(item, ast.Starred) for item in listed.elts):
            offsets = {f"{prefix}{number}": span(source, item)[0] for number, item in enumerate(listed.elts)}
        else:
            offsets = dict.fromkeys(re.findall(rf"\{{\$({prefix}[0-9]+)\}}", template) if listed else (), start)
        bindings += [Binding(modifier + INFERRED, "", at, bool(modifier), name) for name, at in offsets.items()]
    return tuple(bindings)
