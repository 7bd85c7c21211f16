"""Reads the manifest of an output, which says what files it has."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from ptxgen.errors import InputError, Location, unknown
from ptxgen.spec import document, schema
from ptxgen.spec.schema import Closed, Name, Text

NAME = "output.yaml"
Scope = Literal["project", "instruction", "group", "function"]


class RuleSpec(Closed):
    template: Text
    scope: Scope = Field(alias="for")
    path: Text
    condition: Text | None = Field(None, alias="if")
    each: Text | None = None
    variables: dict[Name, Text] = Field({}, alias="with")
    banner: str | None = None
    shared: bool = False


class ManifestSpec(Closed):
    files: list[RuleSpec] = Field(min_length=1)
    variables: dict[Name, Text] = Field({}, alias="with")
    banner: str = ""


class Code(NamedTuple):
    """Some Jinja in a manifest."""

    text: str
    where: Location


@dataclass(frozen=True, eq=False)
class Rule:
    """One entry of `files`."""

    where: Location
    template: str  # its name in the templates folder, which may have Jinja in it
    template_where: Location
    scope: Scope
    path: Code
    condition: Code | None
    each: Code | None
    variables: Mapping[str, Code]
    banner: str  # the name of a template, or empty
    banner_where: Location
    is_shared: bool


class Manifest(NamedTuple):
    output: str
    path: Path
    rules: list[Rule]


def paths(templates: Mapping[str, Path]) -> dict[str, Path]:
    """The manifests among these files, by the names of their outputs."""
    return {name.partition("/")[0]: path for name, path in templates.items() if name.partition("/")[2] == NAME}


def find(output: str, templates: Mapping[str, Path]) -> Manifest:
    if output not in (known := paths(templates)):
        raise InputError.of(f"{unknown('output', output, known)} (no templates folder has {output}/{NAME})")
    return read(known[output], output)


def read(path: Path, output: str) -> Manifest:
    source = document.read(path)
    spec = schema.validate(ManifestSpec, source)

    def name_of(template: str, where: Location) -> str:
        if (name := posixpath.normpath(posixpath.join(output, template))).startswith(("../", "/")):
            raise InputError.of(f"{template!r} is outside the templates folder; put a link to it there", where)
        return name

    def rule(number: int, entry: RuleSpec) -> Rule:
        def at(*keys: str) -> Location:
            return source.at("files", number, *keys)

        variables = {name: Code(text, source.at("with", name)) for name, text in spec.variables.items()}
        variables |= {name: Code(text, at("with", name)) for name, text in entry.variables.items()}
        banner, banner_where = (
            (spec.banner, source.at("banner")) if entry.banner is None else (entry.banner, at("banner"))
        )
        return Rule(
            at(),
            name_of(entry.template, at("template")),
            at("template"),
            entry.scope,
            Code(entry.path, at("path")),
            Code(entry.condition, at("if")) if entry.condition else None,
            Code(entry.each, at("each")) if entry.each else None,
            variables,
            name_of(banner, banner_where) if banner else "",
            banner_where,
            entry.shared,
        )

    return Manifest(output, path, [rule(number, entry) for number, entry in enumerate(spec.files)])
