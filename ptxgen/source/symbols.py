"""The scopes of a C++ file and the names that each declares. This is syntax alone; `names.py` looks a name up."""

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from tree_sitter import Node

from ptxgen.source import tree

RECORDS = ("struct_specifier", "class_specifier", "union_specifier")
FUNCTIONS = ("function_definition", "lambda_expression")
_BLOCKS = (*tree.LOOPS, "compound_statement", "if_statement", "switch_statement", "catch_clause")
_SCOPES = frozenset((*RECORDS, *FUNCTIONS, *_BLOCKS, "namespace_definition", "template_declaration"))
_PARAMETERS = ("parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration")
_DECLARATIONS = frozenset((*_PARAMETERS, "declaration", "field_declaration", "type_definition"))
_NAMES = ("identifier", "field_identifier", "type_identifier", "primitive_type")


class Kind(Enum):
    VARIABLE = auto()
    TYPE = auto()
    FUNCTION = auto()
    CONSTANT = auto()  # an enumerator, or a template's parameter that is no type
    OTHER = auto()  # all that is known of it is that it hides the same name further out


@dataclass(frozen=True, eq=False)
class Symbol:
    """One declaration of one name."""

    name: str
    kind: Kind
    scope: Scope
    start: int  # from here on the name has this meaning
    node: Node  # the whole declaration
    declarator: Node | None = None  # its own part of that, such as `*rows[4] = {}`

    @cached_property
    def derivations(self) -> list[Node]:
        """The declarators between the declaration's type and the name: for `*rows[4]`, the pointer and the array."""
        return list(derivations(self.declarator))

    @cached_property
    def specifiers(self) -> set[str]:
        """The words before its declarator, such as `const`, `__shared__` and `float`."""
        first = tree.field(self.node, "declarator")
        return {tree.text(part) for part in self.node.children if first and part.start_byte < first.start_byte}

    @property
    def is_parameter(self) -> bool:
        return self.node.type in _PARAMETERS

    @property
    def is_reference(self) -> bool:
        return has_reference(self.declarator)

    @property
    def is_indirect(self) -> bool:
        """Whether it is declared with `*` or `&`."""
        return self.is_reference or any(node.type == "pointer_declarator" for node in self.derivations)

    @property
    def dimensions(self) -> int:
        return sum(node.type == "array_declarator" for node in self.derivations)

    @property
    def is_bit_field(self) -> bool:
        following = self.declarator.next_named_sibling if self.declarator else None
        return bool(following and following.type == "bitfield_clause")

    @property
    def initialiser(self) -> Node | None:
        if self.node.type == "field_declaration" and len(self.node.children_by_field_name("declarator")) == 1:
            return tree.field(self.node, "default_value")
        return tree.field(self.declarator, "value")


def derivations(declarator: Node | None) -> Iterator[Node]:
    """The outermost first. A declarator without a name, as in a cast, has them too."""
    while declarator and declarator.type.endswith("_declarator"):
        if not declarator.type.endswith(("init_declarator", "parenthesized_declarator")):
            yield declarator
        declarator = _inner(declarator)


def has_reference(declarator: Node | None) -> bool:
    return any(node.type.endswith("reference_declarator") for node in derivations(declarator))


def _inner(declarator: Node) -> Node | None:
    if declarator.type.endswith(("parenthesized_declarator", "reference_declarator", "variadic_declarator")):
        return next(reversed(tree.children(declarator)), None)
    return tree.field(declarator, "declarator")


def declared_name(declarator: Node | None) -> Node | None:
    """It may be qualified, as in `Tile::load`."""
    while declarator and declarator.type.endswith("_declarator") and "binding" not in declarator.type:
        declarator = _inner(declarator)
    return declarator


def parameter_list(function: Node) -> Node | None:
    """Of a function's definition, or of a lambda."""
    lists = (tree.field(node, "parameters") for node in derivations(tree.field(function, "declarator")))
    if found := list(filter(None, lists)):
        return found[-1]
    name = declared_name(tree.field(function, "declarator"))  # such as `operator int()`
    return next((node for node in tree.descendants(name) if node.type == "parameter_list"), None) if name else None


