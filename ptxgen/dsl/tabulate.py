"""Specs as the tables that the Python packages read."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ptxgen import subset
from ptxgen.api.functions import Interface
from ptxgen.api.leaves import Leaf
from ptxgen.core import advice, derived, operands, syntax
from ptxgen.core.conditions import Row
from ptxgen.core.gates import Gate
from ptxgen.core.hazards import Hazard
from ptxgen.core.model import CARRY_FLAG, Call, Form, Instruction, Variant
from ptxgen.core.product import FAILED, Let, picker
from ptxgen.core.tables import Tables
from ptxgen.dsl.patterns import Notation, choices, either
from ptxgen.dsl.runtime import tables
from ptxgen.dsl.spelling import short_name
from ptxgen.errors import InputError

_ROLE_MODIFIERS = {"in": "", "out": "=", "inout": "+"}


def facts(shared: Tables) -> tables.Facts:
    targets, families = shared.targets, shared.families.values()
    return tables.Facts(
        {name: tables.Type(type_.name, type_.kind, type_.bits, type_.meaning) for name, type_ in shared.types.items()},
        operands.SPACES,
        {family.name: {short_name(family, tag): tag.spellings for tag in family.tags} for family in families},
        tuple(spelling for family in families for spelling in family.silent),
        {
            name: tables.Target(target.first, " ".join(other.name for other in targets.covered(target)))
            for name, target in targets.by_name.items()
        },
        {cuda: ptx for cuda, ptx in shared.toolkits.items() if cuda not in shared.compilers.unpublished},
    )


def first_words(instruction: Instruction) -> list[str]:
    """Those of its functions and opcodes, by which a package finds the module that it has to import."""
    found: set[str] = set()
    for variant in instruction.variants:
        starts = [instruction.name, *(call.name.text for call in variant.calls if call.name)]
        starts += [str(variant.lead.opcode[0])] if len(variant.statements) == 1 else []
        for word in {tables.first_word(start) for start in starts}:
            found.update(map(tables.first_word, _values_of(derived.Pattern(word), variant)))
    return sorted(found)


def _values_of(pattern: derived.Pattern, variant: Variant) -> set[str]:
    return {pattern.evaluate(form.__getitem__) for form in _samples(variant, pattern.names).values()}


def _samples(variant: Variant, columns: Sequence[str]) -> dict[str, Form]:
    """One form for each combination of values that the columns have, by its key in the tables."""
    known = [variant.product.columns[name] for name in columns if name in variant.product.columns]
    rows = dict(zip(map(picker(known), variant.rows), variant.rows, strict=True)) if known else {(): variant.rows[0]}
    return {" ".join(value or "none" for value in key): Form(variant, row) for key, row in rows.items()}


def _key(form: Form, columns: Sequence[str]) -> str:
    return " ".join(form[name] or "none" for name in columns)


def instruction(interface: Interface) -> tables.Instruction:
    source = interface.instruction
    leaves: dict[Variant, list[Leaf]] = {variant: [] for variant in source.variants}
    for _, leaf in interface.leaves():
        leaves[leaf.variant].append(leaf)
    gates: dict[str, tables.Gate] = {}
    # Neither DSL builds with -rdc or -G.
    hazards = {hazard.name: _hazard(hazard) for hazard in source.hazards if not hazard.flags}
    variants = [_Tabulator(subset.whole(variant)).table(own, gates, hazards) for variant, own in leaves.items() if own]
    return tables.Instruction(source.name, gates, hazards, variants)


def _hazard(hazard: Hazard) -> tables.Hazard:
    found = tables.Hazard(hazard.message, " ".join(hazard.targets), stops=hazard.stops, remote=hazard.remote)
    return found._replace(first=hazard.first or found.first, last=hazard.last or found.last)


class _Tabulator:
    def __init__(self, variant: Variant) -> None:
        self.variant, self.notation = variant, Notation(variant)
        self.pieces = list(syntax.everything(variant.statements))
        self.columns: dict[str, tables.Slot | tables.Let | tables.Lookup] = {}
        for name in self.notation.columns:
            if slot := variant.product.slots.get(name):
                self.columns[name] = tables.Slot(slot.values, slot.family.name if slot.family else "")
            elif name != CARRY_FLAG:
                self.columns[name] = self._let(variant.product.lets[name])

    def table(
        self, leaves: Sequence[Leaf], gates: dict[str, tables.Gate], hazards: Mapping[str, tables.Hazard]
    ) -> tables.Variant:
        """Adds the variant's gates to `gates`."""
        variant, condition = self.variant, self.notation.condition
        rules = [(condition(rule.when), condition(rule.then)) for rule in variant.product.rules]
        requires = [
            (when, self._gate(requirement.gate, gates))
            for requirement in variant.requirements
            if (when := condition(requirement.when)) != "never"
        ]
        concerning = [(condition(hazard.when), hazard.name) for hazard in variant.hazards if hazard.name in hazards]
        effect = self._computed("form.effect", ["effect"], lambda form: form.effect)
        concerning = [(when, name) for when, name in concerning if when != "never"]
        workarounds = {
            hazard.name: self._workaround(hazard)
            for hazard in variant.worked_around
            if hazard.name in hazards and any(hazard in variant.hazards_of(row) for row in variant.rows)
        }
        unrolled_by, bodies = self._bodies()
        return tables.Variant(
            variant.summary,
            effect,
            self.columns,
            [self._declaration(declaration) for declaration in variant.declarations.values()],
            bodies,
            list(self._calls(leaves)),
            [(when, then) for when, then in dict.fromkeys(rules) if when != "never" and then],
            list(dict.fromkeys(requires)),
            concerning,
            self._elementwise(effect),
            self._computed("form.carry_flag", [CARRY_FLAG], lambda form: form.carry_flag),
            unrolled_by,
            len(variant.statements) > 1 or bool(variant.lead.guard or variant.lead.repeat),
            variant.label or "",
            condition(variant.signless) if variant.signless else "never",
            workarounds,
        )

    def _workaround(self, hazard: Hazard) -> tables.Workaround:
        variant = self.variant
        rows = [row for row in variant.rows if hazard in variant.hazards_of(row)]
        other = _Tabulator(subset.with_rows(variant.worked_around[hazard], rows))
        unrolled_by, bodies = other._bodies()
        # The lengths of the locals may become columns, which then need a value in every row of the variant.
        declared = _Tabulator(subset.with_rows(variant.worked_around[hazard], variant.rows))
        declared.columns = self.columns
        own = variant.workarounds[hazard.name].locals.values()
        return tables.Workaround([declared._declaration(entry) for entry in own], bodies, unrolled_by)

    def _among_columns(self, wanted: Iterable[str]) -> tuple[str, ...]:
        chosen = set(wanted)
        return tuple(name for name in self.notation.columns if name in chosen and name in self.columns)

    def _let(self, let: Let) -> tables.Let | tables.Lookup:
        patterns = [(when, value) for when, value in let.cases if isinstance(value, derived.Pattern)]
        if len(patterns) == len(let.cases):
            cases: list[tuple[str, str]] = []
            for when, value in patterns:
                if (text := self.notation.condition(when)) != "never" and all(earlier for earlier, _ in cases):
                    cases.append((text, self.notation.pattern(value)))
            return tables.Let(tuple(cases))
        by, position = self._among_columns(let.names), self.variant.product.columns[let.name]
        values = {key: form.row[position] for key, form in _samples(self.variant, by).items()}
        return tables.Lookup(by, {key: "" if value.startswith(FAILED) else value for key, value in values.items()})

    def _computed(self, name: str, needed: Iterable[str], compute: Callable[[Form], str]) -> str:
        """A pattern for a value that depends on the columns `needed`. If it varies, it becomes the column `name`."""
        sources = set(needed)
        if CARRY_FLAG in sources and CARRY_FLAG in self.variant.product.lets:
            sources.update(self.variant.product.lets[CARRY_FLAG].names)
        by = self._among_columns(sources)
        values = {key: compute(form) for key, form in _samples(self.variant, by).items()}
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        if len(by) == 1 and all(key == value for key, value in values.items()):
            return f"<{by[0]}>"
        self.columns[name] = tables.Lookup(by, values)
        return f"<{name}>"

    def _gate(self, gate: Gate, gates: dict[str, tables.Gate]) -> str:
        targets = self.variant.tables.targets
        if (text := advice.needs(gate, self.variant.tables)) not in gates:
            spans = [
                tables.Span(span.target.name, span.ptx, span.until.name if span.until else "", span.alone)
                for span in targets.spans(gate)
            ]
            gates[text] = tables.Gate(spans, gate.removed)
        return text

    def _elementwise(self, effect: str) -> str:
        if self.variant.elementwise:
            return self.notation.condition(self.variant.elementwise)
        if self.variant.names_special_register:
            return "never"
        if effect.startswith("<"):
            return f"{effect[1:-1]}=pure"
        return "" if effect == "pure" else "never"

    def _declaration(self, declaration: operands.Declaration) -> tables.Declaration:
        name, pattern = declaration.name, self.notation.pattern
        length = ""
        if (count := declaration.count) and count.text.isidentifier():
            length = pattern(derived.Pattern(f"<{count.text}>"))
        elif count:
            resolve = self.variant.operand_of[name]
            # An optional operand's length can be computed only for the forms that have it.
            optional = name in self.variant.product.columns

            def length_in(form: Form) -> str:
                return "" if optional and not form[name] else str(resolve(form.row).count or "")

            length = self._computed(f"{name}.length", [*count.names, name], length_in)
        return tables.Declaration(
            name,
            declaration.role,
            pattern(declaration.body),
            declaration.doc,
            pattern(declaration.space) if declaration.space else None,
            length,
            pattern(declaration.default) if declaration.default else "",
            declaration.exact,
            pattern(declaration.elements) if declaration.elements else "",
            any(isinstance(piece, syntax.Hole) and piece.name == name for piece in self.pieces),
        )

    def _needs_analysis(self) -> bool:
        """Whether the statements, or what they do with their operands, may differ with the operands' shapes."""
        first, *others = self.variant.statements
        indexed = any(isinstance(piece, syntax.Use) and piece.index and piece.index.names for piece in self.pieces)
        return bool(others or first.guard or first.repeat or first.uses or indexed)

    def _bodies(self) -> tuple[tuple[str, ...], dict[str, tables.Body]]:
        """The fewest columns that decide the body, and the body for their values."""
        by = self._among_columns(self.variant.shaping) if self._needs_analysis() else ()
        bodies = [(form, self._body(form)) for form in _samples(self.variant, by).values()]
        for column in by:
            fewer = tuple(name for name in by if name != column)
            merged = {_key(form, fewer): body for form, body in bodies}
            if all(merged[_key(form, fewer)] == body for form, body in bodies):
                by = fewer
        return by, {_key(form, by): body for form, body in bodies}

    def _body(self, sample: Form) -> tables.Body:
        statement, declared = sample.statement(), self.variant.declarations
        return tables.Body(
            tuple(self.notation.lines(sample)),
            {
                name: constraint.modifiers
                for name, constraint in statement.constraints.items()
                if constraint.modifiers != _ROLE_MODIFIERS[statement.operands[name].role]
            },
            tuple(name for name, operand in statement.operands.items() if operand.role != declared[name].role),
        )

    def _calls(self, leaves: Sequence[Leaf]) -> Iterator[tables.Call]:
        by_call: dict[int, list[Leaf]] = {}
        for leaf in leaves:
            by_call.setdefault(id(leaf.call), []).append(leaf)
        calls = self.variant.calls
        for own in sorted(by_call.values(), key=lambda own: (*calls, own[0].call).index(own[0].call)):
            call = own[0].call
            others = () if call in calls else calls  # the naming rule takes the forms that no call does
            by, functions = self._functions(call, own)
            yield tables.Call(
                by,
                functions,
                self.notation.condition(call.when),
                either(self.notation.condition(other.when) for other in others),
                self._among_columns(own[0].tags),
                call.arguments and tuple(name for name in call.arguments if name in self.variant.declarations),
            )

    def _functions(self, call: Call, leaves: Sequence[Leaf]) -> tuple[tuple[str, ...], dict[str, str]]:
        """The columns that decide the function, and their values for each function."""
        variant = self.variant
        if call.name:
            deciding = set(call.name.names)
        else:
            opcode = list(syntax.walk(variant.lead.opcode))
            deciding = {piece.name for piece in opcode if isinstance(piece, syntax.Hole)}
            deciding |= {name for piece in opcode if isinstance(piece, syntax.Optional) for name in piece.switches}
            deciding -= leaves[0].tags
        for by in (self._among_columns(deciding), self._among_columns(deciding | variant.shaping)):
            key = picker(variant.product.columns[name] for name in by)
            keys: dict[str, dict[Row, None]] = {}
            for leaf in leaves:
                keys.setdefault(tables.function_name(leaf.function), {})[key(leaf.form.row)] = None
            if len({found for own in keys.values() for found in own}) == sum(map(len, keys.values())):
                return by, {name: ", ".join(_boxes(list(own))) for name, own in keys.items()}
        raise InputError.of("the modifiers do not tell this call's functions apart; name them with 'call'", call.where)


def _boxes(keys: Sequence[Row]) -> Iterator[str]:
    """The keys as a few products, such as `rn f32|f64` for `rn f32` and `rn f64`."""
    columns = [dict.fromkeys(column) for column in zip(*keys, strict=True)]
    if math.prod(map(len, columns)) == len(keys):
        yield " ".join(map(choices, columns))
        return
    heads: dict[tuple[Row, ...], list[str]] = {}
    for head in columns[0]:
        heads.setdefault(tuple(key[1:] for key in keys if key[0] == head), []).append(head)
    for tails, group in heads.items():
        yield from (f"{choices(group)} {rest}" for rest in _boxes(tails))
