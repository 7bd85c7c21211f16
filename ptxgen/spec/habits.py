"""Refuses the notation of the PTX manual that a spec's syntax lacks, and that would else be copied into the asm."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ptxgen.errors import Invalid

_IN_OPCODE = {
    r"\{[^{}]*\{.*?\}\}|\{::[^{}]*\}": "optional parts do not nest; write {.<name>}, and list every spelling of the "
    "slot under 'modifiers', as in 'space: shared shared::cta'",
    r"\{[^{}]*[,|][^{}]*\}|\w*\|\w*": "for a choice, write <name>, and list its values under 'modifiers'",
    r"\[[^][]*\]": "an optional modifier stands in braces, as in {.ftz}",
}
_IN_OPERANDS = {
    r"\{[!-]\}": "a spec has no optional sign; leave it out, and the caller negates the argument",
    r"\.\.\.": "name each operand, or declare one vector, as in 'a: u32[4]'",
    r"\[[,|][^][]*\]": "an optional operand stands in braces, as in {, b} or {|p}",
    r"\{[^{}]*[,|] ?\}": "an optional operand comes after its separator, as in 'a{, b}' or 'd{|p}'",
    # Braces that follow a word are neither a vector nor an optional part that starts with a separator.
    r"(?<=[\w\]>])(?: ?\{(?![.,|])[^{}]*\})|\{ ?\}|\{[!+-][^{}]*\}": "braces hold a vector, an optional modifier such "
    "as {.ftz}, or an optional operand such as {, b}; for anything else, write a variant with it and one without",
    r"^,|, ?,|,$": "an operand is missing",
}


def check_statement(guard: str, opcode: str, operands: str) -> None:
    for text, habits in ((opcode, _IN_OPCODE), (guard, _IN_OPERANDS), (operands, _IN_OPERANDS)):
        for pattern, advice in habits.items():
            if found := re.search(pattern, text):
                raise Invalid(f"cannot read {found[0].strip()!r}: {advice}")


def check_slot(name: str, values: Iterable[str], texts: Iterable[str]) -> None:
    """The manual writes the slot `type` as `.type`. `texts` are the fixed parts of a syntax that has no `<type>`."""
    if name not in values and any(name in re.findall(r"\.([\w:]+)", text) for text in texts):
        raise Invalid(f"'.{name}' would be written out as it is; to fill in the modifier's values, write .<{name}>")
