"""Turns one entry of a manifest into files."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2

from ptxgen import bundled, ownership
from ptxgen.errors import InputError, Location, unknown
from ptxgen.outputs.environment import Templates, cause
from ptxgen.outputs.manifest import Code, Rule
from ptxgen.outputs.tree import File

Variables = dict[str, Any]


def files(rule: Rule, context: Variables, templates: Templates, banners: bool = True) -> Iterator[File]:
    """For one project, instruction, group or function, as the rule's `for` says."""
    environment = templates.environment
    if rule.condition and not _value(rule.condition, context, environment, bool):
        return
    for item in _value(rule.each, context, environment, list) if rule.each else [{}]:
        variables = context | {"source": ""} if rule.is_shared else dict(context)
        variables.update(item if isinstance(item, Mapping) else {"item": item})
        path = variables["path"] = _checked(text_of(rule.path, variables, templates), rule.path.where)
        for name, code in rule.variables.items():
            variables[name] = _value(code, variables, environment)
        source = re.sub(r"[^\w./ -]", "_", str(variables["source"]))
        variables["mark"] = ownership.mark(path, source)
        text = rendered(rule.template, variables, templates)
        if banners and rule.banner:
            text = rendered(rule.banner, variables, templates) + text
        yield File(path, (text.rstrip("\n") + "\n").encode(errors="replace"), source, rule.where, rule.is_shared)


def rendered(template: Code, variables: Variables, templates: Templates) -> str:
    if (name := text_of(template, variables, templates)) not in templates.names:
        raise InputError.of(unknown("template", name, templates.names), template.where)
    return templates.render(name, **variables)


def _checked(path: str, where: Location) -> str:
    """The path in its shortest form."""
    normal = posixpath.normpath(path)
    parts = normal.casefold().split("/")
    if parts[0] in ("", "..") or re.match(r"[A-Za-z]:/", path):
        raise InputError.of(f"the path {path!r} leaves the output folder", where)
    if path.rpartition("/")[2].strip() in ("", ".", ".."):
        raise InputError.of(f"the path {path!r} names no file", where)
    if character := next((c for c in path if c in '\\:*?"<>|' or not c.isprintable()), None):
        raise InputError.of(f"the path {path!r} has {character!r}, which not every system allows in a name", where)
    if any(part == ".git" or ".ptxgen-" in part for part in parts):
        raise InputError.of(f"the path {path!r} belongs to git or to ptxgen itself", where)
    return normal


def _value(
    code: Code, variables: Variables, environment: jinja2.Environment, as_: Callable[[Any], Any] | None = None
) -> Any:
    with _blamed(code.where):
        value = _expression(environment, code.text)(variables)
        if isinstance(value, jinja2.Undefined):
            str(value)  # raises, and says what is missing
        return as_(value) if as_ else value


def text_of(code: Code, variables: Variables, templates: Templates) -> str:
    if "{" not in code.text:
        return code.text
    with _blamed(code.where):
        return _template(templates.environment, code.text).render(variables)


@functools.lru_cache(maxsize=512)
def _expression(environment: jinja2.Environment, text: str) -> Callable[[Variables], Any]:
    if text.lstrip().startswith("{{"):
        raise jinja2.TemplateError("write this expression without {{ and }}")
    return environment.compile_expression(text, undefined_to_none=False)


@functools.lru_cache(maxsize=512)
def _template(environment: jinja2.Environment, text: str) -> jinja2.Template:
    return environment.from_string(text)


@contextmanager
def _blamed(where: Location) -> Iterator[None]:
    """Whatever Jinja raises in a user's manifest is bad input."""
    try:
        yield
    except Exception as error:
        is_our_fault = Path(where.path).is_relative_to(bundled.TEMPLATES) and not isinstance(
            error, jinja2.TemplateError
        )
        if isinstance(error, InputError) or is_our_fault:
            raise
        raise InputError.of(cause(error), where) from None
