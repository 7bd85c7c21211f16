"""Classes of types: which arguments an operand takes, in every language."""

from __future__ import annotations

from typing import NamedTuple

from .operands import Operand

_INTEGERS = ("unsigned", "signed", "integer")


class TypeClass(NamedTuple):
    """The types that an operand takes: the unsigned ones of 32 bits, any of 16 bits, or `__half` alone."""

    kind: str  # unsigned, signed, integer, float, bool, `bits` for any type, or `exact` for the one named by `cxx`
    bits: int
    name: str  # as messages have it, such as `u32`
    cxx: str = ""

    @staticmethod
    def of(operand: Operand) -> TypeClass | None:
        """None for an address of `void`, which may point to anything."""
        if (type_ := operand.type) is None:
            return None
        if type_.kind == "bool":
            return TypeClass("bool", 8, "bool")
        if operand.exact and type_.cxx:
            return TypeClass("exact", type_.bits, type_.name, type_.cxx)
        kind = "bits" if type_.kind == "opaque" else type_.kind
        return TypeClass(kind, type_.bits, f"{kind[0]}{type_.bits}")

    @property
    def goes_by_size(self) -> bool:
        return self.kind == "bits"

    def overlaps(self, other: TypeClass) -> bool:
        """Whether some type is in both, as `int` is in `s32` and in `b32`."""
        kinds = {self.kind, other.kind}
        is_wider = "bits" in kinds or ("integer" in kinds and kinds.issubset(_INTEGERS))
        return self == other or (is_wider and self.bits == other.bits)
