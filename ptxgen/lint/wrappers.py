"""Finds the calls of wrappers in a file, and the forms that each of them may reach."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator, Sequence

from ptxgen.api.leaves import Leaf, leaves
from ptxgen.core.model import CARRY_FLAG, Form, Instruction
from ptxgen.core.product import Slot
from ptxgen.dsl.spelling import literal
from ptxgen.lint.operations import Operation
from ptxgen.match.matcher import Matcher
from ptxgen.source import python, tree
from ptxgen.source.cxx_model import SourceModel
from ptxgen.source.model import Source

_GUARDED = "guarded::"  # its functions take a condition, and then the arguments of their namesakes
# The facts that a rule starts from.
_TELLING = ("awaits_grid", "proxy", "remote", "own_block", "not_local")


class Wrappers:
    """Knows the project's namespace, ptxgen's, and `cuda::ptx`, which has its names."""

    def __init__(self, matcher: Matcher, namespace: str) -> None:
        self._matcher = matcher
        self._namespaces = list(dict.fromkeys((namespace, "ptxgen", "cuda::ptx")))
        self._leaves: dict[Instruction, list[Leaf]] = {}

    def prefixes(self, text: str) -> set[str]:
        """What may stand before a wrapper's name in this C++ file."""
        used = [namespace for namespace in self._namespaces if namespace in text]
        prefixes = {f"{namespace}::" for namespace in used}
        for namespace in used:
            prefixes |= {f"{name}::" for name in re.findall(rf"namespace\s+(\w+)\s*=\s*(?:::)?{namespace}\s*;", text)}
            prefixes |= {""} if re.search(rf"using\s+(?:namespace\s+)?(?:::)?{namespace}\b", text) else set()
        return prefixes | {prefix + _GUARDED for prefix in prefixes}

    def is_wrapper(self, callee: str, prefixes: set[str]) -> bool:
        qualifier, colons, name = callee.removeprefix("::").rpartition("::")
        return qualifier + colons in prefixes and bool(qualifier or self._named(name, wants_all=True))

    def in_cxx(self, model: SourceModel, prefixes: set[str], wants_all: bool) -> Iterator[Operation]:
        """Sorting out the forms of `ld` or `cvt` takes time. So without `wants_all`, a call is passed over unless its
        spec has a hazard, a carry, or a fact that a rule starts from."""
        for call in (node for function in model.functions for node in function.nodes("call_expression")):
            qualifier, colons, name = tree.callee(call).removeprefix("::").rpartition("::")
            if qualifier + colons not in prefixes:
                continue
            given = tree.arguments(call)[(qualifier + colons).endswith(_GUARDED) :]
            expanded = (model.names.expanded(tree.text(node), node.start_byte) or "" for node in given)
            words = [code.rpartition("::")[2] for code in expanded]
            fitting = [(leaf, forms) for leaf in self._named(name, wants_all) if (forms := _with_tags(leaf, words))]
            if not fitting or (under := model.conditions_at(call.start_byte)) is None:
                continue
            readings = [dict(zip((a.name for a in leaf.arguments), given, strict=False)) for leaf, _ in fitting]
            agreed = {key: node for key, node in readings[0].items() if all(r.get(key) == node for r in readings)}
            spans = {key: (node.start_byte, node.end_byte) for key, node in agreed.items()}
            forms = [form for _, own in fitting for form in own]
            yield Operation(name, call.start_byte, call.start_byte, forms, under, call=call, arguments=spans)

    def in_python(self, source: Source, wants_all: bool) -> Iterator[Operation]:
        packages = {f"{name}_{dsl}" for name in self._namespaces for dsl in ("cute", "triton")}
        if not any(package in source.text for package in packages):
            return
        nodes = list(ast.walk(python.parse(source)))
        modules: set[str] = set()
        imported: dict[str, str] = {}
        for node in nodes:
            if isinstance(node, ast.Import):
                modules |= {alias.asname or alias.name for alias in node.names if alias.name in packages}
            elif isinstance(node, ast.ImportFrom) and node.module in packages:
                imported |= {alias.asname or alias.name: alias.name for alias in node.names}
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            match call.func:
                case ast.Attribute(value=ast.Name(id=module), attr=name) if module in modules:
                    pass
                case ast.Name(id=alias) if alias in imported:
                    name = imported[alias]
                case _:
                    continue
            match name, call.args:
                case "call", [ast.Constant(value=str(name)), *_]:
                    forms = [spelled.form for spelled in self._matcher.forms(tuple(name.split(".")))]
                case _:
                    forms = [form for leaf in self._named(name, wants_all) for form in _with_keywords(leaf, call)]
            if forms:
                start = python.span(source, call)[0]
                yield Operation(name, start, start, forms, ())

    def _instructions(self, function: str) -> Iterator[Instruction]:
        """Those that may have the function, the likeliest first: `ld.global.nc` has `ld_nc`, and `ld` has not."""
        for index in self._matcher.indexes:
            family = index.families.get(function.split("_")[0], ())
            ranked = sorted(family, key=lambda stem: (f"{function}_".startswith(f"{stem}_"), len(stem)), reverse=True)
            yield from map(index.instruction, ranked)

    def _named(self, function: str, wants_all: bool) -> list[Leaf]:
        for instruction in self._instructions(function):
            if not (wants_all or _is_telling(instruction)):
                if function == instruction.stem:
                    break
                continue
            if instruction not in self._leaves:
                self._leaves[instruction] = [leaf for variant in instruction.variants for leaf in leaves(variant)]
            if found := [leaf for leaf in self._leaves[instruction] if leaf.function == function]:
                return found
        return []


def _is_telling(instruction: Instruction) -> bool:
    first = instruction.variants[0]
    if any(not hazard.has_workaround for hazard in first.hazards):
        return True
    if any(fact.kind in _TELLING for fact in first.protocol):
        return True
    return any(CARRY_FLAG in variant.product.lets for variant in instruction.variants)


def _with_tags(leaf: Leaf, words: Sequence[str]) -> list[Form]:
    """The forms of the leaf that a call with these arguments may reach, judging by their number and their tags."""
    families = leaf.variant.tables.families.values()
    tags = {tag.name: (family, tag) for family in families for tag in family.tags if tag.name in words}
    plain = [word for word in words if word not in tags or not tags[word][0].hint]
    if len(plain) > len(leaf.arguments):
        return []
    forms = [Form(leaf.variant, row) for row in leaf.rows]
    for argument, word in itertools.zip_longest(leaf.arguments, plain):
        if isinstance(argument, Slot):
            if word not in tags or tags[word][0] is not argument.family:
                return []
            forms = [form for form in forms if form[argument.name] in tags[word][1].spellings]
        elif word in tags or (word is None and argument.default is None and argument.role not in ("imm", "tie")):
            return []
    return forms


def _with_keywords(leaf: Leaf, call: ast.Call) -> list[Form]:
    """The forms of the leaf that agree with the keywords whose values are written out."""
    forms = [Form(leaf.variant, row) for row in leaf.rows]
    for keyword in call.keywords:
        slot = leaf.variant.product.slots.get((keyword.arg or "").rstrip("_"))
        if slot and isinstance(keyword.value, ast.Constant) and (value := keyword.value.value):
            meant = {
                own for own in slot.values if own and (own == value or literal(slot, own).strip('"') == str(value))
            }
            forms = [form for form in forms if form[slot.name] in meant]
    return forms
