"""A few Python calls of an instruction, for `show` and the docs."""

from __future__ import annotations

from dataclasses import dataclass

from ptxgen.cxx.lowering import Lowered, Site
from ptxgen.dsl.spelling import python_call
from ptxgen.spec.model import Form, Variant

MOST_VARIANTS = 8


@dataclass(frozen=True)
class Examples:
    lines: list[str]  # Python, with the opcode of each call in a comment before it
    languages: str  # a sentence that says which kernel languages have the instruction


def of(lowered: Lowered) -> Examples:
    """One call for each variant: of its last form, which has more modifiers to show than its first."""
    sites: dict[Variant, Site] = {}
    for function in lowered.functions:
        for wrapper in function.wrappers:
            for leaf in wrapper.leaves:
                if leaf.variant not in sites or sites[leaf.variant].wrapper.name == wrapper.name:
                    sites[leaf.variant] = Site(Form(leaf.variant, leaf.rows[-1]), wrapper, leaf, function.header)
    shown = [sites[variant] for variant in lowered.instruction.variants if variant in sites][:MOST_VARIANTS]
    lines = [line for site in shown for line in (f"# {_title(site.form)}", python_call(site).statement())]
    return Examples(lines, _languages(lowered))


def _title(form: Form) -> str:
    return form.id if len(form.variant.statements) > 1 or form.variant.is_snippet else form.opcode


def _languages(lowered: Lowered) -> str:
    found = set()
    for variant in lowered.instruction.variants:
        key = variant.reads([term.name for term in variant.elementwise.terms] if variant.elementwise else ["effect"])
        samples = dict(zip(map(key, variant.rows), variant.rows, strict=True)).values()
        found |= {Form(variant, row).is_elementwise for row in samples}
    if found == {True}:
        return "CuTe DSL, Triton and Gluon have every form."
    if found == {False}:
        return "CuTe DSL and Gluon have every form. Triton has none, since it may run one for each copy of an element."
    return "CuTe DSL and Gluon have every form. Triton has those that may run once for each copy of an element."
