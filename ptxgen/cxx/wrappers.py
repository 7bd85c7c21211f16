"""Lowers an instruction to its C++ wrappers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ptxgen.cxx import availability, signature
from ptxgen.cxx.asm import LIST_LENGTHS
from ptxgen.cxx.body import Body, Dispatch
from ptxgen.cxx.leaves import Leaf, kind, leaves
from ptxgen.cxx.names import Style
from ptxgen.errors import Problems
from ptxgen.spec.conditions import Row
from ptxgen.spec.gates import Gate
from ptxgen.spec.model import Form, Instruction, Variant
from ptxgen.spec.product import Slot
from ptxgen.spec.synopsis import Synopsis, synopsis

_WIDTH = 116


def _list(head: str, items: Sequence[str], tail: str) -> list[str]:
    """A bracketed list on one line, or filled over several."""
    if len(line := f"{head}{', '.join(items)}{tail}") <= _WIDTH:
        return [line]
    lines = [head.rstrip(), " "]
    for item in items:
        if len(lines[-1]) + len(item) > _WIDTH - 2:
            lines.append(" ")
        lines[-1] += f" {item},"
    return [*lines[:-1], lines[-1][:-1] + tail]


class Wrapper:
    """One C++ function template."""

    def __init__(self, members: Sequence[Leaf], fixed_tags: frozenset[int], style: Style) -> None:
        self.name, self.leaves, self.style = members[0].function, members, style
        self.signature = signature.build(members, fixed_tags)
        self.dispatch = Dispatch(members, self.signature, _subject(members), style)

    @property
    def gate(self) -> Gate:
        """Where at least one of its forms exists."""
        return self.dispatch.gate

    @property
    def needs(self) -> str:
        return self.dispatch.tables.targets.describe(self.gate)

    @cached_property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(leaf.variant for leaf in self.leaves))

    @cached_property
    def synopses(self) -> list[Synopsis]:
        rows = ((v, [row for leaf in self.leaves if leaf.variant is v for row in leaf.rows]) for v in self.variants)
        return list(dict.fromkeys(synopsis(variant, found) for variant, found in rows))

    @property
    def definition(self) -> list[str]:
        macro, found = self.style.macro, self.signature
        template = _list("template <", [*found.template, f"bool Host = {macro}_HOST_PASS"], ">")
        return template + _list(f"{macro}_DEVICE {found.result} {self.name}(", found.declarations, ")")

    @property
    def prototype(self) -> list[str]:
        """The signature for a reader: without what only the compiler needs."""

        def plain(text: str) -> str:
            return text.replace("detail::", "").replace("/*", "").replace("*/", "")

        found = self.signature
        template = [plain(each) for each in found.template if not each.startswith("detail::if_")]
        call = _list(f"{plain(found.result)} {self.name}(", [plain(each) for each in found.declarations], ");")
        return (_list("template <", template, ">") if template else []) + call

    @property
    def needs_literal_twin(self) -> bool:
        """Whether compilers that cannot splice need a body of their own."""
        return any(case.spliced and case.everyday for case in self.dispatch.cases)

    def body(self, splicing: bool = True) -> Body:
        return self.dispatch.body(splicing)


@dataclass(frozen=True)
class Site:
    """One way to call one form."""

    form: Form
    wrapper: Wrapper
    leaf: Leaf
    header: str


@dataclass(frozen=True, eq=False)
class Function:
    """The wrappers that share a name."""

    name: str
    wrappers: tuple[Wrapper, ...]
    header: str  # as written in #include <...>
    macro: str
    available: str  # the macro's value

    @property
    def has_long_vectors(self) -> bool:
        operands = (each for wrapper in self.wrappers for leaf in wrapper.leaves for each in leaf.operands.values())
        return any(operand.count in LIST_LENGTHS for operand in operands)


@dataclass(frozen=True, eq=False)
class Lowered:
    instruction: Instruction
    header: str
    functions: tuple[Function, ...]

    @property
    def wrappers(self) -> list[Wrapper]:
        return [wrapper for function in self.functions for wrapper in function.wrappers]

    def all_sites(self) -> Iterator[Site]:
        """Every call of every form, those kept for compatibility too."""
        for function in self.functions:
            for wrapper in function.wrappers:
                for leaf in wrapper.leaves:
                    yield from (Site(Form(leaf.variant, row), wrapper, leaf, function.header) for row in leaf.rows)

    @cached_property
    def _first_sites(self) -> dict[tuple[Variant, Row], Site]:
        def rank(site: Site) -> int:
            calls = site.leaf.variant.calls
            return calls.index(site.leaf.call) if len(calls) > 1 and site.leaf.call in calls else 0

        return {(site.form.variant, site.form.row): site for site in sorted(self.all_sites(), key=rank, reverse=True)}

    def site(self, form: Form) -> Site:
        """The form's first call."""
        return self._first_sites[form.variant, form.row]


