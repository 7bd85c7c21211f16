"""A short condition that sets some forms apart from the others, such as `scope=sys and not ftz`."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

from ptxgen.core.conditions import Row
from ptxgen.core.model import Form, Variant


def which(touched: Sequence[Form], everything: Sequence[Form]) -> str:
    """The few modifier values that all touched forms have and that narrow the others down most."""
    chosen, left = _by_variant(touched), _by_variant(everything)
    allowed = {name: _tally(chosen, name).keys() for name in _names(chosen)}
    terms: dict[str, str] = {}
    while (size := sum(map(len, left.values()))) > len(touched) and len(terms) < 3 and allowed:
        counts = {name: _tally(left, name) for name in allowed}
        sizes = {name: sum(counts[name][value] for value in allowed[name]) for name in allowed}
        if sizes[name := min(sizes, key=sizes.__getitem__)] == size:
            break
        values = allowed.pop(name)
        terms[name] = _term(name, [value for value in counts[name] if value in values], counts[name])
        left = {
            variant: list(itertools.compress(rows, map(values.__contains__, _column(variant, rows, name))))
            for variant, rows in left.items()
        }
    return " and ".join(terms[name] for name in _names(chosen) if name in terms)


def _by_variant(forms: Iterable[Form]) -> dict[Variant, list[Row]]:
    found = defaultdict(list)
    for form in forms:
        found[form.variant].append(form.row)
    return found


def _names(variants: Iterable[Variant]) -> list[str]:
    return list(dict.fromkeys(name for variant in variants for name in variant.product.slots))


def _column(variant: Variant, rows: Sequence[Row], name: str) -> Iterable[str]:
    """A slot's value in each row; empty if the variant lacks the slot."""
    index = variant.product.columns.get(name)
    return [""] * len(rows) if index is None else map(itemgetter(index), rows)


def _tally(rows: Mapping[Variant, Sequence[Row]], name: str) -> Counter[str]:
    return Counter(itertools.chain.from_iterable(_column(variant, rows[variant], name) for variant in rows))


def _term(name: str, values: Sequence[str], among: Mapping[str, int]) -> str:
    """As a spec's conditions write it."""
    others = [value for value in among if value not in values]
    if others == [""] and (len(values) > 1 or values[0] == name):
        return name
    if list(values) == [""]:
        return f"not {name}"
    sign, listed = ("!=", others) if len(others) < len(values) else ("=", list(values))
    return name + sign + "|".join([value or "none" for value in listed[:6]] + (["..."] if len(listed) > 6 else []))
