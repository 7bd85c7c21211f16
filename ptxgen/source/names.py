"""What a name means at a place in a C++ file: which macro it is, or which declarations it may refer to.

There is no compiler to ask, so any doubt makes a name unknown: a declaration under another `#if`, a base class that
is out of sight, a macro that may declare the name again.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from ptxgen.source import conditions, symbols, tree
from ptxgen.source.directives import Directives
from ptxgen.source.macros import Choices, Macro, Stream
from ptxgen.source.memory import tree_cache
from ptxgen.source.model import Condition, Unreadable
from ptxgen.source.symbols import Kind, Scope, Symbol
from ptxgen.source.tokens import tokens

MAX_HEADER = 2**18  # characters. A larger header is not parsed, so its declarations are out of sight.

_LENDER = re.compile(r"(?:using|inline)\s+namespace\s+([\w:]+)")


class Doubtful(Exception):
    """The name may have a declaration that cannot be seen."""


class Names:
    def __init__(self, directives: Directives) -> None:
        self.source, self.directives = directives.source, directives
        self._macros: dict[str, list[Macro]] = {}
        self._declaring_calls: dict[Scope, dict[str, int]] = {}
        self._in_headers: dict[tuple[str, tuple[str, ...]], list[tuple[Names, Symbol]]] = {}

    @cached_property
    def top(self) -> Scope:
        return Scope(tree.parse(self.source.text))

    @cached_property
    def _headers(self) -> list[Directives]:
        return list(self.directives.headers())

    def macros(self, name: str) -> list[Macro]:
        """Every definition of it anywhere in the file, and those that its headers leave behind."""
        if name not in self._macros:
            from_headers = (macro for header in self._headers for macro in header.exported(name))
            self._macros[name] = [*self.directives.definitions.get(name, ()), *from_headers]
        return self._macros[name]

    def with_macro_bodies(self, words: Iterable[str]) -> set[str]:
        """The words, and those in any macro that they may lead to."""
        pending = list(found := set(words))
        while pending:
            bodies = (token for macro in self.macros(pending.pop()) for token in macro.body)
            pending += (new := {token.text for token in bodies if token.kind == "name"} - found)
            found |= new
        return found

    def expanded(self, code: str, offset: int) -> str | None:
        """The code as the preprocessor leaves it there. None if that may differ from build to build."""
        written = list(tokens(code, 0, len(code)))
        if not any(self.macros(token.text) for token in written if token.kind == "name"):
            return code
        here = self.directives.conditions_at(offset)

        def definitions(name: str) -> Sequence[Macro]:
            found = self.macros(name)
            if len(found) > 1 or not all(self._is_in_force(macro, offset, here) for macro in found):
                raise Unreadable(f"{name} has several meanings")
            return found

        try:
            stream = Stream(self.source, iter(written), definitions, Choices(list(here)))
            made = list(iter(stream.next, None))
        except Unreadable:
            return None
        return "".join(f" {token.text}" if token.spaced else token.text for token in made).strip()

    def _is_in_force(self, macro: Macro, offset: int, here: tuple[Condition, ...]) -> bool:
        holder = next(holder for holder in (self.directives, *self._headers) if holder.source is macro.source)
        is_earlier = holder is not self.directives or macro.end <= offset
        return is_earlier and macro in holder.macros[macro.name] and _is_implied(macro.conditions, here, holder)

    def lookup(self, name: str, offset: int, in_headers: bool = True) -> list[tuple[Names, Symbol]]:
        """The declarations that it may refer to, each with its file. Empty if there is none in sight.

        A local declaration hides all others. Outside functions every declaration counts, and they have to agree.
        """
        if self.macros(name):
            raise Doubtful
        here, found = self.directives.conditions_at(offset), list[tuple[Names, Symbol]]()
        innermost = self.top.at(offset)
        for scope in innermost:
            if scope.node.type in symbols.RECORDS:
                found += self.members(scope, name)
            elif scope.is_local or scope.node.type == "template_declaration":
                if own := self._certain([s for s in scope.declarations(name) if s.start <= offset], here):
                    return found + own
                if self._declared_by_calls(scope).get(name, offset) < offset and not _has_parameter(scope, name):
                    raise Doubtful
                found += self._in_class_of(scope.node, name)
        visible = [symbol for symbol in self._in_namespaces(name, innermost.namespace) if symbol.start <= offset]
        if visible:  # what another namespace lends may hide them, so it has to agree too
            visible += [symbol for symbol in self._lent.get(name, ()) if symbol not in visible]
        found += self._certain(visible, here)
        return found if found or not in_headers else self._from_headers(name, innermost.namespace)

    @cached_property
    def all_declared(self) -> set[str]:
        """The names that the file declares anywhere, in or out of scope."""
        found, pending = set[str](), [self.top]
        for scope in pending:
            found.update(scope.names)
            pending += scope.inner
        return found

    def members(self, record: Scope, name: str) -> list[tuple[Names, Symbol]]:
        """Those of the record itself, or else of its bases."""
        if own := self._certain(record.declarations(name), self.directives.conditions_at(record.node.start_byte)):
            return own
        clauses = (node for node in record.node.named_children if node.type == "base_class_clause")
        bases = [base for clause in clauses for base in tree.children(clause) if base.type != "access_specifier"]
        return [found for base in bases for found in self._members_of(base, record.node, name)]

    def _members_of(self, record_name: Node, user: Node, name: str) -> list[tuple[Names, Symbol]]:
        """The record is looked up from just outside the class or the function that names it."""
        match self.lookup(tree.text(record_name), user.start_byte - 1):
            case [(names, symbol)] if symbol.node.type in symbols.RECORDS:
                return names.members(names.top.at(symbol.start), name)
        raise Doubtful

    def _in_class_of(self, function: Node, name: str) -> list[tuple[Names, Symbol]]:
        """For a function that is defined outside its class, as `void Tile::load() {}` is."""
        declared = symbols.declared_name(tree.field(function, "declarator"))
        if function.type != "function_definition" or not declared or declared.type != "qualified_identifier":
            return []
        owner = tree.field(declared, "scope")
        if not owner or tree.text(declared).count("::") > 1:
            raise Doubtful
        return self._members_of(owner, function, name)

    def _certain(self, rivals: Iterable[Symbol], here: tuple[Condition, ...]) -> list[tuple[Names, Symbol]]:
        """Those that a build has when it meets these conditions."""
        found = []
        for symbol in rivals:
            under = self.directives.conditions_at(symbol.start - 1)
            if conditions.contradict(under, here) or conditions.is_dead(under):
                continue
            if symbol.kind is not Kind.FUNCTION and not _is_implied(under, here, self.directives):
                raise Doubtful
            found.append((self, symbol))
        return found

    def _declared_by_calls(self, scope: Scope) -> dict[str, int]:
        """The names that a macro may declare in the scope, as `DECLARE(x);` may, each with the first such place."""
        if scope not in self._declaring_calls:
            found = self._declaring_calls[scope] = {}
            for call in reversed(scope.call_statements):
                callee = tree.callee(call)
                if self.macros(callee):
                    expansion = self.expanded(tree.text(call), call.start_byte)
                    inside = Scope(tree.parse(f"void _() {{ {expansion}; }}")).at(len("void _() {"))
                    words = self.with_macro_bodies(re.findall(r"\w+", tree.text(call)))
                    found |= {word: call.start_byte for word in words if not expansion or inside.declarations(word)}
                elif callee.isupper():
                    found |= {tree.text(argument): call.start_byte for argument in tree.arguments(call)}
        return self._declaring_calls[scope]

    @cached_property
    def _namespaces(self) -> list[Scope]:
        """The file, and each opening of a namespace."""
        found = [self.top]
        for scope in found:
            found += (inner for inner in scope.inner if inner.node.type == "namespace_definition")
        return found

    @cached_property
    def _by_namespace(self) -> dict[tuple[tuple[str, ...], str], list[Symbol]]:
        found: dict[tuple[tuple[str, ...], str], list[Symbol]] = defaultdict(list)
        for scope in self._namespaces:
            for name in scope.names:
                found[scope.namespace, name] += scope.declarations(name)
        return found

    @cached_property
    def _lent(self) -> dict[str, list[Symbol]]:
        """The declarations of inline namespaces, and of those that a `using namespace` names anywhere in the file."""
        lenders = {path.rpartition("::")[2] for path in _LENDER.findall(self.source.text)}
        found: dict[str, list[Symbol]] = defaultdict(list)
        for (namespace, name), declarations in self._by_namespace.items():
            if not lenders.isdisjoint(namespace[-1:]):
                found[name] += declarations
        return found

    def _in_namespaces(self, name: str, namespace: tuple[str, ...]) -> Iterator[Symbol]:
        for depth in range(len(namespace) + 1):
            yield from self._by_namespace.get((namespace[:depth], name), ())

    def _from_headers(self, name: str, namespace: tuple[str, ...]) -> list[tuple[Names, Symbol]]:
        if (name, namespace) not in self._in_headers:
            small = (header for header in self._headers if len(header.source.text) <= MAX_HEADER)
            likely = (_of_header(header) for header in small if name in header.source.text)
            found = [both for names in likely for both in names._certain(names._in_namespaces(name, namespace), ())]
            self._in_headers[name, namespace] = found
        return self._in_headers[name, namespace]


def _has_parameter(body: Scope, name: str) -> bool:
    """The body of a function cannot declare the name of a parameter again."""
    return bool(body.outer and body.outer.node.type in symbols.FUNCTIONS and body.outer.declarations(name))


def _is_implied(under: Iterable[Condition], here: tuple[Condition, ...], holder: Directives) -> bool:
    return all(condition in here or holder.is_guard(condition) for condition in under)


@tree_cache(maxsize=64)
def _of_header(header: Directives) -> Names:
    return Names(header)