def lower(instruction: Instruction, style: Style) -> Lowered:
    groups: dict[tuple[str, ...], list[Leaf]] = {}
    for variant in instruction.variants:
        for leaf in leaves(variant):
            groups.setdefault((leaf.function, *map(kind, leaf.arguments)), []).append(leaf)
    by_name: dict[str, list[Wrapper]] = {}
    for (name, *_), group in groups.items():
        by_name.setdefault(name, []).extend(Wrapper(part, fixed, style) for part, fixed in _by_result(group))
    tables, stem = instruction.variants[0].tables, f"{style.prefix}/{instruction.stem}"
    functions = [
        Function(
            name,
            tuple(found),
            f"{stem}/{name}.cuh" if instruction.header == "split" else f"{stem}.cuh",
            f"{style.macro}_HAS_{name.upper().rstrip('_')}",
            availability.condition(tables.targets.join(wrapper.gate for wrapper in found), tables, style.macro),
        )
        for name, found in by_name.items()
    ]
    return Lowered(instruction, f"{stem}.cuh", tuple(functions))


def lower_all(instructions: Iterable[Instruction], style: Style) -> list[Lowered]:
    """Lowers each instruction, and refuses a name that two of them claim."""
    problems, lowered = Problems(), []
    owners: dict[str, Leaf] = {}
    for instruction in instructions:
        with problems.at(instruction.where):
            lowered.append(lower(instruction, style))
            tag_names = {tag.name for family in instruction.variants[0].tables.families.values() for tag in family.tags}
            for function in lowered[-1].functions:
                leaf = function.wrappers[0].leaves[0]
                if (owner := owners.setdefault(function.macro, leaf)) is not leaf:
                    other = f"{owner.variant.instruction} ({owner.call.where})"
                    problems.add(leaf.call.where, f"the C++ signatures of {function.name} are also claimed by {other}")
                elif function.name in tag_names:
                    problems.add(leaf.call.where, f"{function.name} is already the name of a tag")
    problems.raise_any()
    return lowered


def _by_result(group: list[Leaf]) -> list[tuple[list[Leaf], frozenset[int]]]:
    """Parts the leaves that return nothing from the others, if one tag of theirs can tell the overloads apart."""
    void, valued = ([leaf for leaf in group if (leaf.result is None) == wanted] for wanted in (True, False))
    for n, argument in enumerate(group[0].arguments if void and valued else ()):
        if isinstance(argument, Slot) and (family := argument.family):
            own, others = (
                {
                    family.by_spelling[Form(leaf.variant, row)[leaf.arguments[n].name]]
                    for leaf in part
                    for row in leaf.rows
                }
                for part in (void, valued)
            )
            if len(own) == 1 and own.isdisjoint(others):
                return [(valued, frozenset()), (void, frozenset([n]))]
    return [(group, frozenset())]


def _subject(members: Sequence[Leaf]) -> str:
    """What messages call the wrapper: the opcode's words that all its forms share."""
    if members[0].variant.is_snippet:
        return members[0].function
    opcodes = [
        "".join(
            part if isinstance(part, str) else ".?" for part in next(x for x in leaf.lines if x.opcode).opcode
        ).split(".")
        for leaf in members
    ]
    others = [set(words) for words in opcodes]
    return ".".join(word for word in opcodes[0] if word and "?" not in word and all(word in each for each in others))
