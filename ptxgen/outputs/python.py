"""What the templates of the bundled `python` output get beside the documented context.

There is one package for each kernel language. Each is whole, so that it can be copied alone.
"""

from __future__ import annotations

from pathlib import Path

from ptxgen.core import equivalence
from ptxgen.core.meanings import Label
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.names import Style
from ptxgen.dsl import meanings, runtime, signatures, source, tabulate
from ptxgen.dsl.runtime.tables import module_name, parameter_name
from ptxgen.match.spellings import Spellings
from ptxgen.outputs.holdings import Holdings, Needs, Workshop

# Each language has its templates in the folder of this name under `templates/python/`.
LANGUAGES = ("cute", "triton")


def package(style: Style, language: str) -> str:
    return f"{style.namespace.replace('::', '_')}_{language}"


def folders(style: Style) -> list[str]:
    return [f"python/{package(style, language)}" for language in LANGUAGES]


class _Common:
    literal, docstring = staticmethod(source.literal), staticmethod(source.docstring)

    def __init__(self, workshop: Workshop) -> None:
        self.packages = [{"language": name, "package": package(workshop.style, name)} for name in LANGUAGES]


class Module(_Common):
    """Of one instruction."""

    def __init__(self, workshop: Workshop, lowered: Lowered) -> None:
        super().__init__(workshop)
        self.name = module_name(lowered.instruction.stem)
        self.table, self.signatures = tabulate.instruction(lowered.interface), signatures.of(lowered.interface)


class Package(_Common):
    parameter_name = staticmethod(parameter_name)

    def __init__(self, workshop: Workshop, holdings: Holdings, needs: Needs) -> None:
        super().__init__(workshop)
        self._catalog, self._holdings = workshop.catalog, holdings

    def runtime(self) -> list[dict[str, str]]:
        paths = [*sorted(Path(runtime.__file__).parent.glob("*.py")), Path(equivalence.__file__)]
        return [one | {"name": path.name, "text": path.read_text("utf-8")} for path in paths for one in self.packages]

    def facts(self) -> object:
        return tabulate.facts(self._catalog.tables)

    def spellings(self) -> Spellings:
        return Spellings(self._catalog.folders)

    def meanings(self) -> dict[str, object]:
        return {name: meanings.table(meaning) for name, meaning in self._catalog.tables.meanings.items()}

    def names_of_meanings(self) -> list[str]:
        known = self._catalog.tables.meanings
        return [*known, *(label.opposite for label in known.values() if isinstance(label, Label) and label.opposite)]

    def index(self) -> dict[str, str]:
        """The stems of the instructions whose functions or opcodes start with each word."""
        stems: dict[str, list[str]] = {}
        for instruction in self._holdings.entries():
            for word in instruction.first_words:
                stems.setdefault(word, []).append(instruction.stem)
        return {word: " ".join(stems[word]) for word in sorted(stems)}

    def modules(self) -> list[str]:
        return [module_name(instruction.stem) for instruction in self._holdings.entries()]
