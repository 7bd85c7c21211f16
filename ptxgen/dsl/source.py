"""Values and prose as Python source."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from json.encoder import encode_basestring

from ptxgen.core.gates import Version

WIDTH = 120


def literal(value: object, indent: int = 0) -> str:
    """An expression for strings, numbers, containers and named tuples. What is too long gets a line for each item."""
    return _Writer().block(value, indent, indent)


class _Writer:
    def __init__(self) -> None:
        self._flat: dict[int, tuple[object, str]] = {}  # by the id of the value, which is kept alive

    def flat(self, value: object) -> str:
        if isinstance(value, str):
            return encode_basestring(value)
        if not isinstance(value, tuple | list | dict):
            return repr(value)
        if id(value) not in self._flat:
            opening, items, closing = self._parts(value)
            lone = "," if opening == "(" and len(items) == 1 else ""
            text = ", ".join(label + self.flat(item) for label, item in items)
            self._flat[id(value)] = value, f"{opening}{text}{lone}{closing}"
        return self._flat[id(value)][1]

    def block(self, value: object, indent: int, column: int) -> str:
        if column + len(text := self.flat(value)) < WIDTH or not (value and isinstance(value, tuple | list | dict)):
            return text
        opening, items, closing = self._parts(value)
        inner = indent + 4
        texts = [f"{label}{self.block(item, inner, inner + len(label))}," for label, item in items]
        if all(isinstance(item, str) for _, item in items):
            texts = _filled(texts, WIDTH - inner)
        return "\n".join([opening, *(" " * inner + text for text in texts), " " * indent + closing])

    def _parts(self, value: Iterable[object]) -> tuple[str, list[tuple[str, object]], str]:
        """The opening bracket, each item with what stands before it, and the closing bracket."""
        if isinstance(value, dict):
            return "{", [(f"{self.flat(key)}: ", item) for key, item in value.items()], "}"
        if isinstance(value, Version) or not hasattr(value, "_fields"):
            brackets = "[]" if isinstance(value, list) else "()"
            return brackets[0], [("", item) for item in value], brackets[1]
        defaults = getattr(value, "_field_defaults")  # noqa: B009 - mypy knows no common type of named tuples
        items = [
            (f"{name}=" if name in defaults else "", item)
            for name, item in zip(value._fields, value, strict=True)
            if name not in defaults or (item != defaults[name] and (item or defaults[name] != ()))
        ]
        return f"{type(value).__name__}(", items, ")"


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
