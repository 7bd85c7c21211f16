"""What a caller may pass for one operand, and whether another declaration takes all of that with the same meaning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ptxgen.api.parameters import Parameter
from ptxgen.core.classes import TypeClass
from ptxgen.core.operands import Operand

_INTEGERS = ("unsigned", "signed", "integer")
# Every value of a range up to this long is tried. A longer range has to lie within a single other one.
_MAX_VALUES_TRIED = 4096


@dataclass(frozen=True)
class Argument:
    operand: Operand
    converts: bool  # C++ converts the argument, as for a plain `uint32_t` parameter; otherwise it selects a form
    default: int | None  # what a call gets that leaves it out

    @classmethod
    def of(cls, parameter: Parameter, operand: Operand) -> Argument:
        return cls(operand, parameter.kind == "value" and not parameter.selects, parameter.default)

    def loss(self, new: Argument) -> str:
        """What callers could pass here that `new` refuses or reads differently; empty if there is nothing."""
        was, now = self.operand, new.operand
        if not _has_values(now.allowed, was.allowed):
            return "takes fewer values"
        if self.default is not None and self.default != new.default:
            return "loses its default" if new.default is None else "has another default"
        if was.const and not now.const:
            return "no longer takes a pointer to const"
        if was.space == "cluster" and now.space == "shared":
            return "no longer takes a cluster_address"
        if not self._types_fit(new) or _other_traits(was) != _other_traits(now):
            return "has another type"
        if self.converts and not new.converts:
            return "must now have its form's type, where other types used to be converted"
        return ""

    def _types_fit(self, new: Argument) -> bool:
        was, now = self.operand.type, new.operand.type
        if now is None or was is None:
            return now is None  # `void*` takes any pointer
        if self.operand.exact != new.operand.exact and (new.operand.exact or was.cxx):
            return not new.operand.exact and was.bits == now.bits and not new.converts
        if was == now:
            return True
        if was.bits != now.bits:
            return False
        if was.kind in _INTEGERS and now.kind in _INTEGERS:
            return now.kind == "integer" or new.converts
        # A format such as f16 takes any type of its size, but for the other floating formats.
        return now.kind in ("bits", "opaque") and not now.cxx

    def overlaps(self, other: Argument) -> bool:
        """Whether some argument fits both."""
        if self.operand.role == "imm":
            spans = self.operand.allowed, other.operand.allowed
            return any(max(one[0], two[0]) <= min(one[-1], two[-1]) for one in spans[0] for two in spans[1])
        return self.converts or self._types_fit(other) or other._types_fit(self)

    @property
    def is_loose(self) -> bool:
        """Whether it takes any type of its size. A form for the argument's very type is tried first."""
        own = TypeClass.of(self.operand)
        return own is not None and own.goes_by_size


def _other_traits(operand: Operand) -> Operand:
    """What is left of an operand, such as its role, without what `loss` weighs by itself or no caller sees."""
    weighed = replace(operand, type=None, space=None, const=False, exact=False, allowed=(), default=None)
    return replace(weighed, name="", doc="", cvta=False)


def _has_values(outer: Sequence[range], inner: Iterable[range]) -> bool:
    def has(span: range) -> bool:
        if len(span) <= _MAX_VALUES_TRIED:
            return all(any(value in allowed for allowed in outer) for value in span)
        return any(span[0] in allowed and span[1] in allowed and span[-1] in allowed for allowed in outer)

    return all(map(has, inner))
