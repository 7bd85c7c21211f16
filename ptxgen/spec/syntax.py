"""A variant's syntax: PTX statements with <slots>, {optional parts} and named operands."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from ptxgen.errors import Invalid, unknown
from ptxgen.spec.derived import Arithmetic


@dataclass(frozen=True)
class Hole:
    """A slot's value, a derived value or an immediate operand. Its dot goes when the value is empty."""

    name: str
    dotted: bool


@dataclass(frozen=True)
class Use:
    """An operand, or one element of it."""

    name: str
    index: Arithmetic | None = None


@dataclass(frozen=True)
class Optional:
    """A part in braces, present when any of its `switches` is."""

    pieces: tuple[Piece, ...]
    switches: tuple[str, ...]


Piece = str | Hole | Use | Optional


@dataclass(frozen=True)
class Repeat:
    variable: str
    first: Arithmetic
    last: Arithmetic


@dataclass(frozen=True)
class Statement:
    """`@guard opcode operands;`, or a label when it has no opcode."""

    label: str = ""
    guard: tuple[Piece, ...] = ()
    opcode: tuple[Piece, ...] = ()
    operands: tuple[Piece, ...] = ()
    repeat: Repeat | None = None


_TOKEN = re.compile(
    r"""(?P<optional>\{[.,|][^{}]*\})
      | (?P<hole>\.?<[A-Za-z0-9_:.]+>)
      | (?P<numbered>%[0-9]+)
      | (?P<literal>[%.][A-Za-z0-9_:]*|[0-9][A-Za-z0-9_]*|_(?!\w)|[][{}(),|!+@ -])
      | (?P<name>[A-Za-z_][A-Za-z0-9_]*)(?:\[(?P<index>[^][]+)\])?""",
    re.VERBOSE,
)
_STATEMENT = re.compile(r"(?:for ([a-z]+) in (.+?)\.\.(.+?): )?(@\S+ )?([A-Za-z]\S*)(?: (.*))?")


def parse(text: str, operands: Container[str], known: list[str]) -> tuple[Statement, ...]:
    """`operands` holds the declared names, and `known` the words to suggest for an undeclared one."""
    text = re.sub(r"\s+(?=\{?\.[A-Za-z0-9<])|\s+(?=\{,)", "", text)
    lines = [" ".join(part.split()) for part in re.split(r";|(?<=:)\n", text) if part.strip()]
    labels = [line[:-1] for line in lines if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*:", line)]
    scanner = _Scanner(operands, labels, known)
    statements = []
    for line in lines:
        if line[:-1] in labels:
            statements.append(Statement(label=line[:-1]))
            continue
        if not (match := _STATEMENT.fullmatch(line)):
            raise Invalid(f"cannot read the statement {line!r}")
        variable, first, last, guard, opcode, rest = match.groups("")
        repeat = Repeat(variable, Arithmetic(first), Arithmetic(last)) if variable else None
        statements.append(Statement("", scanner.scan(guard), scanner.scan(opcode, True), scanner.scan(rest), repeat))
    if not any(statement.opcode for statement in statements):
        raise Invalid("the syntax has no instruction")
    return tuple(statements)


@dataclass(frozen=True)
class _Scanner:
    operands: Container[str]
    labels: list[str]
    known: list[str]

    def scan(self, text: str, opcode: bool = False) -> tuple[Piece, ...]:
        if text.count("{") != text.count("}") or text.count("[") != text.count("]"):
            raise Invalid(f"the brackets of {text!r} do not match")
        pieces: list[Piece] = []
        position = 0
        while position < len(text):
            if not (token := _TOKEN.match(text, position)) or (opcode and token[0] in "{}"):
                raise Invalid(f"unexpected {text[position]!r} in {text!r}")
            piece = self.piece(token, opcode or text[position - 1 : position] == ">")
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                pieces[-1] += piece
            else:
                pieces.append(piece)
            position = token.end()
        return tuple(pieces)

    def piece(self, token: re.Match[str], in_word: bool) -> Piece:
        if token["optional"]:
            inner = self.scan(token[0][1:-1], token[0][1] == ".")
            uses = [piece.name for piece in inner if isinstance(piece, Use)]
            holes = [piece.name for piece in inner if isinstance(piece, Hole) and piece.name not in self.operands]
            if not (uses or holes or re.fullmatch(r"\{\.[A-Za-z0-9_:.]+\}", token[0])):
                raise Invalid(f"nothing names the optional part {token[0]!r}")
            return Optional(inner, tuple(uses[:1] or holes or [token[0][2:-1]]))
        if token["hole"]:
            return Hole(token[0].lstrip(".")[1:-1], token[0][0] == ".")
        if token["numbered"]:
            raise Invalid(f"write the operand's name, not {token[0]}")
        if token["name"] in self.operands and not (in_word and token["name"] not in self.after_hole(token)):
            return Use(token["name"], Arithmetic(token["index"]) if token["index"] else None)
        if token["literal"] or in_word or token[0] in self.labels:
            return token[0]
        raise Invalid(unknown("operand", token["name"], self.known))

    @staticmethod
    def after_hole(token: re.Match[str]) -> list[str]:
        """An operand may follow a hole that starts a word, as in `<sign>a`."""
        return [token["name"]] if re.search(r" <[^<>]+>$", token.string[: token.start()]) else []


def walk(pieces: tuple[Piece, ...]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        if isinstance(piece, Optional):
            yield from piece.pieces


def everything(statements: tuple[Statement, ...]) -> Iterator[Piece]:
    for statement in statements:
        yield from walk(statement.guard + statement.opcode + statement.operands)
