"""What is known of a C++ expression: its type, its value, what it reads, and whether evaluating it changes anything.

One thing is taken on trust: an operator such as `[]` changes nothing where the type of its operand is out of sight.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from tree_sitter import Node

from ptxgen.source import constants, cxx_types, declared, symbols, tree
from ptxgen.source.constants import Integer
from ptxgen.source.cxx_types import ENUM, SOME_INTEGER, UNKNOWN, CxxType
from ptxgen.source.memory import tree_cache
from ptxgen.source.names import Doubtful, Names
from ptxgen.source.storage import ANYWHERE, Storage
from ptxgen.source.symbols import Kind, Scope, Symbol

_BOOL, _INTEGER = CxxType("bool"), CxxType(SOME_INTEGER)
_BUILTIN_VARIABLES = {"warpSize": CxxType("int32_t")} | dict.fromkeys(
    ("threadIdx", "blockIdx", "blockDim", "gridDim"), CxxType("uint3")
)
# CUDA's functions that compute a result from their arguments and do nothing else.
_PURE_FUNCTIONS = {
    r"__cvta_generic_to_\w+": CxxType("uint64_t"),
    r"__cvta_\w+_to_generic": CxxType("void").pointer,
    r"__\w+_as_uint|__byte_perm|__brev|__umulhi|__funnelshift_[lr]c?": CxxType("uint32_t"),
    r"__\w+_as_int|__popc(ll)?|__clz(ll)?|__ffs(ll)?": CxxType("int32_t"),
    r"__\w+_as_ushort": CxxType("uint16_t"),
    r"__\w+_as_float|__f(add|sub|mul|div|maf)_r[nzud]|__\w+2float(_r[nzud])?|f(abs|min|max|ma)f": CxxType("float"),
    r"__\w+_as_double": CxxType("double"),
}
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_SUBSCRIPT = re.compile(r"operator\s*\[")
_IN_A_PLAIN_SUBSCRIPT = {  # the nodes of a body such as `{ return words[2 * i]; }`
    *("compound_statement", "return_statement", "comment", "identifier", "number_literal"),
    *("subscript_expression", "subscript_argument_list", "binary_expression", "parenthesized_expression"),
}
_TESTS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||", "and", "or")


@dataclass(frozen=True)
class Facts:
    type: CxxType = UNKNOWN
    storage: Storage | None = None  # what it names, if it may be an lvalue
    reads: frozenset[Storage] = frozenset()  # what decides its value; for an lvalue, what decides its address
    has_effects: bool = False
    may_be_bit_field: bool = False  # or a packed member; no reference can be bound to either
    is_compile_time: bool = False  # it is a literal, or a name that is a constant expression

    @property
    def loaded(self) -> Facts:
        """The same as a value. That of an array is its address."""
        if self.storage is None or self.type.is_array:
            return Facts(self.type.decayed, None, self.reads, self.has_effects)
        is_volatile = self.type.is_volatile and not self.type.levels
        return Facts(self.type.decayed, None, self.reads | {self.storage}, self.has_effects or is_volatile)


OPAQUE = Facts(UNKNOWN, ANYWHERE, frozenset({ANYWHERE}), has_effects=True)
SOME_VARIABLE = Facts(UNKNOWN, ANYWHERE)


def _made_of(type_: CxxType, parts: Iterable[Facts]) -> Facts:
    values = [part.loaded for part in parts]
    reads = frozenset(storage for value in values for storage in value.reads)
    return Facts(type_, None, reads, any(value.has_effects for value in values))


def _lvalue(type_: CxxType, storage: Storage, address: Facts) -> Facts:
    return Facts(type_, storage, address.reads, address.has_effects)


class Symbols:
    """The types and values of one file's declared names, each worked out once."""

    def __init__(self, names: Names, is_private: Callable[[Symbol, CxxType], bool]) -> None:
        self.names, self.is_private = names, is_private
        self._types: dict[Symbol, CxxType] = {}
        self._values: dict[Symbol, Integer | None] = {}

    def type(self, holder: Names, symbol: Symbol) -> CxxType:
        if symbol not in self._types:
            self._types[symbol] = UNKNOWN  # in case it is declared in terms of itself
            if symbol.node.type == "enumerator":
                self._types[symbol] = CxxType(ENUM)
            elif "auto" in symbol.specifiers:
                self._types[symbol] = self._deduced(holder, symbol)
            else:
                self._types[symbol] = declared.of_symbol(holder, symbol, self.length)
        return self._types[symbol]

    def _deduced(self, holder: Names, symbol: Symbol) -> CxxType:
        value = symbol.initialiser
        if not value or symbol.kind is not Kind.VARIABLE or value.type in ("initializer_list", "argument_list"):
            return UNKNOWN
        code = holder.expanded(tree.text(value), value.start_byte) if holder is self.names else None
        type_ = Reader(self, value.start_byte).facts(tree.parse_expression(code) if code else None).type
        type_ = type_ if symbol.is_reference else type_.decayed
        # Only with a `*` or a `&` does `const auto` say something of what a pointer or an array holds.
        is_const = "const" in symbol.specifiers and (symbol.is_indirect or not type_.levels)
        is_volatile = "volatile" in symbol.specifiers
        return replace(type_, is_const=type_.is_const or is_const, is_volatile=type_.is_volatile or is_volatile)

    def length(self, holder: Names, size: Node) -> int | None:
        """A header may not be the one that a build finds, so its names give no value."""
        is_own = holder is self.names and self.names.top.node == [size, *tree.ancestors(size)][-1]
        value = Reader(self, size.start_byte).value(size) if is_own else constants.evaluate(size, lambda node: None)
        return value.value if value else None

    def value(self, holder: Names, symbol: Symbol) -> Integer | None:
        if symbol not in self._values:
            self._values[symbol] = None
            type_, given = self.type(holder, symbol), symbol.initialiser
            if holder is self.names and given and is_constant(symbol, type_):
                if given.type in ("initializer_list", "argument_list") and len(listed := tree.children(given)) == 1:
                    given = listed[0]
                self._values[symbol] = _converted(Reader(self, given.start_byte).value(given), type_)
        return self._values[symbol]

    def is_compile_time(self, holder: Names, constant: Symbol) -> bool:
        """A variable that is only `const` is one if its initialiser reads no variable, as far as can be seen."""
        given = constant.initialiser
        if constant.kind is Kind.CONSTANT or "constexpr" in constant.specifiers or not constant.scope.is_local:
            return True
        if not given or holder is not self.names or constant.is_parameter:
            return False
        mentions = (node for node in tree.descendants(given) if node.type == "identifier")
        known = (Reader(self, node.start_byte).facts(node) for node in mentions if tree.text(node) != constant.name)
        return all(facts.is_compile_time or facts in (OPAQUE, SOME_VARIABLE) for facts in known)


