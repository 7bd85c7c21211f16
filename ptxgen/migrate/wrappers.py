"""Says how a form is called in this project, and in which namespace."""

from __future__ import annotations

from ptxgen import bundled
from ptxgen.core.model import Instruction
from ptxgen.core.shapes import Spelled
from ptxgen.cxx.lowering import Lowered, Site, lower
from ptxgen.cxx.names import Style
from ptxgen.match.catalog import CheckedCatalog
from ptxgen.outputs.python import package


class Wrappers:
    """A project that does not render the bundled specs gets their wrappers from the ready headers."""

    def __init__(self, catalog: CheckedCatalog, style: Style) -> None:
        self.own_style = style
        self.bundled_style = style if bundled.SPECS in catalog.folders else Style()
        self._lowered: dict[Instruction, Lowered] = {}

    def site(self, spelled: Spelled) -> Site:
        return self.lowered(spelled.instruction).site(spelled.form)

    def lowered(self, instruction: Instruction) -> Lowered:
        if instruction not in self._lowered:
            self._lowered[instruction] = lower(instruction, self._style(instruction))
        return self._lowered[instruction]

    def package(self, spelled: Spelled, language: str) -> str:
        return package(self._style(spelled.instruction), language)

    def _style(self, instruction: Instruction) -> Style:
        return self.bundled_style if instruction.where.path.startswith(str(bundled.SPECS)) else self.own_style
