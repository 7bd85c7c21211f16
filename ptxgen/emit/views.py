"""What the docs and `show` say about an instruction."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ptxgen.cxx.tags import listing
from ptxgen.cxx.wrappers import Lowered, Wrapper
from ptxgen.spec.model import Variant
from ptxgen.spec.operands import Operand
from ptxgen.spec.synopsis import synopsis

MAX_SIGNATURES = 12


@dataclass(frozen=True)
class Part:
    """One variant."""

    summary: str
    syntax: list[str]
    rules: list[tuple[str, str]]
    signatures: list[str]
    more: list[str]  # functions whose signatures are like one that is shown
    availability: list[tuple[str, str]]


@dataclass(frozen=True)
class View:
    parts: list[Part]
    operands: list[tuple[str, str, str]]


def view(lowered: Lowered, group: str | None = None) -> View:
    variants = [each for each in lowered.instruction.variants if group in (None, each.group)]
    operands: dict[tuple[str, str], list[Operand]] = {}
    for leaf in (leaf for wrapper in lowered.wrappers for leaf in wrapper.leaves if leaf.variant in variants):
        for operand in leaf.operands.values():
            if operand.role != "local":
                operands.setdefault((operand.name, operand.doc), []).append(operand)
    parts = [
        _part(each, [w for w in lowered.wrappers if each in w.variants], lowered.instruction.summary)
        for each in variants
    ]
    return View(parts, [(name, _describe(found), doc) for (name, doc), found in operands.items()])


def _part(variant: Variant, wrappers: Sequence[Wrapper], summary: str) -> Part:
    shown = list(wrappers)
    if len(shown) > MAX_SIGNATURES:
        alike: dict[object, Wrapper] = {}
        for wrapper in wrappers:
            alike.setdefault(re.sub(r"[0-9]+", "", str(wrapper.signature.declarations)), wrapper)
        shown = list(alike.values())[: 2 * MAX_SIGNATURES]
    listed = {wrapper.name for wrapper in shown}
    more = list(dict.fromkeys(wrapper.name for wrapper in wrappers if wrapper.name not in listed))
    rules = [
        ("" if rule.when.text == "always" else rule.when.text, rule.then.text)
        for rule in variant.product.rules
        if rule.where != variant.where and _matters(variant, rule.names)
    ]
    return Part(
        "" if variant.summary == summary else variant.summary,
        synopsis(variant, variant.rows).lines,
        rules,
        [line for wrapper in shown for line in ["", *wrapper.prototype]][1:],
        more,
        _availability(variant),
    )


def _matters(variant: Variant, names: list[str]) -> bool:
    return sum(name in variant.product.columns for name in set(names)) >= min(2, len(set(names)))


def _availability(variant: Variant) -> list[tuple[str, str]]:
    targets = variant.tables.targets
    samples = dict(zip(map(variant.gates_of, variant.rows), variant.rows, strict=True)).values()
    base = targets.join(map(variant.gate_of, samples))
    table = [("", targets.describe(base))]
    distinct = variant.reads([term.name for each in variant.requirements for term in each.when.terms])
    rows = dict(zip(map(distinct, variant.rows), variant.rows, strict=True)).values()
    for each in variant.requirements:
        if (gate := targets.meet((base, each.gate))) != base and any(map(variant.test(each.when), rows)):
            table.append((each.when.text, targets.describe(gate)))
    return list(dict.fromkeys(table))


def _describe(found: Sequence[Operand]) -> str:
    first = found[0]
    types = listing(f"`{name}`" for name in dict.fromkeys(each.type.name for each in found if each.type))
    if first.role == "tie":
        return "any registers"
    if first.role == "imm":
        spans = dict.fromkeys(span for each in found for span in each.allowed)
        said = (f"{s[0]}" + f" to {s[-1]}" * (len(s) > 1) + f" in steps of {s.step}" * (s.step > 1) for s in spans)
        return f"immediate: {listing(said)}"
    role = {"out": "output: ", "inout": "input and output: "}.get(first.role, "")
    if first.space:
        return (
            f"{role}{listing(dict.fromkeys(each.space for each in found if each.space))} address"
            + f" of {types}" * bool(types)
        )
    counts = sorted({each.count for each in found if each.count})
    lengths = f"{counts[0]} to {counts[-1]}" if len(counts) > 4 else listing(map(str, counts))
    return role + types + f", array of {lengths}" * bool(counts)
