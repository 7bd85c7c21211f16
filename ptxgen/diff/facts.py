"""What callers can rely on in each form, in a shape that does not depend on how its spec is laid out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ptxgen.cxx.leaves import Leaf, kind, leaves
from ptxgen.errors import Invalid, located
from ptxgen.match import operands
from ptxgen.spec import syntax
from ptxgen.spec.model import Form, Instruction, Part, Ref, Variant
from ptxgen.spec.operands import Operand
from ptxgen.spec.product import Slot


@dataclass(frozen=True, eq=False)
class Signature:
    """The C++ side of forms that differ only in their tags."""

    leaf: Leaf
    key: str  # the function and the types of its arguments and result, without any names
    wiring: str  # the statement's operands, with each argument's position for its name

    def __str__(self) -> str:
        def show(operand: Operand) -> str:
            default = f" = {operand.default}" * (operand.default is not None)
            return f"{operands.describe(operand)}{'&' * kind(operand).endswith('reference')} {operand.name}{default}"

        arguments = (show(each) if isinstance(each, Operand) else each.name for each in self.leaf.arguments)
        result = operands.describe(self.leaf.result) if self.leaf.result else "void"
        return f"{result} {self.leaf.function}({', '.join(arguments)})"


CallKey = tuple[str, tuple[str, ...]]  # a signature's key, and the tag objects passed


class Facts(NamedTuple):
    form: Form
    id: str
    opcode: str
    effect: str
    calls: dict[CallKey, Signature]


def of_forms(instruction: Instruction | None) -> dict[str, Facts]:
    """By form id."""
    found: dict[str, Facts] = {}
    for variant in instruction.variants if instruction else ():
        with located(variant.where):
            by_row = {each.form.row: each for each in without_calls(variant)}
            for each in by_row.values():
                if (other := found.setdefault(each.id, each)) is not each:
                    raise Invalid(f"the form {each.id} is also specified at {other.form.variant.where}")
            for leaf in leaves(variant):
                signature = _signature(leaf)
                for row, tags in zip(leaf.rows, _tags(leaf), strict=True):
                    by_row[row].calls[signature.key, tags] = signature
    return found


def without_calls(variant: Variant) -> Iterator[Facts]:
    """Each piece of an id is spelled once for each of its values, which is many times faster than `Form.id`."""
    rows, columns = variant.rows, []
    for piece in (*variant.lead.opcode, None):
        names = set(variant.unspelled) if piece is None else _names(variant, piece)
        keys = list(map(variant.reads(names), rows))
        texts = {key: _text(Form(variant, row), piece) for key, row in dict(zip(keys, rows, strict=True)).items()}
        columns.append(map(texts.__getitem__, keys))
    start, effect = f"{variant.instruction}:" * variant.is_snippet, variant.product.columns["effect"]
    for row, opcode, end in zip(rows, map("".join, zip(*columns[:-1], strict=True)), columns[-1], strict=True):
        yield Facts(Form(variant, row), start + opcode + end, opcode, row[effect], {})


def _names(variant: Variant, piece: syntax.Piece) -> set[str]:
    names = {each.name for each in syntax.walk((piece,)) if isinstance(each, syntax.Hole)}
    names.update(getattr(piece, "switches", ()))
    return names.union(*(variant.declarations[name].names for name in names if name in variant.declarations))


def _text(form: Form, piece: syntax.Piece | None) -> str:
    """A piece of the opcode, or with None what the id has after the opcode."""
    if piece is None:
        return "".join(form.id.partition("+")[1:])
    parts = form.fill((piece,), form.variant.product.lookup(form.row))
    return "".join(str(part.operand.sample if isinstance(part, Ref) else part) for part in parts)


def _tags(leaf: Leaf) -> Iterator[tuple[str, ...]]:
    """The tag objects of each row. Hints may come in any order."""
    slots = [each for each in leaf.arguments if not isinstance(each, Operand)]
    slots += sorted(leaf.hints, key=lambda slot: slot.family.name if slot.family else "")
    columns = []
    for slot in slots:
        assert slot.family
        tags, index = slot.family.by_spelling, leaf.variant.product.columns[slot.name]
        columns.append([row[index] and tags[row[index]].name for row in leaf.rows])
    return (tuple(filter(None, tags)) for tags in (zip(*columns, strict=True) if columns else [()] * len(leaf.rows)))


def _signature(leaf: Leaf) -> Signature:
    def shape(operand: Operand) -> str:
        name = operand.type.name if operand.type else ""
        return f"{kind(operand)} {name} {operand.count} {operand.space} {operand.exact}"

    arguments = [shape(each) if isinstance(each, Operand) else "tag" for each in leaf.arguments]
    key = f"{shape(leaf.result) if leaf.result else ''} {leaf.function}({','.join(arguments)})"
    return Signature(leaf, key, _wiring(leaf))


def _wiring(leaf: Leaf) -> str:
    lines = leaf.lines
    if len(lines) > 1:  # every tag stays open, whether or not it has several values
        lines = leaf.form.lines(
            frozenset(each.name for each in (*leaf.arguments, *leaf.hints) if isinstance(each, Slot))
        )
    places = {each.name: f"${n}" for n, each in enumerate(leaf.arguments) if isinstance(each, Operand)}
    places |= {leaf.result.name: "$result"} if leaf.result else {}

    def text(part: Part) -> str:
        if not isinstance(part, Ref):
            return part if isinstance(part, str) else "?"
        return places.setdefault(part.operand.name, f"$local{len(places)}") + f"[{part.index}]" * (
            part.index is not None
        )

    parts = lines[0].guard + lines[0].operands if len(lines) == 1 else [p for line in lines for p in line.parts]
    return "".join(map(text, parts)).replace(" ", "")


def prose(instruction: Instruction) -> dict[str, object]:
    """What only readers and `verify` see, by the name that a report gives it."""

    def words(text: str) -> str:
        return " ".join(text.split())

    variants = instruction.variants
    declarations = [each for variant in variants for each in variant.declarations.values()]
    return {
        "summary": {instruction.summary, *(variant.summary for variant in variants)},
        "description": words(instruction.description),
        "pitfalls": set(map(words, instruction.pitfalls)),
        "hazards": [(hazard.name, hazard.harm, hazard.when.text, hazard.message) for hazard in instruction.hazards],
        "example": words(instruction.example),
        "manual links": set(instruction.manual),
        "operand names or descriptions": {(each.name, each.doc) for each in declarations},
        "docs fragments": {variant.group for variant in variants},
        "ptxas exceptions": {
            (each.kind, each.when.text, each.releases, words(each.reason)) for each in instruction.deviations
        },
    }
