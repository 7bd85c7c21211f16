"""Decides which calls are run, with which immediates and rows, and says why the other opcodes are not."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from random import Random

from ptxgen.core.gates import Version
from ptxgen.core.model import Form, Instruction, Substitute, Variant
from ptxgen.core.operands import Operand
from ptxgen.core.references import Case
from ptxgen.cxx.fallbacks import AsIf
from ptxgen.cxx.lowering import Lowered, Site
from ptxgen.run import rows
from ptxgen.run.bundle import WARP, Sweep
from ptxgen.run.rows import Recipe
from ptxgen.spec.references import CONSTANTS, LANE

# An instruction with few forms gets more of both for each form.
ROWS_PER_INSTRUCTION, FEWEST_ROWS, MOST_ROWS = 32768, 64, 512
KERNELS_FOR_IMMEDIATES, MOST_IMMEDIATES = 512, 32
CONSTANT_CALLS_PER_INSTRUCTION, FEWEST_CONSTANT_CALLS, MOST_CONSTANT_CALLS = 4096, 2, 96
THOROUGH = 8  # multiplies the rows and the constant calls

# Why an opcode has no kernel. Where its forms have different reasons, the earliest counts.
NOT_SAMPLED = "not in the sample"
NO_FORMAT = "references cannot compute with its number format"
ASSUMED_AWAY = "its reference assumes it away"
NO_REFERENCE = "no reference or case"
WHOLE_WARP = "a whole warp has to make the same call"
NEWER_TOOLKIT = "needs a newer toolkit"
OTHER_GPU = "needs another GPU"
_REASONS = (NOT_SAMPLED, NO_FORMAT, ASSUMED_AWAY, NO_REFERENCE, WHOLE_WARP, NEWER_TOOLKIT, OTHER_GPU)


@dataclass(frozen=True)
class Trial:
    """One call with its immediates, which becomes one kernel."""

    site: Site
    immediates: dict[str, int]
    recipe: Recipe
    substitute: Substitute | None = None  # what is run in the form's place: by the wrapper, or beside the form
    as_if: AsIf | None = None  # the build in which the wrapper takes it
    native: Form | None = None  # what it is run beside ...
    sweep: Sweep | None = None  # ... and on which inputs


@dataclass
class Selection:
    trials: list[Trial] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # the reason for each opcode
    idle_cases: list[Case] = field(default_factory=list)  # those that fit no form on any target


def select(
    lowered: Lowered,
    target: str,
    ptx: Version,
    sample: int | None = None,
    thorough: bool = False,
    constants: bool = False,
) -> Selection:
    """`sample` keeps that many calls of each variant, and more if none of those can be run.

    With `constants`, some rows of each kernel get constant operands.
    """
    instruction, rng = lowered.instruction, Random(lowered.instruction.name)
    reasons: dict[str, set[str]] = {}
    runnable: dict[Variant, list[Site]] = {}
    idle = list(instruction.cases)
    for site in lowered.all_sites():
        cases = cases_of(instruction, site)
        idle = [case for case in idle if case not in cases]
        reason = _obstacle(site.form, cases, target, ptx)
        if constants and not reason and _takes_whole_warp(site.form):
            reason = WHOLE_WARP
        reasons.setdefault(site.form.opcode, set()).add(reason or NOT_SAMPLED)
        if not reason:
            runnable.setdefault(site.form.variant, []).append(site)
    total = max(sum(map(len, runnable.values())), 1)
    tries = min(max(KERNELS_FOR_IMMEDIATES // total, 1), MOST_IMMEDIATES)
    chosen = Selection(idle_cases=idle)
    recipes: dict[Recipe, Recipe] = {}
    for sites in runnable.values():
        first = len(chosen.trials)
        for place, site in enumerate(rng.sample(sites, len(sites)) if sample else sites):
            if sample and place >= sample and len(chosen.trials) > first:
                break
            sets = list(immediate_sets(site, cases_of(instruction, site), rng, min(tries, sample or tries)))
            count = min(max(ROWS_PER_INSTRUCTION // total // len(sets) // WARP * WARP, FEWEST_ROWS), MOST_ROWS)
            calls = min(
                max(CONSTANT_CALLS_PER_INSTRUCTION // total // len(sets), FEWEST_CONSTANT_CALLS), MOST_CONSTANT_CALLS
            )
            scale = THOROUGH if thorough else 1
            for immediates, cases in sets:
                recipe = recipe_of(site, immediates, cases, count * scale)
                if constants:
                    recipe = replace(recipe, constant_calls=calls * scale)
                recipe = recipes.setdefault(recipe, recipe)
                recipe = recipe.judging
                if recipe.reference or recipe.cases:
                    chosen.trials.append(Trial(site, immediates, recipe))
                else:
                    reasons[site.form.opcode] = {NO_FORMAT if recipe.opaque else ASSUMED_AWAY}
    planned = {trial.site.form.opcode for trial in chosen.trials}
    chosen.left_out = {
        opcode: min(found, key=_REASONS.index) for opcode, found in reasons.items() if opcode not in planned
    }
    # Calls that share their rows, or else their header, should meet in a batch.
    order = {recipe: number for number, recipe in enumerate(recipes)}
    chosen.trials.sort(key=lambda trial: (trial.site.header, order.get(trial.recipe, 0)))
    return chosen


def label(form: Form, substitute: Substitute) -> str:
    """What reports call a substitute, such as `bmsk.wrap.b32 from sm_35 with PTX 3.1`."""
    target, ptx = substitute.gate.entries[0]
    return f"{form.id} from {target} with PTX {ptx}"


def _obstacle(form: Form, cases: list[Case], target: str, ptx: Version) -> str | None:
    if target not in form.gate.versions:
        return OTHER_GPU
    if not form.gate.allows(target, ptx):
        return NEWER_TOOLKIT
    return None if form.variant.reference or cases else NO_REFERENCE


def _takes_whole_warp(form: Form) -> bool:
    return form.effect == "collective" or "sync" in form.variant.product.fixed


def cases_of(instruction: Instruction, site: Site) -> list[Case]:
    """Those whose condition the form meets, and whose operands it has."""
    operands = site.leaf.operands
    return [
        case
        for case in instruction.cases
        if all(name == LANE or (name in operands and operands[name].role != "out") for name in case.inputs)
        and all(name in operands for name in case.outputs)
        and site.form.variant.test(case.when)(site.form.row)
        and all(_allows(operand, rows.immediate(case, operand)) for operand in _of_role(site, "imm"))
    ]


def _of_role(site: Site, *roles: str) -> list[Operand]:
    return [operand for operand in site.leaf.operands.values() if operand.role in roles]


def _allows(operand: Operand, value: int) -> bool:
    return any(value in span for span in operand.allowed)


def immediate_sets(
    site: Site, cases: list[Case], rng: Random, tries: int
) -> Iterator[tuple[dict[str, int], list[Case]]]:
    """The values that the cases give, and seeded ones for the reference."""
    operands = _of_role(site, "imm")
    sets: dict[tuple[int, ...], list[Case]] = {}
    for case in cases:
        sets.setdefault(tuple(rows.immediate(case, operand) for operand in operands), []).append(case)
    for _ in range(tries if site.form.variant.reference else 0):
        sets.setdefault(tuple(rng.choice(rng.choice(operand.allowed)) for operand in operands), [])
    for values, own in sets.items():
        yield {operand.name: value for operand, value in zip(operands, values, strict=True)}, own


def recipe_of(site: Site, immediates: dict[str, int], cases: list[Case], count: int) -> Recipe:
    form, variant = site.form, site.form.variant
    programs = [program for program in (variant.reference, variant.inputs) if program]
    read = {name for program in programs for name in program.reads} - site.leaf.operands.keys() - set(CONSTANTS)
    own = {name for program in programs for name in program.assigns} - variant.product.columns.keys()
    modifiers = {name: form[name] for name in sorted(read - own)}
    known: tuple[tuple[str, str | int], ...] = (*modifiers.items(), *immediates.items())
    operands = tuple(_of_role(site, "in", "out", "inout"))
    expected = tuple(
        expectation for expectation in form.expectations if expectation.is_about_numbers or expectation.elements
    )
    return Recipe(operands, known, variant.reference, variant.inputs, tuple(cases), count, expected=expected)
