"""What a kernel language has to supply. Each package has one implementation, in its module `_backend`."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, Protocol

from .statement import Statement
from .targets import Build
from .values import Kind

Body = Callable[[Sequence[Any], Mapping[str, Any], Any], Any]  # takes a call's arguments, keywords and context


class Backend(Protocol):
    """`context` is whatever the DSL passes along with a call."""

    types: Container[str]  # the PTX types that it has a type for
    scalars: Mapping[type, Kind]  # for speed: the classes whose values are all of one kind
    least_outputs: int  # of an asm statement
    signless_pointers: bool  # whether a pointer to unsigned integers may claim to point to signed ones
    takes_pairs: bool  # whether it can put two elements of a tensor into one register
    how_to_build_for: str  # advice, with `{0}` for a target

    def function(self, body: Body, name: str, doc: str) -> Any:
        """What a kernel can call."""

    def kind(self, value: Any) -> Kind | None:
        """Of one of the DSL's values or types, or of what `carry` returned; None for anything else."""

    def plain(self, value: Any) -> Any:
        """The Python tuple or constant that the value stands for, or else the value."""

    def build(self, context: Any) -> Build: ...

    def emit(self, statement: Statement, values: Sequence[Any], context: Any) -> Sequence[Any]:
        """Emits the statement, and returns its outputs."""

    def vector(self, elements: list[Any]) -> Any: ...

    def convert(self, value: Any, type_name: str, context: Any) -> Any:
        """A Python int, an integer or an address as a value of an integer type or of `pred`."""

    def address(self, pointer: Any, context: Any) -> Any:
        """The 32-bit address of the element that a pointer into shared memory points to."""

    def operate(self, operation: str, left: Any, right: Any, context: Any) -> Any:
        """Applies the operator that Python names so, such as `lshift`."""

    def carry(self, marked: Any) -> Any:
        """An object that can pass through the DSL's loops and calls, and has the `Marked` as its attribute `marked`."""
