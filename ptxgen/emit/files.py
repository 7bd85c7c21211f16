"""The content of every output file."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Container, Iterable, Iterator, Sequence

from ptxgen.core.model import Instruction
from ptxgen.core.tables import Tables
from ptxgen.cxx import availability, hazards, layout
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.names import Style
from ptxgen.cxx.wrappers import Function, Wrapper
from ptxgen.emit import meanings, pages
from ptxgen.emit.entries import Entry, included_as
from ptxgen.emit.environment import Templates
from ptxgen.emit.tree import File
from ptxgen.errors import InputError
from ptxgen.spec import schema

# Names in the output folder that no instruction may take.
RESERVED = ("ptx", "all", "index", "detail", "matrix_descriptor", "portable", "compat")
VARIABLES = "variables"  # the header of `written` and `updated`, unless an instruction has that name


class Renderer:
    def __init__(self, tables: Tables, style: Style, templates: Templates) -> None:
        self.tables, self.style, self.templates = tables, style, templates
        self._gates: dict[str, File] = {}

    def _guard(self, header: str) -> str:
        return f"{self.style.macro}_{re.sub(r'[./]', '_', header.removeprefix(self.style.prefix + '/')).upper()}"

    def header(self, template: str, header: str, source: str = "", **context: object) -> File:
        """`header` is the file's name as `#include <...>` has it."""
        context = {"guard": self._guard(header), "style": self.style, "tables": self.tables} | context
        return File.marked(f"include/{header}", self.templates.render(template, **context), source)

    def page(self, template: str, name: str, source: str = "", **context: object) -> File:
        return File.marked(f"docs/{name}", self.templates.render(template, style=self.style, **context), source)

    def ceded_names(self, stems: Iterable[str], functions: Iterable[str]) -> tuple[str, ...]:
        """The names of ptxgen's operand types and helpers that a project's own instructions and tags have."""
        ours = {VARIABLES, *(name for meaning in self.tables.meanings.values() for name in meaning.names)}
        tags = (tag.name for family in self.tables.families.values() for tag in family.tags)
        return tuple(sorted(ours.intersection(stems) | (ours - {VARIABLES}).intersection([*functions, *tags])))

    def support(self, operand_types: Container[str] | None = None, ceded: Collection[str] = ()) -> Iterator[File]:
        """What belongs to no single instruction. It has the operand types of these names, by default all."""
        targets = list(self.tables.targets.by_name.values())
        for name in (
            "config",
            "refusal",
            "core",
            "constants",
            "splicing",
            "addresses",
            "global_address",
            "remote",
            "registers",
            "holders",
            "host",
            "lists",
            "peers",
            "vectors",
            "optional_tags",
        ):
            yield self.header(f"cuda/{name}.cuh.j2", f"{self.style.prefix}/detail/{name}.cuh", targets=targets)
        if VARIABLES not in ceded:
            yield self.header("cuda/variables.cuh.j2", f"{self.style.prefix}/{VARIABLES}.cuh")
        for name, family in self.tables.families.items():
            yield self.header("cuda/tags.cuh.j2", f"{self.style.prefix}/detail/tags/{name}.cuh", family=family)
        yield from meanings.headers(self, self.tables.meanings if operand_types is None else operand_types, ceded)
        for name, model in (("instruction", schema.InstructionSpec), ("table", schema.TableSpec)):
            yield File.marked(f"schema/{name}.json", json.dumps(model.model_json_schema(), indent=2) + "\n")

    def listings(self, instructions: Sequence[Entry], ceded: Collection[str] = ()) -> Iterator[File]:
        """What lists all instructions."""
        left_out = [f"{entry.stem}.cuh" for entry in instructions if entry.header != "umbrella"]
        exception = f", except these large tables: {', '.join(left_out)}" if left_out else ""
        about = [f"Every instruction{exception}."]
        operand_types = {name for entry in instructions for name in entry.meanings}
        builders = meanings.builder_headers(operand_types, self.tables, ceded)
        headers = [*builders, *(entry.included_as for entry in instructions if entry.header == "umbrella")]
        yield self.header("cuda/umbrella.cuh.j2", f"{self.style.prefix}/ptx.cuh", about=about, headers=headers)
        about, headers = ["Every instruction, the large tables too."], ["ptx.cuh", *left_out]
        yield self.header("cuda/umbrella.cuh.j2", f"{self.style.prefix}/all.cuh", about=about, headers=headers)
        yield from pages.overview(self, instructions)

    def headers(self, lowered: Lowered) -> Iterator[File]:
        instruction = lowered.instruction
        if instruction.stem.lower() in RESERVED:
            raise InputError.of(f"the name {instruction.name!r} is taken by ptxgen's own files", instruction.where)
        if instruction.hazards:
            header = f"{self.style.prefix}/detail/{hazards.support(instruction.stem)}.cuh"
            context = {"instruction": instruction, "macros": hazards.macros(instruction, self.style.macro)}
            yield self.header("cuda/hazards.cuh.j2", header, instruction.source, **context)
        yield from self.shared(instruction, lowered.wrappers)
        if instruction.header == "split":
            for function in lowered.functions:
                yield from self._wrappers(instruction, function.header, [function])
            about = [
                f"{instruction.name}: {instruction.summary}",
                "Each header below also works alone, and compiles much faster.",
            ]
            headers = [function.header.removeprefix(f"{self.style.prefix}/") for function in lowered.functions]
            yield self.header("cuda/umbrella.cuh.j2", lowered.header, instruction.source, about=about, headers=headers)
        else:
            yield from self._wrappers(instruction, lowered.header, lowered.functions)

    def docs(self, lowered: Lowered) -> Iterator[File]:
        return pages.of_instruction(self, lowered)

    def _gate(self, check: availability.Check) -> File:
        """A gate's macros. Every header that uses them yields the same file."""
        if check.label not in self._gates:
            header = f"{self.style.prefix}/{check.header}"
            self._gates[check.label] = self.header("cuda/gate.cuh.j2", header, check=check)
        return self._gates[check.label]

    def shared(self, instruction: Instruction, wrappers: Sequence[Wrapper]) -> Iterator[File]:
        for shared in dict.fromkeys(wrapper.shared for wrapper in wrappers if wrapper.shared):
            members = [wrapper for wrapper in wrappers if wrapper.shared is shared]
            needed = ""  # a build that has stand-ins for all of them does not read the branches
            if None not in (gates := [member.read_where for member in members]):
                gate = self.tables.targets.join(filter(None, gates))
                needed = f"({availability.condition(gate, self.tables, self.style.macro)})"
            yield self.header(
                "cuda/shared.cuh.j2",
                f"{self.style.prefix}/detail/{shared.support}.cuh",
                instruction.source,
                instruction=instruction,
                shared=shared,
                needed=needed,
                supports=layout.in_order(members[0].own_supports - {"refusal"} | {"splicing"}),
                definition=members[0].shared_definition(shared),
            )

    def _wrappers(self, instruction: Instruction, header: str, functions: Sequence[Function]) -> Iterator[File]:
        prefix, macro = self.style.prefix, self.style.macro
        relative = header.removeprefix(f"{prefix}/")
        up = "../" * relative.count("/")
        found, literal = layout.layout(functions, self.tables, macro, up), layout.literal(functions, macro)
        twin = f"detail/literal/{relative}" if literal.written_out else ""
        context = {"instruction": instruction, "functions": functions, "up": up, **vars(found), **vars(literal)}
        parts = layout.kept_apart(found.blocks, relative.removesuffix(".cuh"))
        yield self.header("cuda/instruction.cuh.j2", header, instruction.source, twin=twin, parts=parts, **context)
        for check, members in found.blocks:
            if check and check.label in parts:
                block = {"instruction": instruction, "check": check, "members": members, "owner": f"<{header}>"}
                yield self.header(
                    "cuda/late_part.cuh.j2", f"{prefix}/{parts[check.label]}", instruction.source, **block
                )
        yield from map(self._gate, found.checks)
        if twin:
            yield self.header("cuda/written_out.cuh.j2", f"{prefix}/{twin}", instruction.source, **context)
        if (entry := included_as(instruction)) != f"{instruction.stem}.cuh":
            context |= vars(layout.layout(functions, self.tables, macro, "../../"))
            context |= {
                "supports": [name for name in found.supports if not name.startswith(("shared/", "hazards/"))],
                "available": availability.condition(instruction.gate, self.tables, macro),
                "header_guard": self._guard(header),
            }
            yield self.header("cuda/late.cuh.j2", f"{prefix}/{entry}", instruction.source, **context)
