"""Every way in which the choice of a form depends on the language of the call. All else is the same in each."""

from __future__ import annotations

from typing import NamedTuple


class Language(NamedTuple):
    # The width of a literal such as `1.0`. So `add(1.0, 2.0)` is `add.f64` in C++, and `add.f32` in Python.
    float_bits: int
    # Whether a literal such as `0` may stand for a float whose type selects the form. C++ refuses `min(x, 0)` for a
    # float `x`, since a template cannot tell a literal from an `int` that a float would round.
    int_is_float: bool
    # Whether a number is converted where the parameter has one type in every form, as `pos` of `bfe` has.
    converts: bool
    # Whether a pointer's type says which state space it points into. In C++ only a tag does.
    typed_spaces: bool
    # Whether a pointer to unsigned integers may claim to point to signed ones.
    signless_pointers: bool
    # Whether values are whole tensors, so that two neighbouring elements can share an `f16x2` register.
    takes_pairs: bool


# fmt: off
#                 float_bits  int_is_float  converts  typed_spaces  signless_pointers  takes_pairs
CXX = Language(   64,         False,        True,     False,        False,             False)
CUTE = Language(  32,         True,         False,    True,         True,              False)
TRITON = Language(32,         True,         False,    True,         False,             True)
# fmt: on
