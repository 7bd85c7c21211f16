"""Mistakes in a user's input, each with its place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


@dataclass(frozen=True, order=True)
class Location:
    path: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Problem:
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


@contextmanager
def located(where: Location) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise InputError.of(str(error), where) from None


class Problems:
    """Collects mistakes so that they can be reported together."""

    def __init__(self) -> None:
        self.found: list[Problem] = []
        self.warnings: list[Problem] = []

    def add(self, where: Location | None, message: str) -> None:
        self.found.append(Problem(where, message))

    def warn(self, where: Location, message: str) -> None:
        self.warnings.append(Problem(where, message, "warning"))

    @contextmanager
    def at(self, where: Location | None = None) -> Iterator[None]:
        """Records a mistake raised in the block, and goes on after the block."""
        try:
            yield
        except Invalid as error:
            self.add(where, str(error))
        except InputError as error:
            self.found.extend(error.problems)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found, *self.warnings)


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


def first_cause(error: ValidationError) -> str:
    """Such as `device: Field required`, for a file that a program wrote."""
    first = error.errors()[0]
    return ": ".join([*map(str, first["loc"]), first["msg"]])