def is_constant(symbol: Symbol, type_: CxxType) -> bool:
    """Whether the name has one value for as long as it is in scope."""
    if symbol.kind is Kind.CONSTANT or "constexpr" in symbol.specifiers:
        return True
    is_member = symbol.node.type == "field_declaration" and "static" not in symbol.specifiers
    is_plain = not (symbol.is_indirect or is_member or type_.levels or type_.is_volatile)
    return is_plain and "const" in symbol.specifiers and (type_.is_integral or type_.is_float)


def _may_be_an_alias(variable: Symbol, type_: CxxType) -> bool:
    """Whether the name of another variable may stand for the same bytes.

    A type that is not known may be a reference, and all `extern __shared__` arrays start at one address.
    """
    may_be_reference = variable.is_reference or not (type_.name or type_.levels or "auto" in variable.specifiers)
    return may_be_reference or variable.node.type == "field_declaration" or "extern" in variable.specifiers


def _converted(value: Integer | None, type_: CxxType) -> Integer | None:
    if value and type_.number == "bool":
        return Integer(int(bool(value.value)), 8, is_signed=False)
    return value.cast(type_.bits, type_.is_signed) if value and type_.is_integer and type_.bits else None


class Reader:
    """Reads expressions, whose macros are expanded, as if they stood at one offset of the file."""

    def __init__(self, known: Symbols, offset: int) -> None:
        self._known, self._names, self._offset = known, known.names, offset

    def value(self, node: Node | None) -> Integer | None:
        return constants.evaluate(node, self._leaf_value)

    def _leaf_value(self, node: Node) -> Integer | None:
        if cast := self._as_cast(node):
            return _converted(self.value(cast[1]), cast[0])
        rivals = self._lookup(tree.text(node)) if node.type == "identifier" else []
        values = {self._known.value(holder, symbol) for holder, symbol in rivals}
        return values.pop() if len(values) == 1 else None

    def _lookup(self, name: str, in_headers: bool = True) -> list[tuple[Names, Symbol]]:
        try:
            return self._names.lookup(name, self._offset, in_headers)
        except Doubtful:
            return []

    def _type_named(self, node: Node | None) -> CxxType | None:
        name = " ".join(tree.text(tree.without_brackets(node)).split()) if node else ""
        return declared.named(self._names, name, self._offset, self._known.length)

    def _as_cast(self, node: Node) -> tuple[CxxType, Node, bool] | None:
        """The type of a cast in any spelling, its operand, and whether it is to a reference."""
        function, given = tree.field(node, "function"), tree.arguments(node)
        if node.type == "cast_expression":
            descriptor, operand = tree.field(node, "type"), tree.field(node, "value")
        elif node.type != "call_expression" or len(given) != 1:
            return None
        elif tree.callee(node) in _CASTS:
            descriptor, operand = tree.first_template_argument(function), given[0]
        else:
            return (type_, given[0], False) if (type_ := self._type_named(function)) else None
        type_ = declared.spelled(self._names, descriptor, self._offset, self._known.length)
        return (type_, operand, symbols.has_reference(tree.field(descriptor, "declarator"))) if operand else None

    def facts(self, node: Node | None) -> Facts:
        if node is None:
            return OPAQUE
        node = tree.without_brackets(node)
        if cast := self._as_cast(node):
            type_, operand, is_reference = cast
            inner = self.facts(operand)
            if is_reference:
                return _lvalue(type_, ANYWHERE, inner)
            may_call_a_function = type_.is_record or (inner.type.is_record and not type_.levels)
            return _made_of(type_, [inner, OPAQUE] if may_call_a_function else [inner])
        match node.type:
            case "identifier":
                return self._name(tree.text(node))
            case "number_literal" | "true" | "false" | "char_literal" | "sizeof_expression" | "alignof_expression":
                return Facts(self._literal_type(node), is_compile_time=True)
            case "qualified_identifier":  # a constant of a class or a namespace, or else a variable
                return SOME_VARIABLE
            case "this":
                return Facts(UNKNOWN.pointer)
            case "subscript_expression" if len(indices := tree.children(tree.field(node, "indices"))) == 1:
                return self._element(self.facts(tree.field(node, "argument")), indices[0])
            case "field_expression":
                whole = self.facts(tree.field(node, "argument"))
                return self._member(self._element(whole) if tree.operator(node) == "->" else whole, node)
            case "pointer_expression" if tree.operator(node) == "&":
                inner = self.facts(tree.field(node, "argument"))
                return Facts(inner.type.pointer, None, inner.reads, inner.has_effects)
            case "pointer_expression":
                return self._element(self.facts(tree.field(node, "argument")))
            case "unary_expression" | "binary_expression" | "conditional_expression":
                return self._operation(node)
            case "call_expression":
                return self._call(node)
            case "update_expression" | "assignment_expression":
                changed = self.facts(tree.field(node, "argument") or tree.field(node, "left"))
                return replace(OPAQUE, type=changed.type if changed.type.number or changed.type.levels else UNKNOWN)
            case "comma_expression":
                return replace(OPAQUE, type=self.facts(tree.field(node, "right")).type)
        return OPAQUE

    def _literal_type(self, node: Node) -> CxxType:
        if node.type != "number_literal":
            return {"true": _BOOL, "false": _BOOL, "char_literal": _INTEGER}.get(node.type, CxxType("uint64_t"))
        if value := self.value(node):
            return cxx_types.integer(value.bits, value.is_signed)
        found = re.fullmatch(r"-?[0-9.]+(?:e[-+]?[0-9]+)?(f?)", tree.text(node).lower())
        return CxxType("float" if found[1] else "double") if found else UNKNOWN

    def _name(self, name: str) -> Facts:
        rivals = self._lookup(name, in_headers=name not in _BUILTIN_VARIABLES)
        if not rivals and name in _BUILTIN_VARIABLES:
            return Facts(_BUILTIN_VARIABLES[name])
        if not rivals:  # a name that is declared nowhere may be a macro from a header that is out of sight
            return SOME_VARIABLE if name in self._names.all_declared and not self._names.macros(name) else OPAQUE
        type_, symbol = declared.agreed(self._known.type(*rival) for rival in rivals), rivals[0][1]
        if all(is_constant(rival, type_) for _, rival in rivals):
            return Facts(type_, is_compile_time=all(self._known.is_compile_time(*rival) for rival in rivals))
        if len(rivals) > 1 or symbol.kind is not Kind.VARIABLE:
            return _lvalue(type_ if symbol.kind is Kind.VARIABLE else UNKNOWN, ANYWHERE, Facts())
        is_indirect = _may_be_an_alias(symbol, type_)
        is_private = not is_indirect and self._known.is_private(symbol, type_)
        storage = Storage(symbol, is_indirect, is_private)
        return replace(_lvalue(type_, storage, Facts()), may_be_bit_field=symbol.is_bit_field)

    def _element(self, whole: Facts, index: Node | None = None) -> Facts:
        """`whole[index]`, or else `*whole`."""
        if whole.type.is_record:
            if not (index and whole.type.members and _has_plain_subscript(*whole.type.members)):
                return OPAQUE
            return replace(OPAQUE, has_effects=whole.has_effects or self.facts(index).loaded.has_effects)
        value = self.value(index) if index else Integer(0)
        step, storage = value.value if value else None, whole.storage or ANYWHERE
        if whole.type.is_array:
            storage = storage.part(step)
        elif whole.type.is_pointer and not (storage.is_indirect or storage.path) and storage.is_exact:
            storage = Storage(storage.variable).part(step)
        else:
            storage = ANYWHERE
        return _lvalue(whole.type.element, storage, _made_of(UNKNOWN, [whole, *([self.facts(index)] if index else [])]))

    def _member(self, whole: Facts, node: Node) -> Facts:
        name, storage = tree.text(tree.field(node, "field")), whole.storage or ANYWHERE
        if (vector := whole.type.vector) and name in tuple("xyzw"[: vector[1]]):
            is_builtin = whole.storage is None and not whole.reads
            return replace(whole, type=vector[0]) if is_builtin else _lvalue(vector[0], storage.part(name), whole)
        try:
            holder, body = whole.type.members if whole.type.members and not whole.type.levels else (None, None)
            rivals = holder.members(body, name) if holder and body else []
        except Doubtful:
            rivals = []
        if not body or len(rivals) != 1:
            type_ = replace(UNKNOWN, is_volatile=whole.type.is_volatile)
            return replace(_lvalue(type_, ANYWHERE, whole), may_be_bit_field=True)
        member, own = rivals[0][1], self._known.type(*rivals[0])
        is_const = own.is_const or (whole.type.is_const and cxx_types.POINTER not in own.levels)
        type_ = replace(own, is_const=is_const, is_volatile=own.is_volatile or whole.type.is_volatile)
        if member.is_reference or "static" in member.specifiers:
            storage = ANYWHERE
        elif body.node.type == "union_specifier" or member.node.parent != tree.field(body.node, "body"):
            storage = storage.some_part()
        is_packed = _is_packed(body.node) or _is_packed(member.node)
        return replace(_lvalue(type_, storage.part(name), whole), may_be_bit_field=member.is_bit_field or is_packed)

    def _operation(self, node: Node) -> Facts:
        parts = [self.facts(part) for part in tree.children(node)]
        left = tree.field(node, "left")
        # The grammar cannot tell `(Word)*p` from `(count)*p`.
        is_cast = left and left.type == "parenthesized_expression" and tree.operator(node) in ("*", "&", "+", "-")
        if is_cast and left and (cast := self._type_named(left)):
            return replace(OPAQUE, type=cast)
        if any(part.type.is_record for part in parts):
            return OPAQUE
        types = [_INTEGER if part.may_be_bit_field and part.type.is_integral else part.type.decayed for part in parts]
        if node.type == "conditional_expression":
            made = _made_of(types[1] if len(types) == 3 and types[1] == types[2] else _arithmetic(types[1:]), parts)
            return replace(made, storage=ANYWHERE) if all(part.storage for part in parts[1:]) else made
        return _made_of(_result(tree.operator(node), types), parts)

    def _call(self, node: Node) -> Facts:
        name = tree.callee(node)
        pure = next((type_ for pattern, type_ in _PURE_FUNCTIONS.items() if re.fullmatch(pattern, name)), None)
        if pure and not self._names.macros(name):
            return _made_of(pure, map(self.facts, tree.arguments(node)))
        rivals = self._lookup(name) if name.isidentifier() else []
        if not rivals or any(symbol.kind is not Kind.FUNCTION for _, symbol in rivals):
            return OPAQUE
        # An overload that is out of sight may return another integer, or point to another type.
        results = (self._known.type(*rival) for rival in rivals)
        return replace(OPAQUE, type=declared.agreed(map(_vague, results)))


