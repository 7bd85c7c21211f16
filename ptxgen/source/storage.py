"""Which bytes an expression stands for, and whether two expressions may stand for the same ones."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ptxgen.source.symbols import Symbol


@dataclass(frozen=True)
class Storage:
    """`tile[2].x` is the variable `tile` with the path `(2, "x")`. With no variable, it may be anywhere."""

    variable: Symbol | None = None
    is_indirect: bool = True  # it is what the variable points or refers to
    is_private: bool = False  # nothing but the variable's name leads to it
    path: tuple[int | str | None, ...] = ()  # None for an index that is not known
    is_exact: bool = True  # false where the path stops short, as it does at a member of a union

    def part(self, step: int | str | None) -> Storage:
        return replace(self, path=(*self.path, step)) if self.is_exact else self

    def some_part(self) -> Storage:
        return replace(self, is_exact=False)

    def overlaps(self, other: Storage) -> bool:
        """False only where it is certain that they share no byte. Types prove nothing, since asm code puns them."""
        if self.variable and (self.variable, self.is_indirect) == (other.variable, other.is_indirect):
            return all(a == b or a is None or b is None for a, b in zip(self.path, other.path, strict=False))
        return not (self.is_private or other.is_private) and (self.is_indirect or other.is_indirect)


ANYWHERE = Storage()
