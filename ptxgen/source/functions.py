"""One function of a C++ file: its head, its loops and calls, and how it uses its variables."""

from __future__ import annotations

import itertools
from collections import defaultdict
from functools import cached_property

from tree_sitter import Node

from ptxgen.source import symbols, tree
from ptxgen.source.cxx_types import CxxType
from ptxgen.source.names import Doubtful, Names
from ptxgen.source.symbols import Kind, Symbol
from ptxgen.source.tokens import tokens

_MAX_HEAD = 2000  # characters before a function's name
# In these, an operand's value is taken or stored, and no pointer or reference to it is made.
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
    "gnu_asm_output_operand",
    "array_declarator",
)


class Function:
    """A lambda belongs to the function that it stands in."""

    def __init__(self, node: Node, names: Names) -> None:
        self.node, self._names = node, names

    @cached_property
    def text(self) -> str:
        return tree.text(self.node)

    @cached_property
    def name(self) -> str:
        """Without its class or namespace."""
        declared = symbols.declared_name(tree.field(self.node, "declarator"))
        return tree.text(declared).partition("<")[0].rpartition("::")[2]

    @cached_property
    def parameter_names(self) -> list[str]:
        """In their order. One without a name is empty."""
        listed = tree.children(symbols.parameter_list(self.node))
        return [tree.text(symbols.declared_name(tree.field(node, "declarator"))) for node in listed]

    @cached_property
    def specifiers(self) -> set[str]:
        return specifiers(self.node, self._names)

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.specifiers

    @cached_property
    def is_always_compiled(self) -> bool:
        """False for templates, members and inline helpers, which cost nothing until a kernel uses them."""
        if any(outer.type in ("template_declaration", "field_declaration_list") for outer in tree.ancestors(self.node)):
            return False
        is_lazy = any(word in ("static", "constexpr") or "inline" in word.lower() for word in self.specifiers)
        return self.is_kernel or ("__device__" in self.specifiers and not is_lazy)

    @cached_property
    def _by_type(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in tree.descendants(self.node):
            found[node.type].append(node)
        return found

    def nodes(self, *types: str) -> list[Node]:
        return [node for type_ in types for node in self._by_type.get(type_, ())]

    @cached_property
    def mentions(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes("identifier"):
            found[tree.text(node)].append(node)
        return dict(found)

    @cached_property
    def names_in_macros(self) -> set[str]:
        """The words in the macros that it uses, which may read or change a variable out of sight."""
        used = {*self.mentions, *map(tree.text, self.nodes("type_identifier"))}
        bodies = (token.text for name in used for macro in self._names.macros(name) for token in macro.body)
        return self._names.with_macro_bodies(bodies)

    @cached_property
    def first_assignments(self) -> dict[str, int]:
        """Each target of an assignment, without spaces, with where the first such assignment ends."""
        nodes = reversed(self.nodes("assignment_expression"))
        return {"".join(tree.text(tree.field(node, "left")).split()): node.end_byte for node in nodes}

    def expression(self, start: int, end: int) -> Node | None:
        """The expression that fills this span, but for spaces."""
        written = self._names.source.text[start:end]
        start, end = start + len(written) - len(written.lstrip()), start + len(written.rstrip())
        node = self.node.named_descendant_for_byte_range(start, end)
        return node if node and (node.start_byte, node.end_byte) == (start, end) else None

    def around(self, offset: int, *types: str) -> list[Node]:
        """The nodes of these types that hold the offset, the innermost first."""
        node = self.node.descendant_for_byte_range(offset, offset)
        return [outer for outer in (node, *tree.ancestors(node)) if outer and outer.type in types]

    def loops_around(self, offset: int) -> list[Node]:
        return self.around(offset, *tree.LOOPS)

    def are_alternatives(self, earlier: int, later: int) -> bool:
        """Whether the first place is in the `if` and the second in its `else`."""
        branches = (tree.field(otherwise.parent, "consequence") for otherwise in self.around(later, "else_clause"))
        return any(then and tree.contains(then, earlier) for then in branches)

    def variable(self, name: Node | None) -> Symbol | None:
        """The parameter or local variable that this identifier refers to."""
        try:
            rivals = self._names.lookup(tree.text(name), name.end_byte, in_headers=False) if name else []
        except Doubtful:
            return None
        found = rivals[0][1] if len(rivals) == 1 else None
        return found if found and found.kind is Kind.VARIABLE and found.scope.is_local else None

    @cached_property
    def _uses(self) -> dict[Symbol | None, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes("identifier"):
            if not (variable := self.variable(node)) or variable.start != node.end_byte:
                found[variable].append(node)
        return found

    @property
    def variables(self) -> list[Symbol]:
        """The parameters and locals that it uses."""
        return [variable for variable in self._uses if variable]

    def uses(self, variable: Symbol) -> list[Node]:
        """Each mention of it but its declaration."""
        return self._uses.get(variable, [])

    def values(self, variable: Symbol) -> list[Node]:
        """Its initialiser, and whatever is assigned to it."""
        assignments = (use.parent for use in self.uses(variable) if use == tree.field(use.parent, "left"))
        assigned = (tree.field(node, "right") for node in assignments if node and tree.operator(node) == "=")
        return list(filter(None, (variable.initialiser, *assigned)))

    def is_private(self, variable: Symbol, type_: CxxType) -> bool:
        """Whether only its own name can read or change it: the function makes no pointer and no reference to it."""
        if not variable.scope.is_local or variable.specifiers & {"static", "extern", "__shared__", "volatile"}:
            return False
        if variable.name in self.names_in_macros or not (type_.name or type_.levels or type_.is_const):
            return False
        # A mention that is not known to be of another variable may be of this one.
        later = (node for node in self.mentions.get(variable.name, ()) if node.start_byte >= variable.start)
        return all(
            _is_plain_use(node, variable, type_)
            for node in later
            if tree.contains(variable.scope.node, node.start_byte)
        )


def _is_plain_use(node: Node, variable: Symbol, type_: CxxType) -> bool:
    inside = itertools.takewhile(variable.scope.node.__ne__, tree.ancestors(node))
    if any(around.type == "lambda_expression" for around in inside):
        return False
    while (outer := node.parent) and not outer.is_error:
        is_subject = node == tree.field(outer, "argument")
        if outer.type == "subscript_expression" and is_subject and type_.is_array:
            type_ = type_.element
        elif outer.type == "field_expression" and is_subject and (vector := type_.vector):
            type_ = vector[0]
        elif type_.is_array or not (type_.is_integral or type_.is_float or type_.is_pointer):
            return outer.type in ("return_statement", "sizeof_expression") and not type_.is_array
        elif outer.type not in ("parenthesized_expression", "conditional_expression", "update_expression"):
            return _takes_value(outer, node, type_)
        node = outer
    return False


def _takes_value(outer: Node, operand: Node, type_: CxxType) -> bool:
    """Whether the expression around a number or a pointer makes no reference to it."""
    match outer.type:
        case "assignment_expression":
            return operand == tree.field(outer, "right") or bool(outer.parent and outer.parent.type in _PLAIN_USES)
        case "pointer_expression":
            return tree.operator(outer) == "*"
        case "subscript_expression" | "field_expression":
            return type_.is_pointer
        case "binary_expression":  # in `(Word*)&x`, the grammar may take the cast for an operand
            return tree.operator(outer) != "&" or operand == tree.field(outer, "left") or _is_no_cast(outer)
        case "cast_expression":
            return "&" not in tree.text(tree.field(outer, "type"))
        case "init_declarator":
            return not any(node.type == "reference_declarator" for node in symbols.derivations(outer))
        case "argument_list" if (call := outer.parent) and (function := tree.field(call, "function")):
            is_cast = tree.callee(call).endswith("_cast") or function.type == "primitive_type"
            return (is_cast and "&" not in tree.text(function)) or tree.callee(call).startswith("__cvta_")
    return outer.type in _PLAIN_USES


def _is_no_cast(conjunction: Node) -> bool:
    left = tree.field(conjunction, "left")
    return not (left and left.type == "parenthesized_expression" and tree.without_brackets(left).type == "identifier")


def specifiers(function: Node, names: Names) -> set[str]:
    """The words in the head of a function or a lambda, outside its parameters, and those of the macros among them."""
    start, earlier = function.start_byte, function.prev_sibling
    if function.type == "function_definition":  # the grammar may have left a macro, or an #if, outside the function
        while earlier and (earlier.has_error or earlier.is_extra or earlier.type.startswith("preproc_if")):
            earlier = earlier.prev_sibling
        start = max(
            earlier.end_byte if earlier else function.parent.start_byte if function.parent else 0, start - _MAX_HEAD
        )
    listed, body = symbols.parameter_list(function), tree.field(function, "body") or function
    words: set[str] = set()
    for token in tokens(names.source.text[start : (listed or body).start_byte]):
        if token.text in (";", "{", "}"):
            words.clear()
        elif token.kind == "name":
            words.add(token.text)
    words.discard(tree.text(symbols.declared_name(tree.field(function, "declarator"))))
    expanded = names.with_macro_bodies(words)
    if "__attribute__" in expanded:
        expanded |= {f"__{word}__" for word in expanded & {"host", "device", "global"}}
    return expanded
