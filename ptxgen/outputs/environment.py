"""The Jinja environment."""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import SandboxedEnvironment

from ptxgen import bundled
from ptxgen.cache.results import Cache
from ptxgen.cache.snapshot import digest
from ptxgen.cxx import asm
from ptxgen.errors import InputError, Location
from ptxgen.folders import includable, template_files
from ptxgen.outputs import filters, overrides


class _CompiledTemplates(jinja2.BytecodeCache):
    """Jinja's own cache on disk would run a damaged file."""

    def __init__(self, cache: Cache) -> None:
        self._store, self._code = cache.store, cache.snapshot.code

    def _key(self, bucket: Bucket) -> str:
        return digest(self._code, bucket.key, bucket.checksum, bucket.environment.sandboxed)

    def load_bytecode(self, bucket: Bucket) -> None:
        if bytecode := self._store.get(self._key(bucket)):
            bucket.bytecode_from_string(bytecode)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._store.put(self._key(bucket), bucket.bytecode_to_string())


class _Loader(jinja2.FileSystemLoader):
    """Reads only the files that the cache, the depfile and `diff` watch."""

    def __init__(self, folders: Sequence[Path]) -> None:
        super().__init__([*folders, bundled.TEMPLATES], encoding="utf-8-sig")
        self.names = template_files([*folders, bundled.TEMPLATES])
        self._watched = {path.resolve() for folder in folders for path in includable(folder).files}

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        try:
            source, filename, is_current = super().get_source(environment, template)
        except UnicodeDecodeError:
            raise InputError.of("a template must be saved as UTF-8", Location(str(self.names.get(template)))) from None
        if not Path(filename).is_relative_to(bundled.TEMPLATES) and Path(filename).resolve() not in self._watched:
            raise InputError.of(
                "ptxgen would not notice an edit of this file; put a link to the file itself in the templates folder",
                Location(filename),
            )
        return source, filename, is_current


class _Sandbox(SandboxedEnvironment):
    """A template can read what it is given. It cannot reach Python's internals, and so no files or programs."""

    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        """Jinja's own test looks for functions, frames and the like. That is slow, and none of our objects is one."""
        if type(obj).__module__.startswith("ptxgen."):
            return not attr.startswith("_")
        return super().is_safe_attribute(obj, attr, value)

    def join_path(self, template: str, parent: str) -> str:
        """A name starts from the templates folder, or else from the folder of the template that has it."""
        assert isinstance(self.loader, _Loader)
        beside = (PurePosixPath(parent).parent / template).as_posix()
        return beside if template not in self.loader.names and beside in self.loader.names else template


class Templates:
    """The bundled templates; a file at the same relative path in one of the `folders` takes its place."""

    def __init__(self, folders: Sequence[Path] = (), cache: Cache | None = None) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise InputError.of(f"the templates folder {str(folder)!r} does not exist")
        self.folders = folders
        loader = _Loader(folders)
        self.names = loader.names
        # With no folder of the user's there is nothing to guard against, and the sandbox is slower.
        self.environment = (_Sandbox if folders else jinja2.Environment)(
            loader=loader,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            optimized=False,  # folding a template's constants takes longer than it saves
            bytecode_cache=_CompiledTemplates(cache) if cache else None,
            extensions=["jinja2.ext.do"],
        )
        self.environment.globals["list_lengths"] = asm.LISTS
        self.environment.filters.update(filters.DOCUMENTED | filters.INTERNAL)
        if folders:
            overrides.check(folders, self.environment)

    def render(self, name: str, /, **context: object) -> str:
        try:
            return self.environment.get_template(name).render(context)
        except InputError:
            raise
        except Exception as error:
            # Whatever a user's template raises is bad input, and Jinja puts its line into the traceback.
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if self._is_users(frame.filename)]
            if not own and isinstance(error, jinja2.UndefinedError):  # a user's manifest may lack a variable of ours
                own = [frame for frame in frames if frame.filename.endswith(".j2")]
            if not own:
                raise
            raise InputError.of(cause(error), Location(own[-1].filename, own[-1].lineno or 1)) from None

    def _is_users(self, filename: str) -> bool:
        # Jinja drops the `..` inside a path, so both sides are resolved.
        path = Path(filename)
        folders = [parent.resolve() for parent in path.parents]
        return path.suffix != ".py" and any(folder.resolve() in folders for folder in self.folders)


def cause(error: Exception) -> str:
    """Jinja's words, with an object of the context under its documented name."""
    if isinstance(error, jinja2.TemplateNotFound):
        return f"no templates folder has {error.name!r}"
    return re.sub(r"'ptxgen\.[\w.]*\.(\w+) object'", lambda name: f"the {name[1].lower()}", str(error))
