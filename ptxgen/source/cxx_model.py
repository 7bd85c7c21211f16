"""The one model of a C++ file that `lint`, `migrate` and `--used-by` ask. It answers "unknown" freely."""

from __future__ import annotations

import bisect
import re
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import cached_property

from tree_sitter import Node

from ptxgen.source import conditions, functions, privacy, symbols, tree
from ptxgen.source.constants import Integer
from ptxgen.source.cxx_types import UNKNOWN, CxxType
from ptxgen.source.directives import Directives
from ptxgen.source.expressions import OPAQUE, SOME_VARIABLE, Facts, Reader, Symbols
from ptxgen.source.functions import Function
from ptxgen.source.memory import tree_cache
from ptxgen.source.model import Condition, Source
from ptxgen.source.names import Doubtful, Names
from ptxgen.source.symbols import Kind, Scope, Symbol
from ptxgen.source.tokens import tokens

# Where a macro's definition is out of sight, its name has to tell. These are the habits of CUTLASS and its kin.
_HOST_MACRO = re.compile(r"[A-Z0-9_]*(?:HOST|(?<![A-Z])HD(?![A-Z]))[A-Z0-9_]*")
_DEVICE_MACRO = re.compile(r"[A-Z0-9_]*(?:DEVICE|GLOBAL|KERNEL)[A-Z0-9_]*")
_DEVICE_FLAG = re.compile(r"\w+_ARCH_\w+_(?:ENABLED|ACTIVATED)")


class Precedence(IntEnum):
    """How tightly the outermost operator of an expression binds."""

    COMMA = auto()
    BINARY = auto()
    PREFIX = auto()
    POSTFIX = auto()


class Side(Enum):
    """Which processor a function is compiled for."""

    DEVICE = auto()
    BOTH = auto()
    HOST = auto()


@dataclass(frozen=True)
class Expression:
    text: str
    offset: int | None  # where its names are looked up; None in a macro
    facts: Facts
    value: Integer | None  # of a constant
    precedence: Precedence
    names: frozenset[str]  # those in it, and in its macros

    @property
    def type(self) -> CxxType:
        return self.facts.type