class Scope:
    """A file, a namespace, a template, a record, a function or a block. Its inside is read when it is asked for."""

    def __init__(self, node: Node, outer: Scope | None = None) -> None:
        self.node, self.outer = node, outer
        self.is_local: bool = node.type in (*FUNCTIONS, *_BLOCKS)
        self.root: Scope = outer.root if outer else self

    def __iter__(self) -> Iterator[Scope]:
        """It, and then the scopes around it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    @cached_property
    def namespace(self) -> tuple[str, ...]:
        """The names of the namespaces that it is in, or is."""
        own = tree.text(tree.field(self.node, "name")) if self.node.type == "namespace_definition" else ""
        return (*(self.outer.namespace if self.outer else ()), *own.replace("::", " ").split())

    @cached_property
    def _contents(self) -> _Contents:
        return _Contents(self)

    @property
    def inner(self) -> list[Scope]:
        """The scopes directly inside it, in order."""
        return self._contents.inner

    @property
    def call_statements(self) -> list[Node]:
        """Its statements of the shape `name(...);`, any of which may be a macro that declares something."""
        return self._contents.call_statements

    @property
    def names(self) -> Iterable[str]:
        return self._contents.symbols.keys()

    def declarations(self, name: str) -> list[Symbol]:
        return self._contents.symbols.get(name, [])

    @cached_property
    def _inner_starts(self) -> list[int]:
        return [inner.node.start_byte for inner in self.inner]

    def at(self, offset: int) -> Scope:
        """The innermost scope that holds the offset."""
        scope = self
        while index := bisect.bisect_right(scope._inner_starts, offset):
            if not tree.contains(scope.inner[index - 1].node, offset):
                break
            scope = scope.inner[index - 1]
        return scope


class _Contents:
    def __init__(self, scope: Scope) -> None:
        self.inner: list[Scope] = []
        self.symbols: dict[str, list[Symbol]] = defaultdict(list)
        self.call_statements: list[Node] = []
        self._scope = scope
        if scope.node.type == "for_range_loop":
            self._add_declarators(scope.node, Kind.VARIABLE)
        self._own_parameters = parameter_list(scope.node) if scope.node.type in FUNCTIONS else None
        pending = scope.node.named_children[::-1]
        while pending:
            node = pending.pop()
            self._add_names(node)
            if node.type in _SCOPES:
                self.inner.append(Scope(node, scope))
            elif self._is_entered(node):
                pending += reversed(node.named_children)

    def _is_entered(self, node: Node) -> bool:
        if node.type == "parameter_list":  # the names in a mere declaration of a function reach nowhere
            return node == self._own_parameters
        return node.type != "gnu_asm_expression" and (self._scope.is_local or node.type != "initializer_list")

    def _add(self, name: Node | None, kind: Kind, node: Node, declarator: Node | None = None) -> None:
        if name and name.type in _NAMES:
            word = tree.text(name)
            self.symbols[word].append(Symbol(word, kind, self._scope, name.end_byte, node, declarator))

    def _add_others(self, node: Node) -> None:
        for name in node.named_children:
            self._add(name, Kind.OTHER, node)

    def _add_names(self, node: Node) -> None:
        match node.type:
            case type_ if type_ in _DECLARATIONS or type_ == "function_definition":
                is_constant = type_ in _PARAMETERS and self._scope.node.type == "template_declaration"
                kind = Kind.TYPE if type_ == "type_definition" else Kind.CONSTANT if is_constant else Kind.VARIABLE
                self._add_declarators(node, kind)
            case "alias_declaration":
                self._add(tree.field(node, "name"), Kind.TYPE, node)
            case type_ if type_ in (*RECORDS, "enum_specifier") and tree.field(node, "body"):
                self._add(tree.field(node, "name"), Kind.TYPE, node)
                self._add_lent_names(node)
            case "template_declaration":
                self._add_template(tree.children(node)[-1])
            case "lambda_capture_initializer":
                self._add(tree.field(node, "left"), Kind.OTHER, node)
            case "using_declaration" if "namespace" not in tree.text(node).split():
                self._add(list(tree.descendants(node))[-1], Kind.OTHER, node)
            case "expression_statement" if (first := node.named_children[:1]) and first[0].type == "call_expression":
                self.call_statements += first
            case type_ if type_ in ("ERROR", "structured_binding_declarator") or "type_parameter_decl" in type_:
                self._add_others(node)

    def _add_declarators(self, node: Node, kind: Kind) -> None:
        for declarator in node.children_by_field_name("declarator"):
            innermost = [derived.type for derived in derivations(declarator)][-1:]
            is_function = kind is Kind.VARIABLE and innermost == ["function_declarator"]
            if is_function and self._scope.is_local:  # or a variable, as in `Tile tile(rows);`
                self._add(declared_name(declarator), Kind.OTHER, node)
            else:
                self._add(declared_name(declarator), Kind.FUNCTION if is_function else kind, node, declarator)

    def _add_template(self, entity: Node) -> None:
        """Of a template, only a function's result can be known without its arguments."""
        declarator = tree.field(entity, "declarator")
        is_function = any(derived.type == "function_declarator" for derived in derivations(declarator))
        name = declared_name(declarator) or tree.field(entity, "name")
        self._add(name, Kind.FUNCTION if is_function else Kind.OTHER, entity, declarator)

    def _add_lent_names(self, node: Node) -> None:
        """Those that a plain enum, or a union that has neither a name nor a variable, gives to the scope around it."""
        listed = tree.children(tree.field(node, "body"))
        if node.type == "enum_specifier":
            if not {"class", "struct"} & {part.type for part in node.children}:
                for enumerator in listed:
                    self._add(tree.field(enumerator, "name"), Kind.CONSTANT, enumerator)
        elif not (tree.field(node, "name") or tree.field(node.parent, "declarator")):
            for member in listed:
                self._add_names(member)
                if (inner := tree.field(member, "type")) and inner.type in RECORDS:
                    self._add_names(inner)
