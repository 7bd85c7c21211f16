"""Lets go of the syntax trees of the files that are done, so that many files need no more memory than one."""

from __future__ import annotations

import functools
import gc
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")
_clearers: list[Callable[[], None]] = []


def tree_cache(maxsize: int) -> Callable[[Callable[..., _Result]], Callable[..., _Result]]:
    """`functools.lru_cache` for a function whose arguments or results keep a syntax tree alive."""

    def cached(function: Callable[..., _Result]) -> Callable[..., _Result]:
        wrapper = functools.lru_cache(maxsize)(function)
        _clearers.append(wrapper.cache_clear)
        return wrapper

    return cached


def release_trees() -> None:
    for clear in _clearers:
        clear()
    # Scopes refer to each other, and the command line turns the collector off, so they are all young.
    gc.collect(0)
