"""Compares two sets of specs by what they give callers."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ptxgen.diff import sources
from ptxgen.diff.changes import KINDS, Change, Comparison
from ptxgen.emit import portable
from ptxgen.errors import listing
from ptxgen.match.spellings import Spellings
from ptxgen.settings import Settings
from ptxgen.spec.catalog import Catalog
from ptxgen.spec.model import Instruction
from ptxgen.spec.tables import Tables

# An edit of the tables that reaches more instructions than this is reported once for them all.
_MAX_APART = 3


@dataclass(frozen=True)
class Diff:
    old: str
    new: str
    changes: tuple[Change, ...]  # those that break callers come first

    @property
    def breaking(self) -> bool:
        return any(change.breaking for change in self.changes)


def diff(old: str | Path, new: str | Path | None, settings: Settings) -> Diff:
    with tempfile.TemporaryDirectory(prefix="ptxgen-") as scratch:
        before, after = sources.sides(old, new, settings, Path(scratch))
        changes = sorted(
            _changes(before, after), key=lambda c: (not c.breaking, KINDS.index(c.kind), c.instruction, -c.forms)
        )
    return Diff(before.name, after.name, tuple(changes))


def _changes(before: sources.Side, after: sources.Side) -> Iterator[Change]:
    old, new = before.catalog(), after.catalog()
    with before.blamed():
        old_tables = old.tables
    with after.blamed():
        new_tables = new.tables
    known = [name for name in new_tables.targets.by_name if name in old_tables.targets.by_name]
    shared, spellings = new_tables.targets.among(known), Spellings(new.folders)
    yield from _of_tables(old_tables, new_tables)
    if before.settings and after.settings:
        yield from _of_settings(before.settings, after.settings)
    if list(map(_content, old.portable_files)) != list(map(_content, new.portable_files)):
        yield from _of_portable(_portable(before, old), _portable(after, new))

    reach = _reach(old_tables, new_tables)
    old_files, new_files = ({stem: _content(side.path(stem)) for stem in side.stems} for side in (old, new))
    indirect: dict[tuple[str, bool], list[Change]] = {}
    for stem in sorted(old_files.keys() | new_files.keys()):
        same = old_files.get(stem) == new_files.get(stem)
        if same and reach is not None and not any(word in new_files[stem].replace(b"\0", b"") for word in reach):
            continue
        was, now = _load(before, old, stem), _load(after, new, stem)
        with before.blamed(), after.blamed():
            for change in Comparison(was, now, shared, spellings).changes():
                if same:
                    indirect.setdefault((change.kind, change.breaking), []).append(change)
                else:
                    yield change
    for group in indirect.values():
        yield from _merged(group)


def _content(path: Path) -> bytes:
    """Empty for a file that cannot be read; loading it says why."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _load(side: sources.Side, catalog: Catalog, stem: str) -> Instruction | None:
    with side.blamed():
        return catalog.instruction(stem) if stem in catalog.stems else None


def _merged(group: Sequence[Change]) -> Sequence[Change]:
    names = list(dict.fromkeys(change.instruction for change in group))
    if len(names) <= _MAX_APART:
        return group
    detail = f"In {listing([*names[:_MAX_APART], f'{len(names) - _MAX_APART} more'], 'and')}."
    return [
        replace(group[0], instruction="tables", forms=sum(change.forms for change in group), which="", detail=detail)
    ]


def _reach(old: Tables, new: Tables) -> set[bytes] | None:
    """Words, one of which an unchanged spec must hold to be affected by the tables. None if any spec may be."""
    common = [name for name in new.targets.by_name if name in old.targets.by_name]
    if any(old.targets.by_name[name] != new.targets.by_name[name] for name in common):
        return None
    cut = new.targets.among(common).gate
    entries = [
        {
            **{("feature", name): cut(gate.versions, gate.removed) for name, gate in tables.targets.features.items()},
            **{("requires", name): cut(gate.versions, gate.removed) for name, gate in tables.requires.items()},
            **{
                ("family", name): (each.enum, each.template, each.hint, set(each.tags))
                for name, each in tables.families.items()
            },
            **{("unnamed", word): True for word in tables.unnamed},
            **{("target", name): True for name in tables.targets.by_name},
            **{("type", name): each for name, each in tables.types.items()},
        }
        for tables in (old, new)
    ]
    edited = [key for key in entries[0].keys() | entries[1].keys() if entries[0].get(key) != entries[1].get(key)]
    # A `let` can put a type's name together from parts.
    if any(section == "type" and name in old.types for section, name in edited):
        return None
    return {name.rpartition("=")[2].encode() for _, name in edited}


def _of_tables(old: Tables, new: Tables) -> Iterator[Change]:
    tags = [[tag.name for family in tables.families.values() for tag in family.tags] for tables in (old, new)]
    for what, before, after in (("Targets", old.targets.by_name, new.targets.by_name), ("Tags", *tags)):
        if gone := [name for name in before if name not in after]:
            yield Change("tables", "removed", True, detail=f"{what}: {', '.join(gone)}.")
        if fresh := [name for name in after if name not in before]:
            yield Change("tables", "added", False, detail=f"{what}: {', '.join(fresh)}.")
    if edited := [
        cuda for cuda in sorted({*old.toolkits, *new.toolkits}) if old.toolkits.get(cuda) != new.toolkits.get(cuda)
    ]:
        lower = any(cuda in old.toolkits and new.toolkits.get(cuda, (0, 0)) < old.toolkits[cuda] for cuda in edited)
        detail = f"The PTX version of CUDA {listing(map(str, edited), 'and')}."
        yield Change("tables", "gate narrowed" if lower else "gate widened", lower, detail=detail)


def _of_settings(old: Settings, new: Settings) -> Iterator[Change]:
    for name, kind in (("namespace", "signature changed"), ("include_prefix", "header changed")):
        if (was := getattr(old, name)) != (now := getattr(new, name)):
            yield Change("settings", kind, True, old=was, new=now, detail=name.replace("_", "-"))
    for name in ("instructions", "targets"):
        if (before := set(getattr(old, name))) != (after := set(getattr(new, name))):
            wider = not after or (bool(before) and before < after)  # an empty list selects everything
            was, now = (", ".join(sorted(each)) or "all" for each in (before, after))
            yield Change("settings", "added" if wider else "removed", not wider, old=was, new=now, detail=name)
    if old.bundled != new.bundled and old.specs and new.specs:
        yield Change("settings", "removed" if old.bundled else "added", old.bundled, detail="The bundled specs.")


def _portable(side: sources.Side, catalog: Catalog) -> dict[str, dict[str, Any]]:
    """Each scope, order and operation of the portable layer's table."""
    with side.blamed():
        tables = [portable.load(path).model_dump(exclude={"format"}) for path in catalog.portable_files]
    return {f"{part}.{name}": entry for table in tables for part in table for name, entry in table[part].items()}


def _of_portable(old: dict[str, dict[str, Any]], new: dict[str, dict[str, Any]]) -> Iterator[Change]:
    if gone := [name for name in old if name not in new]:
        yield Change("portable", "removed", True, detail=", ".join(gone))
    if fresh := [name for name in new if name not in old]:
        yield Change("portable", "added", False, detail=", ".join(fresh))
    for name in (name for name in new if name in old and old[name] != new[name]):
        if keys := [key for key in new[name] if key != "summary" and old[name][key] != new[name][key]]:
            was, now = (", ".join(f"{key}: {side[name][key]}" for key in keys) for side in (old, new))
            yield Change("portable", "asm changed", True, old=was, new=now, detail=name)
        else:
            yield Change("portable", "prose", False, detail=name)