@tree_cache(maxsize=1)
def _has_plain_subscript(names: Names, record: Scope) -> bool:
    """Whether the record has an `operator[]`, and each overload of it can be seen to change nothing."""
    members = tree.children(tree.field(record.node, "body"))
    overloads = [member for member in members if _SUBSCRIPT.search(tree.text(member).partition("{")[0])]
    if not overloads or any(own.type != "function_definition" or own.has_error for own in overloads):
        return False
    inside = [node for own in overloads for node in tree.descendants(tree.field(own, "body") or own)]
    has_macro = any(names.macros(tree.text(node)) for node in inside if node.type == "identifier")
    return not has_macro and all(node.type in _IN_A_PLAIN_SUBSCRIPT for node in inside)


def _is_packed(declaration: Node) -> bool:
    return any("packed" in tree.text(part) for part in declaration.children if "attribute" in part.type)


def _vague(type_: CxxType) -> CxxType:
    if type_.is_integer:
        return _INTEGER
    return UNKNOWN.pointer if type_.is_pointer else type_.decayed if type_.number else UNKNOWN


def _result(sign: str, types: list[CxxType]) -> CxxType:
    if sign in (*_TESTS, "!", "not"):
        return _BOOL if all(type_.name or type_.levels for type_ in types) else UNKNOWN
    pointers = [type_ for type_ in types if type_.is_pointer]
    if pointers:  # `p - q` is a number, and `q` may be of a type that is not known
        is_offset = sign == "+" or (sign == "-" and types[-1].is_integral)
        return pointers[0] if is_offset else _INTEGER if len(pointers) == 2 else UNKNOWN
    found = _arithmetic(types[:1] if sign in ("<<", ">>") else types)
    return _INTEGER if found == UNKNOWN and sign in ("<<", ">>", "&", "|", "^", "%", "~") else found


def _arithmetic(types: list[CxxType]) -> CxxType:
    """The type in which an operator works on numbers of these types."""
    if not all(type_.is_integral or type_.is_float for type_ in types):
        return UNKNOWN
    if floats := [type_ for type_ in types if type_.is_float]:
        return max(floats, key=lambda type_: type_.bits or 0)
    zeros = [Integer(0, type_.bits, type_.is_signed) for type_ in types if type_.bits]
    if len(zeros) < len(types):
        return _INTEGER
    found = constants.common(zeros[0], zeros[-1])
    return cxx_types.integer(found.bits, found.is_signed)
