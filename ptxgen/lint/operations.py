"""An instruction in asm and a call of its wrapper, in one shape, so that a rule can serve both."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from ptxgen.asm import statement
from ptxgen.cxx.leaves import Leaf, leaves
from ptxgen.match.matcher import Matcher
from ptxgen.scan import cxx, functions
from ptxgen.scan.analysis import Analysis, Matched
from ptxgen.scan.model import Asm, Condition, Source
from ptxgen.spec.model import CARRY_FLAG, Form, Instruction
from ptxgen.spec.operands import Operand
from ptxgen.spec.product import Slot
from ptxgen.spec.protocol import Fact

Span = tuple[int, int]
_ABOUT_CALLS = ("awaits_grid", "proxy", "proxy_fence", "remote", "own_block", "not_local")


@dataclass(frozen=True, eq=False)
class Operation:
    name: str  # the opcode, or the function
    offset: int  # where a finding points
    site: int  # where it runs, which differs inside a macro
    forms: Sequence[Form]  # the ones that it may be, since the types of a call's arguments are not known
    conditions: tuple[Condition, ...]
    analysis: Analysis | None = None  # with `instruction`, for asm
    instruction: Matched | None = None
    call: Node | None = None  # with `arguments`, for a wrapper
    arguments: dict[str, Span] = field(default_factory=dict)

    @property
    def asm(self) -> Asm | None:
        return self.analysis.asm if self.analysis else None

    def facts(self, kind: str) -> list[Fact]:
        """Those that hold whichever form it is."""
        return [fact for fact in self.forms[0].facts(kind) if all(fact in form.facts(kind) for form in self.forms[1:])]

    @property
    def gives_carry(self) -> bool:
        return any(form.carry_flag in ("out", "inout") for form in self.forms)

    @property
    def takes_carry_from_outside(self) -> bool:
        """Whether it reads a carry flag that its own asm statement has not written."""
        if not all(form.carry_flag in ("in", "inout") for form in self.forms):
            return False
        if not self.analysis:
            return True
        flow = self.analysis.flow
        position = flow.first_read_of_initial_value(statement.CARRY_FLAG) if flow else None
        return position is not None and self.analysis.instruction_at(position) is self.instruction

    def operand(self, name: str) -> Operand | None:
        return self.forms[0].operands.get(name)

    def register(self, operand: str) -> str:
        """The register that asm gives for the operand, without an offset. Empty for a call."""
        if not (self.analysis and self.instruction and self.instruction.meaning):
            return ""
        return next(iter(self.analysis.registers(self.instruction.meaning.fit.given.get(operand, ""))), "")

    def expression(self, operand: str) -> Span | None:
        """Where the C++ stands that is given for the operand."""
        if not self.analysis:
            return self.arguments.get(operand)
        binding = self.analysis.bindings.get(self.register(operand))
        return binding.span if binding else None


def in_asm(analysis: Analysis) -> Iterator[Operation]:
    asm = analysis.asm
    for instruction in analysis.instructions:
        if meaning := instruction.meaning:
            opcode, forms = instruction.statement.opcode, [meaning.spelled.form]
            yield Operation(opcode, instruction.offset, asm.site, forms, asm.conditions, analysis, instruction)


class Wrappers:
    """Finds the forms behind calls in the project's namespace, in ptxgen's, and in `cuda::ptx`, which has its names."""

    def __init__(self, matcher: Matcher, namespace: str, wants_all: bool) -> None:
        """Without `wants_all`, calls are passed over unless a spec states a hazard or a protocol for them."""
        self._matcher, self._wants_all = matcher, wants_all
        self._namespaces = list(dict.fromkeys((namespace, "ptxgen", "cuda::ptx")))
        self._leaves: dict[str, list[Leaf]] = {}

    def prefixes(self, text: str) -> set[str]:
        """What may stand before a wrapper's name in this file."""
        used = [namespace for namespace in self._namespaces if namespace in text]
        prefixes = {f"{namespace}::" for namespace in used}
        for namespace in used:
            prefixes |= {f"{name}::" for name in re.findall(rf"namespace\s+(\w+)\s*=\s*(?:::)?{namespace}\s*;", text)}
            prefixes |= {""} if re.search(rf"using\s+(?:namespace\s+)?(?:::)?{namespace}\b", text) else set()
        return prefixes

    def calls(self, source: Source, outline: functions.Outline, prefixes: set[str]) -> Iterator[Operation]:
        conditions_at = cxx.conditions_at(source)
        for call in (node for function in outline.functions for node in function.nodes("call_expression")):
            qualifier, colons, name = functions.callee(call).removeprefix("::").rpartition("::")
            if qualifier + colons not in prefixes:
                continue
            given = functions.arguments(call)
            words = [functions.text(node).rpartition("::")[2] for node in given]
            fitting = [(leaf, forms) for leaf in self._named(name) if (forms := _forms(leaf, words))]
            if not fitting or (under := conditions_at(call.start_byte)) is None:
                continue
            readings = [dict(zip((a.name for a in leaf.arguments), given, strict=False)) for leaf, _ in fitting]
            agreed = {key: node for key, node in readings[0].items() if all(r.get(key) == node for r in readings)}
            spans = {key: (node.start_byte, node.end_byte) for key, node in agreed.items()}
            forms = [form for _, own in fitting for form in own]
            yield Operation(name, call.start_byte, call.start_byte, forms, under, call=call, arguments=spans)

    def _named(self, function: str) -> list[Leaf]:
        """The leaves of a function, if its instruction has anything that a rule looks at."""
        for index in self._matcher.indexes:
            stems = [
                stem for stem in index.families.get(function.split("_")[0], ()) if f"{function}_".startswith(f"{stem}_")
            ]
            for stem in sorted(stems, key=len, reverse=True):
                if stem not in self._leaves:
                    self._leaves[stem] = _leaves(index.instruction(stem), self._wants_all)
                if found := [leaf for leaf in self._leaves[stem] if leaf.function == function]:
                    return found
        return []


def _leaves(instruction: Instruction, wants_all: bool) -> list[Leaf]:
    first = instruction.variants[0]
    is_telling = wants_all or first.hazards or any(fact.kind in _ABOUT_CALLS for fact in first.protocol)
    if is_telling or any(CARRY_FLAG in variant.product.lets for variant in instruction.variants):
        return [leaf for variant in instruction.variants for leaf in leaves(variant)]
    return []


def _forms(leaf: Leaf, words: Sequence[str]) -> list[Form]:
    """The forms of the leaf that a call with these arguments may reach, judging by their number and their tags."""
    families = leaf.variant.tables.families.values()
    tags = {tag.name: (family, tag) for family in families for tag in family.tags if tag.name in words}
    plain = [word for word in words if word not in tags or not tags[word][0].hint]
    if len(plain) > len(leaf.arguments):
        return []
    forms = [Form(leaf.variant, row) for row in leaf.rows]
    for argument, word in itertools.zip_longest(leaf.arguments, plain):
        if isinstance(argument, Slot):
            if word not in tags or tags[word][0] is not argument.family:
                return []
            forms = [form for form in forms if form[argument.name] in tags[word][1].spellings]
        elif word in tags or (word is None and argument.default is None and argument.role not in ("imm", "tie")):
            return []
    return forms
