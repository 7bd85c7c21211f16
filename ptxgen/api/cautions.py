"""Warnings about a spec whose C++ call is not what its author is likely to expect."""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.api.functions import Interface, Overload
from ptxgen.api.leaves import Leaf
from ptxgen.core.operands import Operand
from ptxgen.errors import Problem


def of(interface: Interface) -> Iterator[Problem]:
    for overload, leaf in interface.leaves():
        yield from _lost_defaults(leaf, overload)
        yield from _unpinned_order(leaf)


def _values(leaf: Leaf) -> list[Operand]:
    """The arguments that are passed at run time, in order."""
    return [arg for arg in leaf.arguments if isinstance(arg, Operand) and arg.role not in ("imm", "tie")]


def _lost_defaults(leaf: Leaf, overload: Overload) -> Iterator[Problem]:
    """C++ gives a default only to a value of a fixed type, and only if every later parameter has one."""
    values = _values(leaf)
    for position, operand in enumerate(values):
        if operand.default is None:
            continue
        if required := [later.name for later in values[position + 1 :] if later.default is None]:
            cause = f"{required[0]!r} follows it in the call and has none; put {operand.name!r} last with 'call:'"
        elif overload.parameters[leaf.arguments.index(operand)].default is None:
            cause = "its C++ type is not the same plain number in every call; declare it as 'u32', say"
        else:
            continue
        where = leaf.variant.declarations[operand.name].where
        yield Problem(where, f"the default of {operand.name!r} cannot apply, since {cause}", "warning")


def _unpinned_order(leaf: Leaf) -> Iterator[Problem]:
    """A snippet takes its arguments in the order of their first use, which a harmless rewrite can change."""
    if len(leaf.variant.statements) == 1 or leaf.call.arguments is not None:
        return
    passed = [operand.name for operand in _values(leaf)]
    declared = [name for name in leaf.variant.declarations if name in passed]
    if passed != declared:
        pinned = f"{leaf.function}({', '.join(argument.name for argument in leaf.arguments)})"
        yield Problem(
            leaf.variant.where,
            f"the call takes ({', '.join(passed)}), the order in which the statements first use them, while "
            f"'operands' has ({', '.join(declared)}); pin the order with 'call: {pinned}'",
            "warning",
        )
