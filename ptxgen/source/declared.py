"""The type that a declaration or a cast spells, with aliases followed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from tree_sitter import Node

from ptxgen.source import cxx_types, symbols, tree
from ptxgen.source.cxx_types import ENUM, POINTER, RECORD, UNKNOWN, CxxType
from ptxgen.source.names import Doubtful, Names
from ptxgen.source.symbols import Kind, Symbol

Length = Callable[[Names, Node], int | None]  # the value of what stands between an array's brackets


def of_symbol(names: Names, symbol: Symbol, length: Length) -> CxxType:
    """For a function, the type of its result. Unknown for `auto`, which the caller deduces."""
    node = symbol.node
    if node.type in (*symbols.RECORDS, "enum_specifier"):
        return _specified(names, node, node.start_byte, length)
    # A type has no place for a `&`, and what is declared with the alias of a reference must not pass for a copy.
    if node.type == "alias_declaration":
        descriptor = tree.field(node, "type")
        is_reference = symbols.has_reference(tree.field(descriptor, "declarator"))
        return UNKNOWN if is_reference else spelled(names, descriptor, node.start_byte, length)
    if symbol.kind is Kind.TYPE and symbol.is_reference:
        return UNKNOWN
    is_broken = any(part.has_error for part in node.children if part != tree.field(node, "body"))
    if symbol.kind is Kind.OTHER or is_broken or not symbol.declarator:
        return UNKNOWN
    base = _qualified(_specified(names, tree.field(node, "type"), symbol.start - 1, length), node)
    own = symbol.derivations[:-1] if symbol.kind is Kind.FUNCTION else symbol.derivations
    type_ = _derived(names, base, own, length)
    is_adjusted = symbol.is_parameter and type_.is_array and not symbol.is_reference
    return type_.decayed if is_adjusted else type_


def spelled(names: Names, descriptor: Node | None, offset: int, length: Length) -> CxxType:
    """Of a type without a name, such as the `const float*` of a cast."""
    if not descriptor or descriptor.has_error or descriptor.type != "type_descriptor":
        return UNKNOWN
    base = _qualified(_specified(names, tree.field(descriptor, "type"), offset, length), descriptor)
    return _derived(names, base, symbols.derivations(tree.field(descriptor, "declarator")), length)


def named(names: Names, name: str, offset: int, length: Length) -> CxxType | None:
    """None if the name is not known to be that of a type."""
    builtin = cxx_types.builtin(name)
    try:
        rivals = names.lookup(name, offset, in_headers=builtin == UNKNOWN) if name.isidentifier() else []
    except Doubtful:
        rivals = []
    if not rivals:
        return None if builtin == UNKNOWN or names.macros(name) else builtin
    if any(symbol.kind is not Kind.TYPE for _, symbol in rivals):
        return None
    return agreed(of_symbol(holder, symbol, length) for holder, symbol in rivals)


def agreed(types: Iterable[CxxType]) -> CxxType:
    first, *others = list(types) or [UNKNOWN]
    return first if all(other == first for other in others) else UNKNOWN


def _specified(names: Names, specifier: Node | None, offset: int, length: Length) -> CxxType:
    if not specifier:
        return UNKNOWN
    if specifier.type == "enum_specifier":
        return CxxType(ENUM)
    if specifier.type in symbols.RECORDS:
        if body := tree.field(specifier, "body"):
            return CxxType(RECORD, members=(names, names.top.at(body.start_byte)))
        return _specified(names, tree.field(specifier, "name"), offset, length)
    spelling = " ".join(tree.text(specifier).split())
    if specifier.type in ("primitive_type", "sized_type_specifier"):
        return cxx_types.builtin(spelling)
    # In `typedef struct Tile Tile;`, the first `Tile` is not yet the second.
    is_in_typedef = specifier.parent and specifier.parent.type == "type_definition"
    place = min(offset, specifier.start_byte) if is_in_typedef else offset
    return named(names, spelling, place, length) or UNKNOWN


def _qualified(type_: CxxType, declaration: Node) -> CxxType:
    words = {tree.text(part) for part in declaration.children if part.type == "type_qualifier"}
    is_const = bool(words & {"const", "constexpr"}) and POINTER not in type_.levels
    return replace(type_, is_const=type_.is_const or is_const, is_volatile=type_.is_volatile or "volatile" in words)


def _derived(names: Names, type_: CxxType, derivations: Iterable[Node], length: Length) -> CxxType:
    for node in derivations:
        if node.type.endswith("pointer_declarator"):
            is_volatile = any(tree.text(part) == "volatile" for part in node.children)
            type_ = replace(type_.pointer, is_volatile=type_.is_volatile or is_volatile)
        elif node.type.endswith("array_declarator"):
            size = tree.field(node, "size")
            count = length(names, size) if size else None
            type_ = replace(type_, levels=(count if count and count > 0 else None, *type_.levels))
        elif not node.type.endswith("reference_declarator"):
            return UNKNOWN
    return type_
