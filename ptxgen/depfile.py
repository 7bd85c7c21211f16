"""Tells Make and Ninja what a render read, in the format of a compiler's `-MD -MP`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ptxgen import atomic, bundled
from ptxgen.errors import InputError
from ptxgen.folders import contents, includable, is_input, is_yaml
from ptxgen.settings import Settings, settings_file


def inputs(settings: Settings) -> list[Path]:
    """The files that a render reads, and their folders, whose times change when a file is added or removed."""
    found = [Path(__file__).with_name("__init__.py")]  # holds the version, so an upgrade renders again
    if path := settings_file():
        found.append(path)
    for folder in (bundled.SPECS / "tables", *settings.folders):
        specs = contents(folder)
        found += [*specs.folders, *(path for path in specs.files if is_input(path, folder))]
    for folder in (*settings.templates, bundled.TEMPLATES):
        templates = includable(folder)
        found += [*templates.folders, *templates.files]
    found += _sources(settings.used_by)
    return list(dict.fromkeys(map(_absolute, found)))


def roots(settings: Settings) -> list[Path]:
    """The same in short: the folders of specs and templates, and each input that is no YAML or `.j2` file in them."""
    found = [*filter(None, [settings_file()]), *settings.folders, *settings.templates]
    for folder in settings.folders:
        found += [path for path in contents(folder).files if is_input(path, folder) and not is_yaml(path)]
    for folder in settings.templates:
        found += [path for path in includable(folder).files if path.suffix != ".j2" and path.exists()]
    found += [path for path in _sources(settings.used_by) if not path.is_dir()]
    return [path.resolve() for path in found]


def outputs(out: Path, rendered: Sequence[str]) -> list[Path]:
    """What tells a build that a rendered file is gone: the file's folder, whose time then changes.

    Naming the files would make a circle in a build that lists them as products. Only those right in `out` stand for
    themselves, since `out` may be a folder that the build writes to.
    """
    return sorted({_absolute(out / (path.rpartition("/")[0] or path)) for path in rendered})


def _sources(used_by: Sequence[Path]) -> list[Path]:
    """What `--used-by` reads. A folder counts if it has a source below it, so the output's does not."""
    if not used_by:
        return []
    from ptxgen.source import mentions

    files = mentions.read(used_by).sources
    folders = {folder for file in files for folder in file.parents if any(map(folder.is_relative_to, used_by))}
    return [*sorted(folders), *sorted(files)]


def _absolute(path: Path) -> Path:
    """A link keeps its own name, so that the build follows it when it is pointed elsewhere."""
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def _escaped(path: Path) -> str:
    return re.sub(r"([ #]|(?<=..):)", r"\\\1", path.as_posix()).replace("$", "$$")


def write(depfile: Path, stamp: Path | None, sources: Sequence[Path]) -> None:
    """Writes a rule that makes the stamp, or else the depfile itself, depend on the sources, and touches it."""
    target = stamp or depfile
    names = [_escaped(source) for source in sources if source != _absolute(target)]
    rule = " \\\n  ".join([f"{_escaped(target)}:", *names])
    # An empty rule for each source lets Make go on when that source has been deleted.
    text = "\n".join([rule, "", *(f"{name}:" for name in names), ""])
    try:
        atomic.write({depfile: os.fsencode(text)})
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
    except OSError as error:
        raise InputError.of(f"cannot write {error.filename or depfile}: {error.strerror}") from None
