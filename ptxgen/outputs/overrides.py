"""Finds the files in a user's templates folders that would have no effect."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import jinja2
import jinja2.meta

from ptxgen import bundled
from ptxgen.errors import InputError, Location, Problems, unknown
from ptxgen.folders import contents, template_files
from ptxgen.outputs import manifest


def check(folders: Sequence[Path], environment: jinja2.Environment) -> None:
    """Refuses a template that replaces no bundled one, unless a manifest or a template that is in use names it.

    The folder of an output of the user's own may hold anything.
    """
    known = template_files([bundled.TEMPLATES])
    given = [(name, path) for folder in folders for name, path in template_files([folder]).items()]
    used, included = set(known), set[str]()
    has_computed_include = False
    for output, path in manifest.paths(dict(given)).items():
        included.update(manifest.read(path, output).templates)
        if f"{output}/{manifest.NAME}" not in known:
            used.update(name for name, _ in given if name.startswith(f"{output}/"))
    used |= included
    unread = list(given)
    while reached := [(name, path) for name, path in unread if name in used]:
        unread = [entry for entry in unread if entry not in reached]
        for name, path in reached:
            for reference in _references(path, environment) if path.suffix == ".j2" or name in included else ():
                if reference is None:
                    has_computed_include = True
                else:
                    included.add(environment.join_path(PurePosixPath(reference.lstrip("/")).as_posix(), name))
        used |= included

    base_names = {path.name for path in known.values()}
    problems = Problems()
    visible = {path for folder in folders for path in contents(folder).files}
    for name, path in (entry for entry in unread if entry[1] in visible):
        misplaced = path.name in base_names or f"{name}.j2" in known or f"{name.rpartition('.')[0]}.j2" in known
        if misplaced or (path.suffix.lower() == ".j2" and not has_computed_include):
            namesakes = [other for other in known if known[other].name == path.name]
            hint = unknown("template", name, namesakes or known)
            if "/" in name and not any(other.startswith(name.partition("/")[0] + "/") for other in known):
                hint += f" (an output of your own needs {name.partition('/')[0]}/{manifest.NAME})"
            problems.add(Location(str(path)), f"this file replaces nothing and no template includes it: {hint}")
    problems.raise_any()


def _references(path: Path, environment: jinja2.Environment) -> list[str | None]:
    """The templates that this one names. `None` stands for a name that is computed while it renders."""
    try:
        return list(jinja2.meta.find_referenced_templates(environment.parse(path.read_text("utf-8-sig"))))
    except jinja2.TemplateSyntaxError as error:
        raise InputError.of(str(error.message), Location(str(path), error.lineno)) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError.of("a template must be saved as UTF-8", Location(str(path), line)) from None
    except OSError as error:
        raise InputError.of(f"cannot read the file: {error.strerror}", Location(str(path))) from None
