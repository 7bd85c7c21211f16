"""Whether a local variable is private: its function makes no pointer or reference to it."""

from __future__ import annotations

import itertools

from tree_sitter import Node

from ptxgen.source import declared, symbols, tree
from ptxgen.source.cxx_types import CxxType
from ptxgen.source.functions import Function
from ptxgen.source.names import Names
from ptxgen.source.symbols import Symbol

# In these, an operand's value is taken, and no pointer or reference to it is made.
_PLAIN_USES = (
    "binary_expression",
    "unary_expression",
    "subscript_argument_list",
    "condition_clause",
    "sizeof_expression",
    "return_statement",
    "expression_statement",
    "for_statement",
    "gnu_asm_input_operand",
    "array_declarator",
)
_MAY_BE_THEIR_OPERAND = ("conditional_expression", "update_expression")  # as `c ? x : y` and `++x` may be `x`


def is_private(variable: Symbol, type_: CxxType, function: Function, names: Names) -> bool:
    if not variable.scope.is_local or variable.specifiers & {"static", "extern", "__shared__", "volatile"}:
        return False
    if variable.name in function.names_in_macros or variable.name in function.type_names:
        return False
    # A mention that is not known to be of another variable may be of this one.
    mentions = tree.between(function.mentions.get(variable.name, []), variable.start, variable.scope.node.end_byte)
    return all(not _is_captured(node, variable) and _is_plain_use(node, type_, names) for node in mentions)


def _is_captured(mention: Node, variable: Symbol) -> bool:
    inside = itertools.takewhile(variable.scope.node.__ne__, tree.ancestors(mention))
    return any(around.type == "lambda_expression" for around in inside)


def _is_plain_use(node: Node, type_: CxxType, names: Names) -> bool:
    while (outer := node.parent) and not outer.is_error:
        is_subject = node == tree.field(outer, "argument")
        if outer.type == "subscript_expression" and is_subject and type_.is_array:
            type_ = type_.element
        elif outer.type == "field_expression" and is_subject and (vector := type_.vector):
            type_ = vector[0]
        elif not _is_scalar(type_):
            return outer.type in ("return_statement", "sizeof_expression") and not type_.is_array
        elif outer.type not in ("parenthesized_expression", *_MAY_BE_THEIR_OPERAND):
            return _takes_value(outer, node, type_, names)
        node = outer
    return False


def _is_scalar(type_: CxxType) -> bool:
    return type_.is_integral or type_.is_float or type_.is_pointer


def _takes_value(outer: Node, operand: Node, type_: CxxType, names: Names) -> bool:
    """Whether the expression around a number or a pointer makes no reference to it."""
    match outer.type:
        case "gnu_asm_output_operand":
            return tree.without_brackets(operand).type not in _MAY_BE_THEIR_OPERAND
        case "assignment_expression":
            return operand == tree.field(outer, "right") or bool(outer.parent and outer.parent.type in _PLAIN_USES)
        case "pointer_expression":
            return tree.operator(outer) == "*"
        case "subscript_expression" | "field_expression":
            return type_.is_pointer
        case "binary_expression":  # in `(Word*)&x`, the grammar may take the cast for an operand
            return tree.operator(outer) != "&" or operand == tree.field(outer, "left") or _is_no_cast(outer)
        case "cast_expression":
            return _casts_to_a_copy(tree.field(outer, "type"), names)
        case "init_declarator":
            return _makes_a_copy(tree.field(outer.parent, "type"), outer, names)
        case "argument_list" if (call := outer.parent) and (function := tree.field(call, "function")):
            if tree.callee(call).endswith("_cast"):
                return _casts_to_a_copy(tree.first_template_argument(function), names)
            return function.type == "primitive_type" or tree.callee(call).startswith("__cvta_")
    return outer.type in _PLAIN_USES


def _casts_to_a_copy(descriptor: Node | None, names: Names) -> bool:
    return _makes_a_copy(tree.field(descriptor, "type"), tree.field(descriptor, "declarator"), names)


def _makes_a_copy(specifier: Node | None, declarator: Node | None, names: Names) -> bool:
    """Any other type may be the alias of a reference, or a class whose constructor keeps one."""
    if not specifier or symbols.has_reference(declarator):
        return False
    if tree.text(specifier) == "auto" or any("pointer" in node.type for node in symbols.derivations(declarator)):
        return True
    type_ = declared.named(names, tree.text(specifier), specifier.start_byte, length=lambda names, size: None)
    return bool(type_ and (_is_scalar(type_) or type_.name == "void"))


def _is_no_cast(conjunction: Node) -> bool:
    left = tree.field(conjunction, "left")
    return not (left and left.type == "parenthesized_expression" and tree.without_brackets(left).type == "identifier")
