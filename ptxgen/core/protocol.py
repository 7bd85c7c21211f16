"""Facts about how a form works together with other code, such as `proxy async dst src if space=shared`."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from . import conditions
from .errors import Invalid, Location, unknown

# Each kind, with what follows it. docs/spec-reference.rst says what they mean.
KINDS = {
    "synchronizes": "",
    "fences_some": "",
    "polls": "",
    "read_only": "",
    "unordered": "",
    "cancels": "",
    "awaits_copies": "",
    "awaits_sources": "",
    "awaits_grid": "",
    "proxy": "PROXY OPERAND...",
    "proxy_fence": "PROXY",
    "remote": "OPERAND...",
    "own_block": "OPERAND...",
    "not_local": "OPERAND...",
}


class Fact(NamedTuple):
    kind: str
    proxy: str
    operands: tuple[str, ...]
    when: conditions.Condition
    where: Location


def parse(text: str, operands: Container[str], where: Location) -> Fact:
    """`operands` are those that the fact may name."""
    head, _, when = " ".join(text.split()).partition(" if ")
    kind, *words = head.split() or [""]
    if kind not in KINDS:
        raise Invalid(unknown("protocol fact", kind, KINDS))
    proxies, names = (words[:1], words[1:]) if "PROXY" in KINDS[kind] else ([], words)
    if bool(proxies) != ("PROXY" in KINDS[kind]) or bool(names) != ("OPERAND" in KINDS[kind]):
        raise Invalid(f"write {f'{kind} {KINDS[kind]}'.strip()!r}, and perhaps 'if' and a condition")
    if strangers := [name for name in names if name not in operands]:
        raise Invalid(f"{strangers[0]!r} is no operand")
    return Fact(kind, "".join(proxies), tuple(names), conditions.parse(when or "always"), where)
