"""The headers under `generic/`, for the instructions whose specs ask for a generic call."""

from __future__ import annotations

from collections.abc import Iterator

from ptxgen.cxx import generic
from ptxgen.cxx.lowering import Lowered
from ptxgen.emit.files import Renderer
from ptxgen.emit.tree import File


def files(lowered: Lowered, renderer: Renderer) -> Iterator[File]:
    instruction, prefix = lowered.instruction, renderer.style.prefix
    if not instruction.generic:
        return
    choices = generic.choices(lowered)
    yield renderer.header("cuda/generic_words.cuh.j2", f"{prefix}/detail/generic.cuh")  # the same from every spec
    yield renderer.header(
        "cuda/generic.cuh.j2",
        f"{prefix}/generic/{instruction.stem}.cuh",
        instruction.source,
        instruction=instruction,
        choices=choices,
        words=generic.declared_words(choices),
    )
