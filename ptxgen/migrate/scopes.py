"""Registers that one asm statement declares for the following ones.

    asm("{ .reg.pred %top;");
    asm("setp.ne.u32 %top, %0, 0;" :: "r"(carry));
    asm("@%top mov.b32 %0, %1;" : "+r"(x) : "r"(y));
    asm("}");

Such a register becomes a C++ variable, so all the statements that share it are migrated together or not at all.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ptxgen.match.ptx_text import REGISTER
from ptxgen.migrate import values
from ptxgen.migrate.model import Left
from ptxgen.migrate.registers import variable_names
from ptxgen.migrate.structure import Structure
from ptxgen.migrate.values import Value
from ptxgen.source import tree
from ptxgen.source.analysis import Analysis
from ptxgen.source.cxx_model import SourceModel
from ptxgen.source.cxx_types import CxxType
from ptxgen.source.model import Condition


@dataclass(eq=False)
class Group:
    """The statements from an outermost opening brace to its closing one that open, close, declare or use a register."""

    start: int
    end: int = 0
    members: list[int] = field(default_factory=list)  # where each starts
    registers: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)  # those of them that one of the statements uses
    fault: str = ""  # why none of them can be migrated


@dataclass
class Shared:
    """What one statement has of its group."""

    group: Group
    types: dict[str, str] = field(default_factory=dict)  # of each register that it can see, as PTX declares it
    variables: dict[str, Value] = field(default_factory=dict)
    declares: list[Value] = field(default_factory=list)


@dataclass
class _Level:
    """One open brace. A declaration outside all braces makes a level that needs no closing."""

    start: int
    conditions: tuple[Condition, ...] | None
    needs_closing: bool
    types: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Value] = field(default_factory=dict)
    declared_at: dict[str, int] = field(default_factory=dict)


class _NewNames:
    """Names for the variables of registers, which differ from all others in their C++ block."""

    def __init__(self, structure: Structure, model: SourceModel) -> None:
        self._structure, self._model = structure, model
        self._untried: dict[tuple[tuple[int, int], str], Iterator[str]] = {}

    def at(self, offset: int, register: str) -> str:
        taken = self._structure.names_near(offset)
        untried = self._untried.setdefault((self._structure.block_at(offset), register), variable_names(register))
        name = next(name for name in untried if name not in taken and not self._model.names.macros(name))
        taken.add(name)
        return name


def foreign_names(analysis: Analysis) -> set[str]:
    """The names in a statement that are neither its operands, nor its labels, nor declared in it."""
    block = analysis.block
    texts = (f"{item.statement.guard} {' '.join(item.statement.operands)}" for item in block.items if item.statement)
    known = {"_", *analysis.bindings, *(item.label for item in block.items)}
    found = {name for text in texts for name in REGISTER.findall(text)}
    return {name for name in found - known if not block.declaration(name)}


def _lasting(analysis: Analysis) -> list[str]:
    """The registers that the statement declares and that are still there after it."""
    block = analysis.block
    return [declared.name for declared in block.declared if declared.depth <= max(block.open_braces, 0)]


def shared_registers(statements: Sequence[Analysis], structure: Structure, model: SourceModel) -> dict[int, Shared]:
    """By where each statement of a group starts. `statements` has one reading of each, in order."""
    found: dict[int, Shared] = {}
    levels: list[_Level] = []
    strays: set[str] = set()
    group = previous = Group(0)
    new_names = _NewNames(structure, model)
    for analysis in statements:
        start, braces, lasting = analysis.asm.start, analysis.block.open_braces, _lasting(analysis)
        if levels and not structure.stays_inside(levels[0].start, start):
            if any(level.needs_closing for level in levels):
                group.fault = "a brace that it opens is closed in another C++ block"
            levels = []
        used = foreign_names(analysis)
        visible = {name: level for level in levels for name in level.types if name in used}
        strays |= used - visible.keys()
        if not (braces or lasting or visible):
            continue
        if not levels:
            group, previous = Group(start), group
        group.members.append(start)
        group.used.update(visible, *(REGISTER.findall(str(own.statement)) for own in analysis.instructions))
        shared = found[start] = Shared(group)
        shared.types = {name: level.types[name] for name, level in visible.items()}
        shared.variables = {name: level.variables[name] for name, level in visible.items()}
        try:
            if not all(structure.stays_inside(level.declared_at[name], start) for name, level in visible.items()):
                raise Left("a register is used outside the C++ block that declares it")
            _follow(analysis, lasting, levels, shared, structure, new_names)
            group.end = structure.block_at(group.start)[1] if levels else analysis.asm.end
        except Left as fault:
            group.fault = str(fault)
            if braces < 0 and group.members == [start]:  # it may be a second closing, in another branch of an #if
                previous.fault = previous.fault or group.fault
    if any(level.needs_closing for level in levels):
        group.fault = "a brace that it opens is not closed in this file"
    for group in dict.fromkeys(shared.group for shared in found.values()):
        group.fault = group.fault or _outside_use(group, strays, model)
    return found


def _follow(
    analysis: Analysis,
    lasting: list[str],
    levels: list[_Level],
    shared: Shared,
    structure: Structure,
    new_names: _NewNames,
) -> None:
    start, braces = analysis.asm.start, analysis.block.open_braces
    conditions = structure.directives.conditions_at(start)
    if braces < 0:
        if not (levels and levels[-1].needs_closing):
            raise Left("it closes a brace that was opened elsewhere")
        if levels.pop().conditions != conditions:
            raise Left("its braces are opened and closed under different #if conditions")
    if braces > 0 or (lasting and not levels):
        levels.append(_Level(start, conditions, needs_closing=braces > 0))
    if abs(braces) > 1 or (braces < 0 and lasting):
        raise Left("it opens or closes several braces")
    if (braces or lasting) and not structure.starts_a_statement(start):
        raise Left("it opens a brace or declares a register as the only statement of an `if` or a loop")
    for name in lasting:
        declared = analysis.block.declaration(name)
        if not declared or len(declared.words) != 2:
            raise Left(f"it declares {name} as several registers")
        kind = values.register_of(declared.words[1])
        variable = Value(new_names.at(start, name), kind, CxxType(values.holder(kind)))
        level = levels[-1]
        level.types[name], level.variables[name], level.declared_at[name] = declared.words[1], variable, start
        shared.variables[name] = variable
        shared.declares.append(variable)
        shared.group.registers.add(name)


def _outside_use(group: Group, strays: set[str], model: SourceModel) -> str:
    """Why its registers cannot be C++ variables. `strays` are those that statements use without declaring them."""
    if not (function := model.function_at(group.start)) or not group.registers:
        return ""
    around = function.around(group.start, "compound_statement", "case_statement")
    if function.nodes("goto_statement") or not around or around[0].type == "case_statement":
        return "a jump may pass the variable that its register would become"
    calls = tree.between(function.nodes("call_expression"), group.start, group.end)
    lent = (group.registers & strays) | (group.registers - group.used)
    if lent and any(not tree.callee(call).endswith("_cast") for call in calls):
        return f"a function that it calls may use the register {min(lent)}"
    return ""
