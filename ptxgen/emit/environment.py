"""The Jinja environment."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from ptxgen import bundled
from ptxgen.cache.results import Cache
from ptxgen.cache.snapshot import digest
from ptxgen.cxx import asm, availability, names
from ptxgen.emit import text
from ptxgen.emit.overrides import check as check_overrides
from ptxgen.errors import InputError, Location, listing
from ptxgen.folders import includable


def _code(lines: Sequence[str], indent: int) -> str:
    """Indented C++, with preprocessor lines at the margin."""
    return "\n".join([line if line[0] == "#" else " " * indent + line for line in lines])


class _CompiledTemplates(jinja2.BytecodeCache):
    """Jinja's own cache on disk would run a damaged file."""

    def __init__(self, cache: Cache) -> None:
        self._store, self._code = cache.store, cache.snapshot.code

    def load_bytecode(self, bucket: Bucket) -> None:
        if bytecode := self._store.get(digest(self._code, bucket.key, bucket.checksum)):
            bucket.bytecode_from_string(bytecode)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._store.put(digest(self._code, bucket.key, bucket.checksum), bucket.bytecode_to_string())


class _Loader(jinja2.FileSystemLoader):
    """Reads only the files that the cache, the depfile and `diff` watch."""

    def __init__(self, overrides: Sequence[Path]) -> None:
        super().__init__([*overrides, bundled.TEMPLATES], encoding="utf-8-sig")
        self._watched = {path.resolve() for folder in overrides for path in includable(folder).files}

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, filename, is_current = super().get_source(environment, template)
        if not Path(filename).is_relative_to(bundled.TEMPLATES) and Path(filename).resolve() not in self._watched:
            raise InputError.of(
                "ptxgen would not notice an edit of this file; put a link to the file itself in the templates folder",
                Location(filename),
            )
        return source, filename, is_current


class Templates:
    """The bundled templates; a file at the same relative path in one of `overrides` takes its place."""

    def __init__(self, overrides: Sequence[Path] = (), cache: Cache | None = None) -> None:
        for folder in overrides:
            if not folder.is_dir():
                raise InputError.of(f"the templates folder {str(folder)!r} does not exist")
        self._overrides = overrides
        self._environment = jinja2.Environment(
            loader=_Loader(overrides),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=_CompiledTemplates(cache) if cache else None,
            extensions=["jinja2.ext.do"],
        )
        self._environment.globals["list_lengths"] = asm.LIST_LENGTHS
        self._environment.filters.update(
            comment=text.comment,
            lines=text.lines,
            code=_code,
            rst=text.rst,
            c_string=json.dumps,
            camel=names.camel,
            identifier=names.identifier,
            listing=listing,
            scalar=names.scalar,
            rst_paragraphs=text.rst_paragraphs,
            ptx_number=availability.number,
        )
        if overrides:
            check_overrides(overrides, self._environment)

    def render(self, name: str, **context: object) -> str:
        try:
            return self._environment.get_template(name).render(context)
        except InputError:
            raise
        except Exception as error:
            # Whatever a user's template raises is bad input, and Jinja puts its line into the traceback.
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if self._is_override(frame.filename)]
            if not own:
                raise
            raise InputError.of(str(error), Location(own[-1].filename, own[-1].lineno or 1)) from None

    def _is_override(self, filename: str) -> bool:
        # Jinja drops the `..` inside a path, so both sides are resolved.
        path = Path(filename)
        folders = [parent.resolve() for parent in path.parents]
        return path.suffix != ".py" and any(folder.resolve() in folders for folder in self._overrides)
