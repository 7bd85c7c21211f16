"""What makes a well-formed spec wrong: typos in conditions, unused declarations, impossible effects."""

from __future__ import annotations

from collections.abc import Sequence

from ptxgen.core import syntax, waits
from ptxgen.core.conditions import Condition, Row
from ptxgen.core.expects_syntax import SURROUNDINGS
from ptxgen.core.lines import Line, Ref
from ptxgen.core.model import CARRY_FLAG, EFFECTS, Form, Instruction, Variant
from ptxgen.core.operands import Declaration
from ptxgen.core.product import FAILED, Slot
from ptxgen.errors import InputError, Location, Problems, unknown
from ptxgen.spec import fallbacks, layouts, references, workarounds

MAX_COMBINATIONS = 1_000_000  # of one spec, before its rules
MAX_FORMS = 50_000  # of one spec, after its rules
# Forms that differ in more than tags each need an asm statement, and those take the memory. This size renders in 2 GB.
MAX_SIZE = 1_000_000  # the registers of all statements of one spec, with `STATEMENT_SIZE` more for each statement
STATEMENT_SIZE = 16
_ROLES = ("in", "out", "inout")


def instruction(
    built: Instruction, conditions: Sequence[tuple[Condition, Location]], declared: Sequence[Slot | Declaration]
) -> None:
    total = 0
    for variant in built.variants:
        if (total := total + variant.product.size) > MAX_COMBINATIONS:
            message = (
                f"the modifiers multiply to {total:,} combinations, past the limit of {MAX_COMBINATIONS:,} for a spec"
            )
            raise InputError.of(message, variant.where)
    problems = Problems()
    _names(built, conditions, problems)
    used = {slot.where for variant in built.variants for slot in variant.product.slots.values()}
    used |= {operand.where for variant in built.variants for operand in variant.declarations.values()}
    for workaround in (found for variant in built.variants for found in variant.workarounds.values()):
        used |= {operand.where for operand in workaround.locals.values()}
    for entry in declared:
        if entry.where not in used:
            kind = "modifier" if isinstance(entry, Slot) else "operand"
            problems.add(entry.where, f"the {kind} {entry.name!r} is declared and never used")
    problems.raise_any()
    _count_forms(built)
    size = 0
    for variant in built.variants:
        with problems.at(variant.where):
            size += _rows(variant, problems)
        if size > MAX_SIZE:
            message = f"the asm statements have a size of {size:,}, past the limit of {MAX_SIZE:,} for a spec"
            problems.add(variant.where, f"{message}; make some modifiers tags, or part it into several instructions")
            break
    layouts.check_uses(built, problems)
    for hazard in built.variants[0].hazards:
        if hazard not in built.hazards:
            problems.add(hazard.where, f"no form meets the condition of the hazard {hazard.name!r}")
    problems.raise_any()
    for variant in built.variants:
        workarounds.check(variant)
        for row in variant.rows if variant.expects else ():
            variant.expectations_of(row)  # refuses a test that cannot be made
        for form in variant.forms if any(fact.kind == "tries" for fact in variant.protocol) else ():
            waits.of(form)  # refuses a form that cannot be watched
    fallbacks.check(built.variants)


def _count_forms(built: Instruction) -> None:
    if (total := sum(len(variant.rows) for variant in built.variants)) > MAX_FORMS:
        largest = max(built.variants, key=lambda variant: len(variant.rows))
        raise InputError.of(
            f"the rules leave {total:,} forms, past the limit of {MAX_FORMS:,} for a spec; "
            "add rules that exclude illegal forms, or part the spec into several instructions",
            largest.where,
        )


