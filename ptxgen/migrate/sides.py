"""Whether host code can see a statement. Asm may stand in a function that the host never runs; a call may not."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ptxgen.errors import InputError
from ptxgen.migrate.model import Left
from ptxgen.source import files
from ptxgen.source.cxx_model import Side, SourceModel
from ptxgen.source.macros import Macro
from ptxgen.source.memory import tree_cache
from ptxgen.source.model import Condition, Source
from ptxgen.source.tokens import CHARACTER, COMMENT, STRING

_HIDE_IT = "a call needs `#ifdef __CUDA_ARCH__` around it"


def check(model: SourceModel, offset: int, under: tuple[Condition, ...], subject: str = "it") -> None:
    """Declines a place where a `__device__` function cannot be called."""
    side = model.side_at(offset)
    if side is None:
        raise Left(f"the function that {subject} stands in cannot be made out")
    if side is Side.HOST:
        raise Left(f"{subject} stands in a function that is not marked __device__")
    if side is Side.BOTH and not model.is_hidden_from_host(under):
        raise Left(f"{subject} stands in a function that is compiled for the host too, where {_HIDE_IT}")


@tree_cache(maxsize=8)
def _model_of_a_user(source: Source) -> SourceModel:
    return SourceModel(source)


class MacroUses:
    """The uses of a header's macro in all the files that are being migrated."""

    def __init__(self, paths: Callable[[], Iterable[Path]]) -> None:
        self._paths = paths
        self._verdicts: dict[str, str] = {}

    @functools.cached_property
    def _sources(self) -> list[Source]:
        found = []
        for path in self._paths():
            try:
                found += [source] if not (source := files.read(path)).is_python else []
            except InputError:  # which is reported when its turn comes
                continue
        return found

    def check(self, name: str) -> None:
        if name not in self._verdicts:
            try:
                is_used = self._check_uses(name, {name})
                self._verdicts[name] = "" if is_used else f"no file here uses its macro {name}, and host code may"
            except Left as reason:
                self._verdicts[name] = str(reason)
        if self._verdicts[name]:
            raise Left(self._verdicts[name])

    def _check_uses(self, name: str, seen: set[str]) -> bool:
        """Follows it through other macros. Returns whether any code uses it."""
        is_used = False
        for model, offset, holder in self._uses(name):
            under = model.conditions_at(offset)
            if under is None:
                continue
            if holder is None:
                where = model.source.location(offset)
                check(model, offset, under, f"the use of its macro at {where.path}:{where.line}")
                is_used = True
            elif holder.name not in seen:
                seen.add(holder.name)
                is_used |= self._check_uses(holder.name, seen)
        return is_used

    def _uses(self, name: str) -> Iterator[tuple[SourceModel, int, Macro | None]]:
        """Each with the macro in whose body it stands."""
        word = re.compile(
            rf"{COMMENT}|{STRING}|{CHARACTER}|#[ \t]*(?!define)\w+[^\n]*|#[ \t]*define[ \t]+\w+|(?P<use>\b{name}\b)"
        )
        for source in (source for source in self._sources if name in source.text):
            model = _model_of_a_user(source)
            for found in (found for found in word.finditer(source.text) if found["use"]):
                yield model, found.start(), model.directives.macro_at(found.start())
