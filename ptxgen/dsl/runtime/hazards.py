"""What a call does where its toolkit gets the form wrong: it takes the workaround, is refused, or draws a warning."""

from __future__ import annotations

import os

from .choice import Choice
from .tables import Facts, Hazard, PtxError, holds
from .targets import Build
from .values import Value


def mended(choice: Choice, build: Build, facts: Facts) -> tuple[Choice, list[str]]:
    """What to emit, and the warnings."""
    form, warnings = choice.form, []
    for when, name in form.variant.hazards:
        hazard, switch = form.instruction.hazards[name], f"PTXGEN_ALLOW_{name.upper()}"
        if not (holds(when, form.row) and _hits(hazard, choice, build)):
            continue
        if switch in os.environ or "PTXGEN_ALLOW_ALL_HAZARDS" in os.environ:
            continue
        message = f"{name}: {form.opcode}: {hazard.message}"
        if hazard.stops:
            raise PtxError(f"{message} Set the environment variable {switch} to accept this.")
        if workaround := form.variant.workarounds.get(name):
            choice = choice._replace(form=form.restated(workaround, facts))
        else:
            warnings.append(message)
    return choice, warnings


def _hits(hazard: Hazard, choice: Choice, build: Build) -> bool:
    address = choice.given.get(hazard.remote)
    if isinstance(address, Value) and address.kind.space in ("global", "shared"):
        return False
    return build.target in hazard.targets.split() and hazard.first <= build.toolkit <= hazard.last
