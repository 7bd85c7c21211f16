"""The C++ operands of one asm statement, with what the model of their file knows of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from ptxgen.match import constraints
from ptxgen.migrate.model import Left
from ptxgen.migrate.values import Element, Value
from ptxgen.source import tree
from ptxgen.source.cxx_model import Expression, Precedence, SourceModel
from ptxgen.source.cxx_types import UNKNOWN, CxxType
from ptxgen.source.expressions import OPAQUE

_TO_SHARED = "__cvta_generic_to_shared"


def value(expression: Expression, register: str, model: SourceModel) -> Value:
    text, precedence = expression.text, expression.precedence
    if precedence is Precedence.COMMA:
        text, precedence = f"({text})", Precedence.POSTFIX
    type_ = expression.type
    if register == constraints.CONSTANT:
        if type_.is_float or type_.levels:
            raise Left(f"the constant {text} is no integer")
        own = expression.value
        printed = own.cast(own.bits, is_signed=True).value if own else None
        return Value(text, register, type_.decayed, precedence, printed, expression)
    if register.startswith("f") and not type_.name:  # only integers make bit-fields
        expression = replace(expression, facts=replace(expression.facts, may_be_bit_field=False))
    is_other_kind = (type_.number or type_.is_integral or type_.levels) and type_.is_float != register.startswith("f")
    if is_other_kind or type_.decayed.bits not in (None, int(register[1:]) if register != "pred" else 8):
        raise Left(f"the type of {text} does not fit its constraint, which only clang lets pass")
    return Value(text, register, type_, precedence, None, expression, _element(expression, model))


def in_every_use(written: Expression, uses: Sequence[Expression]) -> Expression:
    """An operand in a macro, from what it is in each use of the macro."""
    first = uses[0]
    type_ = first.type if all(use.type == first.type for use in uses) else UNKNOWN
    # The variables of one use are not those of another, so only where it reads nothing is that known.
    reads = OPAQUE.reads if any(use.facts.reads for use in uses) else frozenset()
    facts = replace(
        OPAQUE,
        type=type_,
        storage=OPAQUE.storage if any(use.facts.storage for use in uses) else None,
        reads=reads,
        has_effects=any(use.facts.loaded.has_effects for use in uses),
        may_be_bit_field=any(use.facts.may_be_bit_field for use in uses),
    )
    precedence = min(own.precedence for own in (written, *uses))
    return replace(written, facts=facts, precedence=precedence, names=written.names.union(*(use.names for use in uses)))


def _element(expression: Expression, model: SourceModel) -> Element | None:
    """Where the operand is an element of an array or of a vector, or one that a pointer reaches."""
    node = tree.parse_expression(expression.text)
    if not node or expression.offset is None or expression.facts.has_effects or expression.type.is_volatile:
        return None
    node = tree.without_brackets(node)
    if node.type not in ("subscript_expression", "field_expression") or not (whole := tree.field(node, "argument")):
        return None
    if model.expression(tree.text(whole), expression.offset).precedence < Precedence.POSTFIX:  # a macro
        return None
    base = model.expression(tree.text(tree.without_brackets(whole)), expression.offset)
    if node.type == "field_expression":
        type_ = base.type.element if tree.operator(node) == "->" else base.type
        member = tree.text(tree.field(node, "field"))
        text = f"*{tree.text(whole)}" if tree.operator(node) == "->" else base.text
        is_variable = tree.operator(node) == "->" or base.facts.storage
        is_of_a_vector = is_variable and type_.vector and expression.type.number
        return Element(text, type_, "", "xyzw".index(member)) if is_of_a_vector else None
    indices = tree.children(tree.field(node, "indices"))
    if len(base.type.levels) != 1 or len(indices) != 1 or base.precedence is Precedence.COMMA:
        return None
    return _indexed(base, tree.without_brackets(indices[0]), expression.offset, model)


def _indexed(base: Expression, index: Node, offset: int, model: SourceModel) -> Element | None:
    def constant(node: Node | None) -> int | None:
        is_literal = node and node.type == "number_literal"
        found = model.expression(tree.text(node), offset).value if is_literal else None
        return found.value if found and found.value >= 0 else None

    if (number := constant(index)) is not None:
        return Element(base.text, base.type, "", number)
    step = constant(tree.field(index, "right")) if tree.operator(index) == "+" else None
    start = model.expression(tree.text(index if step is None else tree.field(index, "left")), offset)
    # `slice` counts in an `int`. A macro among the terms could bind otherwise in `start + 1`.
    fits = start.type.number == "int32_t" or (base.type.is_array and start.type.is_integer)
    is_plain = model.names.expanded(start.text, offset) == start.text
    return Element(base.text, base.type, start.text, step or 0) if fits and is_plain else None


def shared_pointer(address: Value, model: SourceModel) -> Value | None:
    """The `tile` of `uint32_t(__cvta_generic_to_shared(tile))`, which a wrapper can take as it is."""
    offset = address.expression.offset if address.expression else None
    node = tree.parse_expression(address.text) if offset is not None and _TO_SHARED in address.text else None
    while node and offset is not None:
        node = tree.without_brackets(node)
        inner = [tree.field(node, "value")] if node.type == "cast_expression" else tree.arguments(node)
        if len(inner) != 1:
            break
        if node.type == "call_expression" and tree.callee(node) == _TO_SHARED:
            pointer = model.expression(tree.text(inner[0]), offset)
            return Value(pointer.text, "b64", pointer.type.decayed, pointer.precedence)
        if not _is_wide_integer(model.expression(tree.text(node), offset).type):
            break
        node = inner[0]
    return None


def _is_wide_integer(type_: CxxType) -> bool:
    """Whether a cast to it keeps an address in shared memory. The result of a call is never known so exactly."""
    return type_.is_integer and (type_.bits or 0) >= 32
