"""Values and prose as Python source."""

from __future__ import annotations

import dataclasses
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from json.encoder import encode_basestring
from typing import Any, NamedTuple

WIDTH = 120
_Items = list[tuple[str, object]]  # each with what stands before it


class Code(NamedTuple):
    """An expression that is written as it is."""

    text: str


class Constructor(NamedTuple):
    """A call that makes a value."""

    name: str
    arguments: Sequence[object]
    keywords: Mapping[str, object] = {}


def literal(value: object, indent: int = 0, spell: Callable[[object], object] = lambda value: value) -> str:
    """An expression for strings, numbers, containers, named tuples and dataclasses.

    `spell` may give another value to write in the place of each. What is too long gets a line for each item.
    """
    return _Writer(spell).block(value, indent, indent)


class _Written(NamedTuple):
    value: object  # kept alive, since its id is the key
    flat: str
    brackets: tuple[str, str] = ("", "")
    items: Sequence[tuple[str, object]] = ()


class _Writer:
    def __init__(self, spell: Callable[[object], object]) -> None:
        self._spell = spell
        self._written: dict[int, _Written] = {}

    def flat(self, value: object) -> str:
        return encode_basestring(value) if isinstance(value, str) else self._write(value).flat

    def _write(self, value: object) -> _Written:
        if (found := self._written.get(id(value))) is None:
            spelled = self._spell(value)
            if isinstance(spelled, Code):
                found = _Written(value, spelled.text)
            elif spelled is None or isinstance(spelled, int | range):
                found = _Written(value, repr(spelled))
            else:
                opening, items, closing = _parts(spelled)
                lone = "," if opening == "(" and len(items) == 1 else ""
                text = ", ".join([label + self.flat(item) for label, item in items])
                found = _Written(value, f"{opening}{text}{lone}{closing}", (opening, closing), items)
            self._written[id(value)] = found
        return found

    def block(self, value: object, indent: int, column: int) -> str:
        if column + len(text := self.flat(value)) < WIDTH or isinstance(value, str) or not self._write(value).items:
            return text
        _, _, (opening, closing), items = self._write(value)
        inner = indent + 4
        texts = [f"{label}{self.block(item, inner, inner + len(label))}," for label, item in items]
        if not any("\n" in text for text in texts):
            texts = _filled(texts, WIDTH - inner)
        return "\n".join([opening, *(" " * inner + text for text in texts), " " * indent + closing])


def _parts(value: Any) -> tuple[str, _Items, str]:
    """The opening bracket, the items, and the closing bracket."""
    if isinstance(value, Constructor):
        keywords = [(f"{name}=", item) for name, item in value.keywords.items()]
        return f"{value.name}(", [*(("", item) for item in value.arguments), *keywords], ")"
    if isinstance(value, dict):
        return "{", [(f"{literal(key)}: ", item) for key, item in value.items()], "}"
    if isinstance(value, set | frozenset):
        return "frozenset({" if value else "frozenset(", [("", item) for item in sorted(value)], "})" if value else ")"
    if type(value) in (list, tuple):
        opening, closing = "[]" if isinstance(value, list) else "()"
        return opening, [("", item) for item in value], closing
    given = ((name, getattr(value, name), default) for name, default in _defaults(value.__class__).items())
    items = [
        ("" if default is dataclasses.MISSING else f"{name}=", item) for name, item, default in given if item != default
    ]
    return f"{type(value).__name__}(", items, ")"


@cache
def _defaults(record: Any) -> dict[str, object]:
    """For each field of a dataclass or a named tuple, its default or `MISSING`."""
    if dataclasses.is_dataclass(record):
        return {
            field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
            for field in dataclasses.fields(record)
        }
    return {name: record._field_defaults.get(name, dataclasses.MISSING) for name in record._fields}


def _filled(items: Sequence[str], width: int) -> list[str]:
    lines = [items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) < width:
            lines[-1] += " " + item
        else:
            lines.append(item)
    return lines


def docstring(paragraphs: Iterable[str], indent: int = 0) -> str:
    """Each text starts a line, and an empty one leaves a line blank."""
    margin, lines = " " * indent, []
    for text in paragraphs:
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        fits = indent + len(escaped) <= WIDTH - 6
        lines += [escaped] if fits else textwrap.wrap(escaped, WIDTH - indent - 6, break_long_words=False)
    if len(lines) == 1:
        return f'"""{lines[0]}"""'
    return '"""' + "\n".join(margin + line if line else "" for line in lines).strip() + f'\n{margin}"""'
