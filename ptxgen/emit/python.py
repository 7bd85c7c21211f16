"""The packages under `python/`: one for each kernel language. Each is whole, so that it can be copied alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ptxgen.core import equivalence
from ptxgen.core.meanings import Label, Meaning
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.names import Style
from ptxgen.dsl import meanings, runtime, signatures, source, tabulate
from ptxgen.dsl.runtime.tables import module_name, parameter_name
from ptxgen.emit.entries import Entry
from ptxgen.emit.environment import Templates
from ptxgen.emit.tree import File
from ptxgen.match.spellings import Spellings
from ptxgen.spec.catalog import Catalog

# Each language has its templates in the folder of this name under `templates/python/`.
LANGUAGES = ("cute", "triton")


def package(style: Style, language: str) -> str:
    return f"{style.namespace.replace('::', '_')}_{language}"


class Packages:
    def __init__(self, style: Style, templates: Templates) -> None:
        self.style, self.templates = style, templates
        self.folders = [f"python/{package(style, language)}" for language in LANGUAGES]

    def _render(self, template: str, **context: object) -> str:
        return self.templates.render(
            f"python/{template}.j2", literal=source.literal, docstring=source.docstring, **context
        )

    def _in_each(self, path: str, text: str, spec: str = "") -> Iterator[File]:
        return (File.marked(f"{folder}/{path}", text, spec) for folder in self.folders)

    def support(self, catalog: Catalog) -> Iterator[File]:
        """What does not depend on any instruction."""
        for path in [*sorted(Path(runtime.__file__).parent.glob("*.py")), Path(equivalence.__file__)]:
            yield from self._in_each(f"_runtime/{path.name}", path.read_text(encoding="utf-8"))
        facts = self._render("facts.py", facts=tabulate.facts(catalog.tables), spellings=Spellings(catalog.folders))
        yield from self._in_each("_facts.py", facts)
        yield from self._meanings(catalog.tables.meanings)
        yield from self._in_each("py.typed", "")
        for language in LANGUAGES:
            name = package(self.style, language)
            for file, template in (
                ("__init__.py", "package.py"),
                ("_backend.py", f"{language}/backend.py"),
                ("_stubs/__init__.pyi", f"{language}/types.pyi"),
            ):
                yield File.marked(f"python/{name}/{file}", self._render(template, package=name, language=language))

    def _meanings(self, known: Mapping[str, Meaning]) -> Iterator[File]:
        table = {name: meanings.table(meaning) for name, meaning in known.items()}
        yield from self._in_each("_meanings.py", self._render("meanings.py", meanings=table))
        names = [*known, *(label.opposite for label in known.values() if isinstance(label, Label) and label.opposite)]
        stub = self._render("meanings.pyi", meanings=known, names=names, parameter_name=parameter_name)
        yield from self._in_each("_stubs/_meanings.pyi", stub)

    def of_instruction(self, lowered: Lowered) -> Iterator[File]:
        instruction = lowered.instruction
        module = module_name(instruction.stem)
        table = self._render("table.py", instruction=instruction, table=tabulate.instruction(lowered.interface))
        stub = self._render("stub.pyi", instruction=instruction, signatures=signatures.of(lowered.interface))
        yield from self._in_each(f"_tables/{module}.py", table, instruction.source)
        yield from self._in_each(f"_stubs/{module}.pyi", stub, instruction.source)

    def listings(self, instructions: Sequence[Entry]) -> Iterator[File]:
        """What lists all instructions."""
        stems: dict[str, list[str]] = {}
        for instruction in instructions:
            for word in instruction.first_words:
                stems.setdefault(word, []).append(instruction.stem)
        index = {word: " ".join(stems[word]) for word in sorted(stems)}
        yield from self._in_each("_tables/__init__.py", self._render("index.py", index=index))
        modules = [module_name(instruction.stem) for instruction in instructions]
        yield from self._in_each("__init__.pyi", self._render("package.pyi", modules=modules))
