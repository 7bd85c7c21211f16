"""The facts that instructions share: targets, types, tag families and common requirements."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ptxgen.errors import Invalid, Location, Problems, located
from ptxgen.spec import schema
from ptxgen.spec.document import Document
from ptxgen.spec.gates import Gate, Target, Targets, Version, target_name

MODIFIER = re.compile(r"[A-Za-z0-9_]+((\.|::?)[A-Za-z0-9_]+)*")


@dataclass(frozen=True)
class Type:
    name: str
    kind: str
    bits: int
    cxx: str | None = None

    @property
    def native(self) -> bool:
        """Whether an argument's own type can tell it."""
        return self.kind != "opaque"


@dataclass(frozen=True)
class Tag:
    name: str  # of the tag object
    enumerator: str
    spellings: tuple[str, ...]  # as a spec may give it
    text: str  # as it is spliced; empty for a tag that stands for no modifier


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    enum: str
    template: str
    hint: bool
    tags: tuple[Tag, ...]

    @cached_property
    def by_spelling(self) -> Mapping[str, Tag]:
        return {spelling: tag for tag in self.tags for spelling in tag.spellings}


@dataclass(frozen=True, eq=False)
class Tables:
    targets: Targets
    toolkits: Mapping[Version, Version]
    types: Mapping[str, Type]
    families: Mapping[str, Family]
    requires: Mapping[str, Gate]  # by modifier, or by `family=modifier`
    unnamed: frozenset[str]


def modifiers(value: str | list[str]) -> tuple[str, ...]:
    found = schema.words(value)
    for word in found:
        if not MODIFIER.fullmatch(word):
            raise Invalid(f"{word!r} is not a PTX modifier")
        if found.count(word) > 1:
            raise Invalid(f"{word!r} is listed twice")
    if not found:
        raise Invalid("no value is listed")
    return tuple(found)


def build(documents: Sequence[Document]) -> Tables:
    """Merges table files; an entry replaces one of the same name in an earlier file."""
    problems = Problems()
    files: list[tuple[schema.TableSpec, Document]] = []
    for document in documents:
        with problems.at():
            files.append((schema.validate(schema.TableSpec, document), document))
    problems.raise_any()

    def merged(section: str) -> dict[str, tuple[Any, Location]]:
        return {
            name: (entry, document.at(section, name))
            for spec, document in files
            for name, entry in getattr(spec, section).items()
        }

    toolkits = {Version.parse(cuda): Version.parse(ptx) for cuda, (ptx, _) in merged("toolkits").items()}
    versions = list(toolkits.values())
    for spec, document in files:
        with located(document.at("versions")):
            versions += map(Version.parse, schema.words(spec.versions))
    targets = Targets(_targets(merged("targets")), versions)
    requires, families = {}, {}
    for name, (text, where) in merged("features").items():
        with problems.at(where):
            targets.features[name] = targets.parse(text)
    for name, (text, where) in merged("requires").items():
        with problems.at(where):
            requires[name] = targets.parse(text)
    for name, (entry, where) in merged("tags").items():
        with problems.at(where):
            families[name] = _family(name, entry)
    problems.raise_any()
    types = {name: Type(name, entry.kind, entry.bits, entry.cxx) for name, (entry, _) in merged("types").items()}
    unnamed = frozenset(word for spec, _ in files for word in schema.words(spec.unnamed))
    return Tables(targets, dict(sorted(toolkits.items())), types, families, requires, unnamed)


def _targets(rows: Mapping[str, tuple[schema.TargetSpec, Location]]) -> list[Target]:
    def number(name: str, where: Location) -> int:
        with located(where):
            if not (match := re.fullmatch(r"sm_([0-9]{2,3})", target_name(name))):
                raise Invalid(f"expected a target such as sm_90, not {name!r}")
        return int(match[1])

    renamed = {number(name, where): number(row.was, where) for name, (row, where) in rows.items() if row.was}
    renamed |= {old: new for new, old in renamed.items()}
    return [
        Target(own, suffix, Version.parse(first), number(row.family or name, where), renamed.get(own))
        for name, (row, where) in rows.items()
        for own in [number(name, where)]
        for suffix, first in (("", row.ptx), ("a", row.a), ("f", row.f))
        if first
    ]


def _family(name: str, spec: schema.TagSpec) -> Family:
    tags = []
    for key, value in spec.values.items():
        spellings = modifiers(value)
        enumerator = spec.enumerators.get(key, key if key[0].isalpha() else f"{name}_{key}")
        silent = spellings == ("none",)
        tags.append(
            Tag(
                f"{spec.prefix or name}_{key}",
                enumerator,
                (key,) if silent else spellings,
                "" if silent else spellings[0],
            )
        )
    return Family(name, spec.enum or f"dot_{name}", spec.template or f"{name}_t", spec.hint, tuple(tags))
