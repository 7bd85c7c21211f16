"""Folds overloads that only leave out tags into the overload that has them all.

`atom` with and without semantics, scope and space is eight overloads. Written out, each would repeat every branch.
Instead the longest takes `none` for a tag, and the others forward to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ptxgen.api.leaves import Argument, Leaf, kind, varying
from ptxgen.core.lines import Ref
from ptxgen.core.product import Slot

# Fewer leaves than this are cheap, and read better with their asm in place.
LEAST_WORTH_MERGING = 6


def places(short: Sequence[Argument], long: Sequence[Argument]) -> list[int] | None:
    """Where each argument of one overload stands in another that differs only by having more tags."""
    found: list[int] = []
    for position, argument in enumerate(long):
        if len(found) < len(short) and kind(own := short[len(found)]) == kind(argument) and own.name == argument.name:
            found.append(position)
        elif not isinstance(argument, Slot):
            return None
    return found if len(found) == len(short) else None


def merged(leaves: Sequence[Leaf], arguments: Sequence[Argument]) -> list[Leaf]:
    """The leaves with `arguments`' tags, those with the same asm but for tags as one."""
    groups: dict[object, list[Leaf]] = {}
    for leaf in leaves:
        operands = tuple([operand.generic for operand in leaf.operands.values()])
        parts = (part for line in leaf.form.lines(leaf.spliceable) for part in line.parts)
        text = tuple((part.operand.name, part.index) if isinstance(part, Ref) else part for part in parts)
        groups.setdefault((leaf.variant, leaf.call, leaf.form.effect, operands, text), []).append(leaf)
    result = []
    for group in groups.values():
        first, rows = group[0], [row for leaf in group for row in leaf.rows]
        own = dict(zip(places(first.arguments, arguments) or (), first.arguments, strict=True))
        padded = tuple(own.get(n) or _slot(first, model) for n, model in enumerate(arguments))
        statement = first.form.statement(varying(first.variant, first.spliceable, rows))
        result.append(replace(first, rows=rows, arguments=padded, statement=statement))
    return result


def _slot(leaf: Leaf, model: Argument) -> Argument:
    """The leaf's own slot for a tag that it leaves out, or one that is always absent."""
    assert isinstance(model, Slot)
    own = leaf.variant.product.slots.get(model.name)
    return own if own and own.name in leaf.tags else replace(model, values=())
