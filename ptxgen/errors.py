"""Mistakes in a user's input, each with its place."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ptxgen.core.errors import InputError, Invalid, Location, Problem, listing, located, unknown

if TYPE_CHECKING:
    from pydantic import ValidationError

__all__ = ["InputError", "Invalid", "Location", "Problem", "Problems", "first_cause", "listing", "located", "unknown"]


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


def first_cause(error: ValidationError) -> str:
    """Such as `device: Field required`, for a file that a program wrote."""
    first = error.errors()[0]
    return ": ".join([*map(str, first["loc"]), first["msg"]])