def _names(built: Instruction, conditions: Sequence[tuple[Condition, Location]], problems: Problems) -> None:
    products = [variant.product for variant in built.variants]
    derived = {name for product in products for name in product.lets}
    names = {name for product in products for name in (*product.columns, *product.fixed)}
    operands = {name for variant in built.variants for name in variant.declarations}
    for condition, where in conditions:
        for term in condition.terms:
            values = {v for product in products if term.name in product.slots for v in product.slots[term.name].values}
            if term.name not in names:
                problems.add(where, unknown("modifier", term.name, names))
            elif term.name not in derived and isinstance(term.values, frozenset):
                for value in sorted(term.values - values - {""}):
                    problems.add(where, unknown(f"{term.name} value", value, values - {""}))
    for program in {program for variant in built.variants for program in (variant.reference, variant.inputs)}:
        if program:
            with problems.at():
                references.check_names(program, names | operands)
    for case in built.cases:
        for name in {*case.inputs.keys() - {references.LANE}, *case.outputs} - operands:
            problems.add(case.where, unknown("operand", name, operands))
    for variant in built.variants:
        for let in (*variant.product.lets.values(), *built.layouts):
            for name in {name for _, value in let.cases for name in value.names} - names:
                problems.add(let.where, unknown("modifier", name, names))
        for entry in variant.expects:
            for name in set(entry.names) - names - operands - set(SURROUNDINGS):
                problems.add(entry.where, unknown("operand", name, operands))
        for call in variant.calls:
            for name in {*(call.name.names if call.name else ()), *(call.arguments or ())} - names - operands:
                problems.add(call.where, unknown("modifier or operand", name, names | operands))


def _rows(variant: Variant, problems: Problems) -> int:
    """Checks them, and gives the size of their asm statements."""
    product = variant.product
    if not variant.rows:
        problems.add(variant.where, "the rules exclude every form of this variant")
        return 0
    pieces = list(syntax.everything(variant.statements))
    shown = {piece.name for piece in pieces if isinstance(piece, syntax.Hole)}
    for let in product.lets.values():
        for value in sorted({row[product.columns[let.name]] for row in variant.rows}):
            if value.startswith(FAILED) and let.name in shown | {"effect"}:
                problems.add(let.where, value[1:])
            elif let.name == "effect" and value not in EFFECTS:
                problems.add(let.where, unknown("effect", value, EFFECTS))
            elif let.name == CARRY_FLAG and value not in ("", *_ROLES):
                problems.add(let.where, unknown("use of the carry flag", value, _ROLES))
    if problems.found:
        return 0
    shaping = variant.shaping | {"effect"}
    written_out = variant.reads(shaping | {slot.name for slot in product.slots.values() if not slot.family})
    statements = dict(zip(map(written_out, variant.rows), variant.rows, strict=True)).values()
    shapes: dict[Row, list[Row]] = {}
    for shape, row in zip(map(variant.reads(shaping), statements), statements, strict=True):
        shapes.setdefault(shape, []).append(row)
    size = 0
    for rows in shapes.values():
        lines = (form := Form(variant, rows[-1])).lines()
        size += len(rows) * (STATEMENT_SIZE + _registers(lines))
        if mistake := _impossible_effect(form, lines):
            problems.add(product.lets["effect"].where, mistake)
            break
        if mistake := _misplaced_destination(form, lines):
            problems.add(variant.lead.where, mistake)
            break
    for row in variant.gate_samples:
        if not variant.gate_of(row).entries:
            problems.add(variant.where, f"no target meets all requirements of {Form(variant, row).opcode}")
            break
    return size


def _registers(lines: Sequence[Line]) -> int:
    references = (part for line in lines for part in line.parts if isinstance(part, Ref))
    return sum((reference.operand.count or 1) if reference.index is None else 1 for reference in references)


def _misplaced_destination(form: Form, lines: Sequence[Line]) -> str | None:
    """PTX puts what an instruction writes before what it reads."""
    if len(form.variant.statements) > 1:
        return None  # matching against the catalogue judges these
    operands = [part.operand for line in lines for part in line.operands if isinstance(part, Ref)]
    outputs = [operand.name for operand in operands if operand.role == "out"]
    if outputs and operands[0].role == "in":
        return f"the destination {operands[0].name!r} is an input, and nothing writes the output {outputs[0]!r}"
    return None


def _impossible_effect(form: Form, lines: Sequence[Line]) -> str | None:
    parts = [part for line in lines for part in line.parts]
    if form.effect != "memory" and any(isinstance(part, str) and "[" in part for part in parts):
        return f"{form.opcode} addresses memory, so its effect is 'memory', not {form.effect!r}"
    if form.effect != "pure":
        return None
    if "sync" in form.variant.product.fixed:
        return f"{form.opcode} synchronises threads, so it cannot be 'pure'"
    if not any(isinstance(part, Ref) and part.operand.role in ("out", "inout") for part in parts):
        return f"{form.opcode} has no result, so a 'pure' effect would let the compiler drop it"
    return None
