"""The headers under `guarded/`, one for each header of wrappers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ptxgen.core.model import Instruction
from ptxgen.cxx import guarded, layout
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.wrappers import Function
from ptxgen.emit.entries import Entry
from ptxgen.emit.files import Renderer
from ptxgen.emit.tree import File


def support(renderer: Renderer) -> File:
    return renderer.header("cuda/guard.cuh.j2", f"{renderer.style.prefix}/detail/guard.cuh")


def umbrellas(instructions: Sequence[Entry], renderer: Renderer) -> Iterator[File]:
    folder = f"{renderer.style.prefix}/{guarded.FOLDER}"
    inside = [f"{instruction.stem}.cuh" for instruction in instructions if instruction.header == "umbrella"]
    left_out = [f"{instruction.stem}.cuh" for instruction in instructions if instruction.header != "umbrella"]
    for name, headers in (("ptx.cuh", inside), ("all.cuh", ["ptx.cuh", *left_out])):
        about = [f"The guarded calls of every instruction in ../{name}."]
        yield renderer.header("cuda/umbrella.cuh.j2", f"{folder}/{name}", about=about, headers=[f"../{name}", *headers])


def headers(lowered: Lowered, renderer: Renderer) -> Iterator[File]:
    prefix, instruction = renderer.style.prefix, lowered.instruction
    twin = guarded.twin(lowered, prefix)
    yield from renderer.shared(instruction, twin.wrappers)
    if instruction.header != "split":
        yield from _wrappers(instruction, twin.header, twin.functions, renderer)
        return
    for function in twin.functions:
        yield from _wrappers(instruction, function.header, [function], renderer)
    parts = [function.header.removeprefix(f"{prefix}/{guarded.FOLDER}/") for function in twin.functions]
    about = [f"The guarded calls of {instruction.name}. Each header below also works alone, and compiles much faster."]
    yield renderer.header("cuda/umbrella.cuh.j2", twin.header, instruction.source, about=about, headers=parts)


def _wrappers(
    instruction: Instruction, header: str, functions: Sequence[Function], renderer: Renderer
) -> Iterator[File]:
    prefix, macro = renderer.style.prefix, renderer.style.macro
    relative = header.removeprefix(f"{prefix}/")
    found, written_out = layout.layout(functions, renderer.tables, macro), layout.literal(functions, macro).written_out
    twin = f"detail/literal/{relative}" if written_out else ""
    yield renderer.header(
        "cuda/guarded.cuh.j2",
        header,
        instruction.source,
        instruction=instruction,
        up="../" * relative.count("/"),
        plain=relative.removeprefix(f"{guarded.FOLDER}/"),
        functions=functions,
        supports=found.supports,
        blocks=found.blocks,
        twin=twin,
    )
    if twin:
        template, context = "cuda/guarded_written_out.cuh.j2", {"instruction": instruction, "written_out": written_out}
        yield renderer.header(template, f"{prefix}/{twin}", instruction.source, **context)
