"""A mistake in a user's input, its place, and words for it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Location:
    """A place in a file."""

    path: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Problem:
    """One mistake."""

    where: Location | None
    message: str
    severity: str = "error"  # or "warning"

    def __str__(self) -> str:
        return f"{self.where or 'ptxgen'}: {self.severity}: {self.message}"


class InputError(Exception):
    """Everything that is wrong with the specs, settings or arguments given."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(sorted(dict.fromkeys(problems), key=lambda p: p.where or Location("")))
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def of(cls, message: str, where: Location | None = None) -> InputError:
        return cls(Problem(where, message))


class Invalid(ValueError):
    """A mistake whose place only the caller knows; `located` adds it."""


class PtxError(ValueError):
    """A call that selects no form, or one that the target or the kernel language cannot have."""


@contextmanager
def located(where: Location) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise InputError.of(str(error), where) from None


def listing(items: Iterable[str], last: str = "or") -> str:
    """Such as `a, b or c`."""
    *most, final = list(items) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def unknown(what: str, word: str, valid: Iterable[str]) -> str:
    """The message for a word that is not among the valid ones, with the nearest of them."""
    import difflib

    options = sorted(set(valid))
    if close := difflib.get_close_matches(word, options, n=1, cutoff=0.5):
        return f"unknown {what} {word!r}; did you mean {close[0]!r}?"
    choices = f"; choose from {', '.join(options)}" if 0 < len(options) <= 12 else ""
    return f"unknown {what} {word!r}{choices}"
