"""What a template gets. Each public property here is part of the release; docs/template-reference.rst has them all.

These are views of the model, which can so change without breaking a user's templates. Nothing is computed before a
template asks for it.
"""

from __future__ import annotations

from dataclasses import dataclass, is_dataclass
from functools import lru_cache
from typing import Any

from ptxgen.api.functions import Interface
from ptxgen.core import model
from ptxgen.outputs.context.forms import Form, attributes, c_type, result
from ptxgen.outputs.context.instructions import Forms, Function, Group, Instruction, Instructions, group_stem
from ptxgen.outputs.entries import Entry
from ptxgen.outputs.holdings import Holdings, Workshop

__all__ = ["Form", "Instruction", "as_data", "c_type", "of_form", "of_project", "result"]


@dataclass(frozen=True)
class Project:
    namespace: str
    include_prefix: str
    macro: str
    targets: list[str]
    has_plain_checks: bool
    fallbacks: bool


def of_project(workshop: Workshop, holdings: Holdings) -> dict[str, object]:
    """The variables that every template has."""
    style, targets = workshop.style, list(workshop.catalog.tables.targets.by_name)
    project = Project(style.namespace, style.prefix, style.macro, targets, style.plain_checks, style.fallbacks)
    return {"project": project, "instructions": Instructions(workshop, holdings), "source": ""}


def of_form(workshop: Workshop, interface: Interface, form: model.Form) -> dict[str, object]:
    """A form, and what it is part of."""
    spec, name = interface.instruction, interface.site(form).overload.name
    return {
        "instruction": _instruction(interface, workshop),
        "group": Group(group_stem(spec.stem, form.variant), interface, workshop),
        "function": Function(interface.function(name), interface, workshop),
        "form": Form(form, interface, workshop),
    }


def _instruction(interface: Interface, workshop: Workshop) -> Instruction:
    return Instruction(_entry(interface.instruction), lambda: interface, workshop)


_entry = lru_cache(maxsize=16)(Entry.of)  # it is asked for once for each form


def as_data(workshop: Workshop, interface: Interface) -> dict[str, object]:
    """For `ptxgen context`. A form is in full only under `instruction.forms`; elsewhere it has its id and opcode."""
    names_of: dict[type, list[str]] = {}

    def data(value: object, is_repeated: bool = False) -> Any:
        if isinstance(value, list | tuple):
            return [data(item, is_repeated) for item in value]
        if not (is_dataclass(view := type(value)) or view.__module__.startswith(__name__)):
            return value
        if view not in names_of:
            names_of[view] = list(attributes(view))
        names = ["id", "opcode"] if is_repeated and view is Form else names_of[view]
        return {name: data(getattr(value, name), isinstance(value, Forms)) for name in names}

    instruction = _instruction(interface, workshop)
    return {
        "project": data(of_project(workshop, Holdings(workshop, ()))["project"]),
        "instructions": [{"name": instruction.name, "stem": instruction.stem, "summary": instruction.summary}],
        "instruction": data(instruction),
    }