class SourceModel:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._private: dict[Symbol, bool] = {}
        self._sides: dict[Scope, Side] = {}

    @cached_property
    def directives(self) -> Directives:
        return Directives.read(self.source)

    @cached_property
    def names(self) -> Names:
        return Names(self.directives)

    @cached_property
    def _symbols(self) -> Symbols:
        return Symbols(self.names, self._is_private)

    def conditions_at(self, offset: int) -> tuple[Condition, ...] | None:
        """Those of the `#if`s around the offset. None inside an `#if 0`."""
        under = self.directives.conditions_at(offset)
        return None if conditions.is_dead(under) else under

    @cached_property
    def functions(self) -> list[Function]:
        """Where the grammar loses its way there is no function, and nothing is known."""
        found, pending = [], [self.names.top]
        while pending:
            scope = pending.pop()
            if scope.node.type == "function_definition" and symbols.parameter_list(scope.node):
                found.append(Function(scope.node, self.names))
            else:
                pending += reversed(scope.inner)
        return found

    def function_at(self, offset: int) -> Function | None:
        index = bisect.bisect_right(self.functions, offset, key=lambda function: function.node.start_byte) - 1
        return self.functions[index] if index >= 0 and offset < self.functions[index].node.end_byte else None

    def type_of(self, symbol: Symbol) -> CxxType:
        return self._symbols.type(self.names, symbol)

    def type_of_variable(self, name: str, offset: int) -> CxxType:
        """Much quicker than `expression`, for one who asks this of every operand in a file."""
        try:
            rivals = self.names.lookup(name, offset, in_headers=False)
        except Doubtful:
            return UNKNOWN
        is_variable = len(rivals) == 1 and rivals[0][1].kind in (Kind.VARIABLE, Kind.CONSTANT)
        return self._symbols.type(*rivals[0]) if is_variable else UNKNOWN

    def _is_private(self, variable: Symbol, type_: CxxType) -> bool:
        if variable not in self._private:
            function = self.function_at(variable.start - 1) if variable.scope.root is self.names.top else None
            self._private[variable] = bool(function and privacy.is_private(variable, type_, function, self.names))
        return self._private[variable]

    def expression(self, code: str, offset: int) -> Expression:
        """What the code would be if it stood at this offset. It may use macros."""
        words = {token.text for token in tokens(code, 0, len(code)) if token.kind == "name"}
        expanded = self.names.expanded(code, offset)
        node = tree.parse_expression(expanded) if expanded else None
        reader = Reader(self._symbols, offset)
        facts = reader.facts(node)
        precedence = _precedence(node)
        if facts == OPAQUE and not (node and node.type == "parenthesized_expression"):  # a macro, perhaps
            precedence = min(precedence, Precedence.BINARY)
        return Expression(
            code, offset, facts, reader.value(node), precedence, frozenset(self.names.with_macro_bodies(words))
        )

    def unknown(self, code: str, offset: int) -> Expression:
        """Code of which nothing can be known, such as a macro's parameter."""
        written = self.expression(code, offset)
        if not written.names:
            return written
        is_bracketed = (node := tree.parse_expression(code)) and node.type == "parenthesized_expression"
        precedence = Precedence.POSTFIX if is_bracketed else min(written.precedence, Precedence.BINARY)
        precedence = Precedence.COMMA if "__VA_ARGS__" in written.names else precedence
        return replace(written, offset=None, facts=OPAQUE, value=None, precedence=precedence)

    def may_be_open_constant(self, name: str, offset: int) -> bool:
        """Whether the name may be a constant whose value differs between instantiations of a template, or builds."""
        written = self.expression(name, offset)
        return not written.value and (written.facts in (OPAQUE, SOME_VARIABLE) or written.facts.is_compile_time)

    def side_at(self, offset: int) -> Side | None:
        """That of the function around the offset. A lambda that does not say has the side of its own function."""
        for scope in self.names.top.at(offset):
            if scope.node.type in symbols.FUNCTIONS:
                side = self._sides.get(scope) or self._sides.setdefault(scope, self._side(scope.node))
                if side is not Side.HOST or scope.node.type != "lambda_expression":
                    return side
        return None

    def _side(self, function: Node) -> Side:
        words = functions.specifiers(function, self.names)
        unseen = [word for word in words if not self.names.macros(word)]
        is_device = bool(words & {"__device__", "__global__"}) or any(map(_DEVICE_MACRO.fullmatch, unseen))
        is_host = "__host__" in words or any(map(_HOST_MACRO.fullmatch, unseen))
        if is_host and (is_device or "__host__" not in words):
            return Side.BOTH
        return Side.DEVICE if is_device else Side.HOST

    def is_hidden_from_host(self, under: tuple[Condition, ...]) -> bool:
        """Whether only a compilation for the GPU sees code under these conditions, as in `#ifdef __CUDA_ARCH__`."""
        return self._is_hidden(under, frozenset())

    def _is_hidden(self, under: tuple[Condition, ...], followed: frozenset[str]) -> bool:
        def is_device_flag(name: str) -> bool:
            if _DEVICE_FLAG.fullmatch(name):
                return True
            setting = [macro for macro in self.names.macros(name) if [token.text for token in macro.body] != ["0"]]
            is_new = bool(setting) and name not in followed
            return is_new and all(self._is_hidden(macro.conditions, followed | {name}) for macro in setting)

        return conditions.exclude_host_pass(under, is_device_flag)


def _precedence(node: Node | None) -> Precedence:
    if node is None or node.type == "comma_expression":
        return Precedence.COMMA
    if node.type in ("binary_expression", "conditional_expression", "assignment_expression"):
        return Precedence.BINARY
    # The grammar takes `(Word)(x)` for a call, and `-1` for a number.
    is_cast = node.type == "call_expression" and tree.text(node).startswith("(")
    is_prefixed = node.type in ("cast_expression", "sizeof_expression") or tree.text(node).startswith(tuple("+-*&!~"))
    return Precedence.PREFIX if is_cast or is_prefixed or node.type == "unary_expression" else Precedence.POSTFIX


@tree_cache(maxsize=1)
def model(source: Source) -> SourceModel:
    """Parsing is slow, so those who ask about one file share its model."""
    return SourceModel(source)
