"""An output folder belongs to one project. A second one would remove the first one's files as left over."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ptxgen.errors import InputError
from ptxgen.ownership import Record
from ptxgen.settings import Settings, read, settings_file


def claim(settings: Settings) -> str:
    """Refuses another project's output folder. Returns the `project` for the folder's record.

    That other project is the one in the record, or the nearest one above the folder, as long as it still renders there.
    """
    out, where = settings.out.resolve(), settings.places.get("out")
    recorded = Record.read(out).project
    if not where or not _renders_into(out, own := Path(where.path).resolve()):
        return recorded  # the folder is the default one, or a flag has named it
    above = settings_file(next(filter(Path.exists, (out, *out.parents))))
    for other in filter(None, (above, out / recorded if recorded else None)):
        if _renders_into(out, other) and not other.samefile(own):
            message = f"{os.path.relpath(other.resolve())} renders into this folder too; give each project its own"
            raise InputError.of(message, where)
    return "" if above and above.samefile(own) else Path(os.path.relpath(own, out)).as_posix()


def _renders_into(out: Path, file: Path) -> bool:
    with suppress(InputError):
        if file.is_file():
            found = read(file.resolve())
            return found.out.resolve() == out and not (found.may_be_for_lint_alone or found.single_header)
    return False
