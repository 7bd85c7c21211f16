"""The C++ type of an operand's expression, where the expression or its function says so in plain words.

There is no compiler to ask, so most types stay unknown. That is safe: an operand of unknown type gets a cast.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from tree_sitter import Node

from ptxgen.source.functions import Function, Outline, descendants, text
from ptxgen.source.model import Source

_SPELLINGS = {
    "uint8_t": "unsigned char",
    "int8_t": "signed char",
    "uint16_t": "unsigned short",
    "int16_t": "short",
    "uint32_t": "unsigned|unsigned int",
    "int32_t": "int",
    "uint64_t": "unsigned long long|unsigned long long int|size_t|uintptr_t",
    "int64_t": "long long|long long int",
    "float": "",
    "double": "",
    "bool": "",
}
_NUMBERS = {other: name for name, others in _SPELLINGS.items() for other in (name, *others.split("|")) if other}
_VECTORS = {"uint": "uint32_t", "int": "int32_t", "float": "float", "double": "double"}
_IGNORED = r"\b(?:const|volatile|constexpr|static|register|__restrict__|__restrict)\b|(?:::)?\b(?:std|cuda)::"
_TYPE = r"(?:(?:const|volatile|unsigned|signed|long) )*[\w:]+(?: ?(?:const|volatile))* ?[*&]?"
_CONTROL = ("for_statement", "for_range_loop", "if_statement", "while_statement", "switch_statement")
_SCOPES = (*_CONTROL, "compound_statement", "lambda_expression", "function_definition")
_DECLARING = ("declaration", "parameter_declaration", "optional_parameter_declaration", "for_range_loop")


@dataclass(frozen=True)
class CxxType:
    name: str  # of a number as <stdint.h> has it, or else as it is written
    levels: tuple[str, ...] = ()  # `*` for a pointer and the length for an array, the outermost first
    is_const: bool = False
    is_volatile: bool = False

    @classmethod
    def parse(cls, words: str, lengths: tuple[str, ...] = ()) -> CxxType:
        name = " ".join(re.sub(rf"{_IGNORED}|[*&]", " ", words).split())
        qualifiers = re.findall(r"\w+", words.partition("*")[0])
        is_const = "const" in qualifiers or "constexpr" in qualifiers
        return cls(_NUMBERS.get(name, name), (*lengths, *"*" * words.count("*")), is_const, "volatile" in words)

    @property
    def number(self) -> str:
        """Such as `uint32_t`; empty for any type that is no plain number."""
        return self.name if self.name in _SPELLINGS and not self.levels else ""

    @property
    def element(self) -> CxxType | None:
        return replace(self, levels=self.levels[1:]) if self.levels else None


@dataclass(frozen=True)
class _Declaration:
    start: int  # from here on the name has this meaning
    end: int
    type: CxxType | None


class Declarations:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_function: dict[Function, dict[str, list[_Declaration]]] = {}

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._source)

    def variable(self, name: str, offset: int) -> CxxType | None:
        """None unless all the declarations of the name that reach this place agree."""
        if (function := self._outline.function_at(offset)) is None:
            return None
        if function not in self._by_function:
            found = self._by_function[function] = defaultdict(list)
            for declared, declaration in _declarations(function):
                found[declared].append(declaration)
        rivals = self._by_function[function].get(name, ())
        types = {rival.type for rival in rivals if rival.start <= offset < rival.end}
        return types.pop() if len(types) == 1 else None

    def is_private(self, expression: str, offset: int) -> bool:
        """Whether it is a number, or a local variable to which the function makes no pointer and no reference."""
        if re.fullmatch(r"[0-9]\w*", expression):
            return True
        function = self._outline.function_at(offset)
        type_ = self.variable(expression, offset) if expression.isidentifier() else None
        if not (function and type_) or type_.is_volatile or not (type_.number or type_.levels[:1] == ("*",)):
            return False
        # A reference parameter, an address, or a place in the initializer of a reference or a pointer.
        exposing = rf"&[\s(]*(?:__restrict\w*\s+)?{expression}\b|[&*]\s*\w+\s*[=({{][^;]*\b{expression}\b"
        return not re.search(exposing, text(function.node))

    def type_of(self, expression: str, offset: int) -> CxxType | None:
        outline = flattened(expression)
        if re.fullmatch(r"[A-Za-z_]\w*", expression):
            return self.variable(expression, offset)
        if re.fullmatch(r"\( *\)", outline):
            return self.type_of(expression[1:-1].strip(), offset)
        if found := re.fullmatch(r"(0[xX][0-7]?[0-9a-fA-F]{1,7}|[0-9]{1,9})([uU]?)", expression):
            return CxxType("uint32_t" if found[2] else "int32_t")
        if found := re.fullmatch(rf"\w+_cast<({_TYPE})> ?\( *\)", outline):
            return CxxType.parse(found[1])
        if (found := re.fullmatch(r"(\w+)\( *\)", outline)) and found[1] in _NUMBERS:
            return CxxType.parse(found[1])
        if (found := re.match(rf"\(({_TYPE})\) ?", expression)) and is_unary(expression[found.end() :]):
            cast = CxxType.parse(found[1])
            return cast if cast.number or cast.levels else None
        if expression.startswith("*"):
            pointer = self.type_of(expression[1:].strip(), offset)
            return pointer and pointer.element
        if (found := re.fullmatch(r"(.+)\[ *\]", outline)) and is_postfix(expression):
            array = self.type_of(expression[: found.end(1)], offset)
            return array and array.element
        if (found := re.fullmatch(r"(.+)\.[xyzw]", expression)) and is_postfix(expression):
            vector = self.type_of(found[1], offset)
            if vector and not vector.levels and re.fullmatch(rf"({'|'.join(_VECTORS)})[2-4]", vector.name):
                return replace(vector, name=_VECTORS[vector.name[:-1]])
        return None

    def is_plain(self, expression: str, offset: int) -> bool:
        """Whether evaluating it twice, or not at all, changes nothing: it has no call, assignment or volatile."""
        if re.search(r"\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=|[{}]|\b(?:volatile|new)\b", expression):
            return False
        without_casts = re.sub(rf"\w+_cast<{_TYPE}>|\((?:{'|'.join(_NUMBERS)})\)|\({_TYPE}(?<=[*&])\)", "", expression)
        called = re.findall(r"(\w+|[>)\]]) ?\(", without_casts)
        if any(name not in _NUMBERS and name != "sizeof" for name in called):
            return False
        types = (self.variable(name, offset) for name in set(re.findall(r"\b[A-Za-z_]\w*", expression)))
        return not any(type_ and type_.is_volatile for type_ in types)


def flattened(expression: str) -> str:
    """The expression with spaces for all that is inside brackets: `a[i + 1].x` gives `a[     ].x`."""
    kept, depth = [], 0
    for character in expression:
        depth -= character in ")]}"
        kept.append(" " if depth > 0 else character)
        depth += character in "([{"
    return "".join(kept)


def is_postfix(expression: str) -> bool:
    """Whether no operator could bind tighter, as with `a.b[i]` and `f<T>(x)`."""
    outline = re.sub(rf"\w+_cast<{_TYPE}>|(?<=ptxgen::)\w+<[\w: ]*>", "f", flattened(expression))
    return bool(re.fullmatch(r"(?:[\w:.]+|\( *\)(?![\w(]))(?:\( *\)|\[ *\]|\{ *\}|(?:\.|->)\w+)*", outline))


def is_unary(expression: str) -> bool:
    """Whether a cast in front of it applies to all of it."""
    prefix = re.match(rf"(?:[-*&!~]|\({_TYPE}(?<=[*&])\))*", expression)
    return bool(prefix) and is_postfix(expression[prefix.end() if prefix else 0 :])


def _declarations(function: Function) -> Iterator[tuple[str, _Declaration]]:
    for node in function.nodes(*_DECLARING):
        scope: Node | None = node
        while scope and scope.type not in _SCOPES:
            scope = scope.parent
        declarators = node.children_by_field_name("declarator")
        for declarator in declarators:
            named = declarator.child_by_field_name("declarator") if declarator.type == "init_declarator" else declarator
            shared = text(node)[: declarators[0].start_byte - node.start_byte]
            is_clear = not node.has_error and node.type != "for_range_loop"
            type_ = _type(shared, text(named), node.type != "declaration") if is_clear else None
            for name in (part for part in descendants(named or declarator) if part.type == "identifier"):
                yield text(name), _Declaration(name.end_byte, (scope or function.node).end_byte, type_)
                if type_:
                    break  # any others are in an array's length
    for node in function.nodes("lambda_capture_initializer", "ERROR"):
        for name in re.findall(r"(\w+) ?[=;]", text(node)) if node.type != "ERROR" or ";" in text(node) else ():
            yield name, _Declaration(node.start_byte, function.node.end_byte, None)


def _type(shared: str, declarator: str, is_parameter: bool) -> CxxType | None:
    """Of `float (&tile)[4]`, say, which comes as `float` and `(&tile)[4]`."""
    found = re.fullmatch(rf"((?:[*&\s]|{_IGNORED})*)(?:(\(\s*&\s*\w+\))|\w+)\s*((?:\[[^][]*\])*)", declarator)
    if not found:
        return None
    lengths = tuple(re.findall(r"\[([^][]*)\]", found[3]))
    if lengths and is_parameter and not found[2]:
        lengths = ("*", *lengths[1:])
    return CxxType.parse(f"{shared} {found[1]}", lengths)
