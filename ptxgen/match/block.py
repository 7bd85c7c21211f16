"""The text of one asm statement as its instructions, labels and declarations, each with its place."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ptxgen.errors import InputError
from ptxgen.match import ptx_text
from ptxgen.match.ptx_text import Statement

_ITEM = re.compile(r"(?P<brace>[{}])|(?P<label>[\w$%=]+)\s*:(?!:)|(?P<text>[^\s;][^;]*)(?P<end>;?)", re.ASCII)
_DECLARATION = re.compile(r"(?P<words>(?:\.\w+(?:\s+[0-9]+)?\s*)+)(?P<names>.*)", re.DOTALL)
_NAME = re.compile(r"(?:^|,)\s*([\w$%]+)\s*(?:<\s*([0-9]{1,9})\s*>)?")


@dataclass(frozen=True)
class Item:
    """An instruction or a label."""

    index: int  # of its first character in the text
    end: int
    depth: int  # how many braces are open around it
    statement: Statement | None = None
    label: str = ""


@dataclass(frozen=True)
class Declared:
    """A name from a directive such as `.reg .b32 low, high;`. In `.reg .b32 r<4>`, `count` is 4."""

    name: str
    words: tuple[str, ...]  # `reg` and `b32`
    count: int | None
    index: int
    depth: int

    def declares(self, name: str) -> bool:
        if self.count is None:
            return name == self.name
        return name.startswith(self.name) and name[len(self.name) :].isdecimal()


@dataclass
class Block:
    items: list[Item] = field(default_factory=list)
    declared: list[Declared] = field(default_factory=list)
    unreadable: list[tuple[int, str]] = field(default_factory=list)  # the place and text of what is none of these
    unterminated: Item | None = None  # a last instruction without its semicolon
    open_braces: int = 0  # negative if it closes those of an earlier statement

    def declaration(self, name: str) -> Declared | None:
        return next((declared for declared in self.declared if declared.declares(name)), None)

    def defines(self, name: str) -> bool:
        return bool(self.declaration(name)) or any(item.label == name for item in self.items)


def parse(text: str) -> Block:
    block = Block()
    text = re.sub(ptx_text.COMMENT, lambda comment: " " * len(comment[0]), text, flags=re.DOTALL)
    for found in _ITEM.finditer(text):
        place = found.start(), found.end(), block.open_braces
        if found["brace"]:
            block.open_braces += 1 if found["brace"] == "{" else -1
        elif found["label"]:
            block.items.append(Item(*place, label=found["label"]))
        elif directive := _DECLARATION.match(found["text"]):
            words = tuple(re.findall(r"\.(\w+)", directive["words"]))
            block.declared += [
                Declared(name, words, int(count) if count else None, found.start(), block.open_braces)
                for name, count in _NAME.findall(directive["names"])
            ]
        else:
            try:
                block.items.append(Item(*place, ptx_text.statement(found["text"].strip())))
            except InputError:
                block.unreadable.append((found.start(), " ".join(found["text"].split())))
                continue
            if not found["end"]:
                block.unterminated = block.items[-1]
                block.open_braces += found["text"].count("{") - found["text"].count("}")
    return block
