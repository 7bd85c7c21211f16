"""The naming rule. A function has the same name in every language, so a name avoids the keywords of C++ in all."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from ptxgen.core import syntax
from ptxgen.core.model import Form
from ptxgen.core.operands import Operand
from ptxgen.errors import Invalid

KEYWORDS = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl
    concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default delete
    do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
    requires return short signed sizeof static static_assert static_cast struct switch template this thread_local throw
    true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor xor_eq""".split()  # noqa: SIM905
)


@cache
def identifier(text: str) -> str:
    """PTX words as one C++ name."""
    name = re.sub(r"[.:_]+", "_", text).strip("_")
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise Invalid(f"{name!r} is not a C++ name")
    return name + "_" if name in KEYWORDS or name == "detail" else name


def function(form: Form, tags: frozenset[str], arguments: list[Operand]) -> str:
    """The opcode with underscores, less what the arguments tell: tags, a lone native type, array lengths."""
    variant, tables = form.variant, form.variant.tables
    counted = {name for declared in variant.declarations.values() if declared.count for name in declared.count.names}
    if not any(operand.count for operand in arguments):
        counted = set()
    lengths = {name for name in counted if re.fullmatch(r"[vx]?[0-9]+d?", form[name])}
    own = variant.instruction.split(".")
    words = _words(form, tags | lengths)
    types = [word for word, _ in words if word in tables.types]
    told = {operand.type.name for operand in arguments if operand.type}
    kept, pending = [], list(own)
    for word, chosen in words:
        if word in pending:
            pending.remove(word)
        elif types == [word] and tables.types[word].native and (word in told or not chosen):
            continue
        elif chosen or not (variant.is_snippet or word in tables.unnamed):
            kept.append(word)
    return identifier("_".join(own + kept))


@dataclass
class _Word:
    text: str = ""
    is_chosen: bool = False  # whether another form could have another word here, or none
    is_hidden: bool = False


def _words(form: Form, hidden: frozenset[str]) -> list[tuple[str, bool]]:
    """The opcode's words without those that hold a `hidden` slot or an immediate, and whether each is a choice."""
    words = [_Word()]

    def extend(text: str, is_chosen: bool) -> None:
        rest_of_word, *following = text.split(".")
        words[-1].text += rest_of_word
        words.extend(_Word(word, is_chosen) for word in following)

    def read(pieces: tuple[syntax.Piece, ...], is_optional: bool) -> None:
        for piece in pieces:
            if isinstance(piece, str):
                extend(piece, is_optional)
            elif isinstance(piece, syntax.Optional):
                if any(form[name] for name in piece.switches):
                    read(piece.pieces, is_optional=True)
            else:
                is_hidden = piece.name in hidden or piece.name in form.variant.declarations
                if isinstance(piece, syntax.Hole) and piece.dotted and (is_hidden or form[piece.name]):
                    words.append(_Word())
                if is_hidden:
                    words[-1].is_hidden = True
                elif value := form[piece.name]:
                    words[-1].is_chosen = True
                    extend(value, is_chosen=True)

    read(form.variant.lead.opcode, is_optional=False)
    return [(word.text, word.is_chosen) for word in words if not word.is_hidden]
