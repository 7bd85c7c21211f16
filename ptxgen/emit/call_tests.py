"""The headers under `has/`, one for each instruction."""

from __future__ import annotations

from ptxgen.cxx import call_tests, layout
from ptxgen.cxx.lowering import Lowered
from ptxgen.emit.files import Renderer
from ptxgen.emit.tree import File


def support(renderer: Renderer) -> File:
    return renderer.header("cuda/has.cuh.j2", f"{renderer.style.prefix}/detail/has.cuh")


def header(lowered: Lowered, renderer: Renderer) -> File:
    instruction = lowered.instruction
    return renderer.header(
        "cuda/call_tests.cuh.j2",
        f"{renderer.style.prefix}/{call_tests.FOLDER}/{instruction.stem}.cuh",
        instruction.source,
        instruction=instruction,
        supports=layout.in_order({"has"}.union(*map(call_tests.supports, lowered.functions))),
        functions=[call_tests.declarations(function) for function in lowered.functions],
    )
