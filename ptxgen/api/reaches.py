"""Which forms each function reaches, in a shape that lets `core.by_name` find them without listing the others."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from ptxgen.api.functions import Interface
from ptxgen.api.leaves import Leaf
from ptxgen.core import syntax
from ptxgen.core.by_name import Box, Reach
from ptxgen.core.conditions import Row
from ptxgen.core.model import Variant
from ptxgen.core.python_names import function_name
from ptxgen.errors import InputError


def of(interface: Interface) -> list[tuple[Variant, Reach]]:
    """In the order of the variants, and of their calls."""
    leaves: dict[Variant, dict[int, list[Leaf]]] = {variant: {} for variant in interface.instruction.variants}
    for _, leaf in interface.leaves():
        calls = leaf.variant.calls
        leaves[leaf.variant].setdefault((*calls, leaf.call).index(leaf.call), []).append(leaf)
    return [(variant, _reach(by_call[number])) for variant, by_call in leaves.items() for number in sorted(by_call)]


def _reach(leaves: Sequence[Leaf]) -> Reach:
    variant, call = leaves[0].variant, leaves[0].call
    others = () if call in variant.calls else variant.calls  # the naming rule takes the forms that no call does
    order = call.arguments and tuple(name for name in call.arguments if name in variant.declarations)
    tags = _columns(variant, leaves[0].tags)
    return Reach(*_functions(leaves), call.when, tuple(other.when for other in others), tags, order)


def _columns(variant: Variant, wanted: Iterable[str]) -> tuple[str, ...]:
    chosen = set(wanted)
    return tuple(name for name in variant.product.columns if name in chosen)


def _functions(leaves: Sequence[Leaf]) -> tuple[tuple[str, ...], dict[str, tuple[Box, ...]]]:
    """The columns that decide the function, and their values for each function."""
    variant, call = leaves[0].variant, leaves[0].call
    if call.name:
        deciding = set(call.name.names)
    else:
        opcode = list(syntax.walk(variant.lead.opcode))
        deciding = {piece.name for piece in opcode if isinstance(piece, syntax.Hole)}
        deciding |= {name for piece in opcode if isinstance(piece, syntax.Optional) for name in piece.switches}
        deciding -= leaves[0].tags
    for by in (_columns(variant, deciding), _columns(variant, deciding | variant.shaping)):
        key = variant.reads(by)
        keys: dict[str, dict[Row, None]] = {}
        for leaf in leaves:
            keys.setdefault(function_name(leaf.function), {})[key(leaf.form.row)] = None
        if len({found for own in keys.values() for found in own}) == sum(map(len, keys.values())):
            return by, {name: tuple(_boxes(list(own))) for name, own in keys.items()}
    raise InputError.of("the modifiers do not tell this call's functions apart; name them with 'call'", call.where)


def _boxes(keys: Sequence[Row]) -> Iterator[Box]:
    """The keys as a few products, such as `rn` with `f32` or `f64`."""
    columns = tuple(tuple(dict.fromkeys(column)) for column in zip(*keys, strict=True))
    if math.prod(map(len, columns)) == len(keys):
        yield columns
        return
    heads: dict[tuple[Row, ...], list[str]] = {}
    for head in columns[0]:
        heads.setdefault(tuple(key[1:] for key in keys if key[0] == head), []).append(head)
    for tails, group in heads.items():
        yield from ((tuple(group), *rest) for rest in _boxes(tails))
