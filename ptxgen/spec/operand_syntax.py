"""Reads an operand's declaration, such as `out <type>[vec] -- The values.`"""

from __future__ import annotations

import re

from ptxgen.core import conditions
from ptxgen.core.derived import Arithmetic, Pattern
from ptxgen.core.operands import Declaration
from ptxgen.errors import Invalid, Location

_DECLARATION = re.compile(r"(?:(out|inout|imm|tie|local)\b ?)?(.*?)(?: = (\S+))?(?: if (.+))?")
_REGISTER = re.compile(r"(?P<exact>exact )?(?P<type>[\w<>:]+)(?:\[(?P<count>.+)\])?(?: of (?P<of>[\w<>:]+))?")
_ADDRESS = re.compile(r"(?P<space>[\w<>:]+) (?P<cvta>cvta )?(?P<const>const )?(?P<exact>exact )?(?P<type>[\w<>:]+)\*")


def parse(name: str, text: str, where: Location) -> Declaration:
    declaration, _, doc = " ".join(text.split()).partition(" -- ")
    match = _DECLARATION.fullmatch(declaration)
    assert match
    role, body, default, condition = match.groups()
    parts: dict[str, str] = {"type": body}
    if role not in ("imm", "tie"):
        if not (shape := _ADDRESS.fullmatch(body) or _REGISTER.fullmatch(body)):
            raise Invalid(f"cannot read the operand {declaration!r}; write 'u32', 'out f32[4]' or 'global const void*'")
        parts = shape.groupdict("")
    if parts.get("space") and role not in (None, "out"):
        raise Invalid(f"an address cannot be {role!r}; leave out 'const' to say that the memory is written")
    return Declaration(
        name,
        where,
        role or "in",
        doc,
        Pattern(parts["type"]),
        Pattern(parts["space"]) if parts.get("space") else None,
        Arithmetic(parts["count"]) if parts.get("count") else None,
        bool(parts.get("const")),
        bool(parts.get("exact")),
        Pattern(default) if default else None,
        conditions.parse(condition) if condition else None,
        Pattern(parts["of"]) if parts.get("of") else None,
        bool(parts.get("cvta")),
    )
