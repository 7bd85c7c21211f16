"""Compiles each spec's `example` on its own, after the instruction's header, and assembles it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ptxgen import bundled
from ptxgen.core.model import Instruction
from ptxgen.cxx.lowering import Lowered
from ptxgen.outputs import render
from ptxgen.outputs.cuda.support import VARIABLES
from ptxgen.outputs.tree import File
from ptxgen.toolchain import locate
from ptxgen.toolchain.compilers import NEEDS_NVCC, Nvcc
from ptxgen.verify.headers import Build
from ptxgen.verify.report import Failure, Progress, Report, in_parallel
from ptxgen.verify.subject import Subject


def headers_for(project: Subject, lowered: Sequence[Lowered]) -> list[File]:
    """The headers of these instructions, and those of the project's others that their examples include."""
    include = re.compile(rf'^\s*#\s*include\s*[<"]{re.escape(project.style.prefix)}/(.*?)\.cuh', re.MULTILINE)
    named = {name.partition("/")[0] for one in lowered for name in include.findall(one.instruction.example)}
    named -= {VARIABLES, "detail", *project.catalog.tables.meanings} - set(project.catalog.stems)
    needs_all = not named <= set(project.catalog.stems)  # such as ptx.cuh, which includes the others
    others = {one.instruction.stem for one in project.lowered()} if needs_all else named
    return render.whole(project, sorted({one.instruction.stem for one in lowered} | others), "cuda", not needs_all)


def check(builds: Sequence[Build], instructions: Sequence[Instruction], report: Report, progress: Progress) -> None:
    with_example = [instruction for instruction in instructions if instruction.example]
    outcomes = in_parallel("examples", lambda instruction: _outcome(builds, instruction), with_example, progress)
    for instruction, outcome in zip(with_example, outcomes, strict=True):
        if isinstance(outcome, Failure):
            report.failures.append(outcome)
        elif outcome:
            report.examples += 1
        else:
            report.examples_unchecked.append(instruction.name)


def _outcome(builds: Sequence[Build], instruction: Instruction) -> Failure | bool:
    """True if the example builds for some target that has the instruction; False if the tools cannot tell."""
    # Between them, these targets have every form that the tools know, whichever the example calls.
    homes = {
        next(((n, target) for n, build in enumerate(builds) if (target := build.target(gate))), None)
        for gate in instruction.gates
    }
    first = None
    for number, target in sorted(filter(None, homes), key=lambda home: (home[0], len(home[1]), home[1])):
        build = builds[number]
        tool, said = _complaint(build, instruction, target)
        if NEEDS_NVCC.search(said):
            if not (nvcc := locate.program("nvcc")):
                return False
            build = replace(build, compiler=Nvcc(nvcc, build.compiler.timeout, build.compiler.include_dirs))
            if target not in build.targets(instruction.gate) or not build.compile("", target)[0]:
                return False  # this nvcc lacks the target, or a host compiler
            tool, said = _complaint(build, instruction, target)
        if not said:
            return True
        where = instruction.example_where or instruction.where
        first = first or Failure("broken example", where, "", f"it does not build for {target}", tool, said)
    if first and None in homes and any(name in first.said for name in ("needs", "requires")):
        return False  # it calls a form that is beyond these tools
    return first or False


def _complaint(build: Build, instruction: Instruction, target: str) -> tuple[str, str]:
    """The tool that refuses the example, and its words; no words if none does."""
    style = build.project.style
    source = f'#include <{style.prefix}/{instruction.stem}.cuh>\n#line 1 "example"\n{instruction.example}\n'
    # Relocatable code keeps the functions that no kernel calls.
    options = ["-rdc=true", f"-D{style.macro}_EAGER_GATES", f"-I{build.include}", f"-I{bundled.INCLUDE}"]
    options.append(f"-I{locate.include_folder(build.compiler.path)}")
    done = build.compiler.compile(source, target, options)
    if not done.ptx:
        error = re.search(r".*\berror\b.*", done.log)
        return str(build.compiler), error[0] if error else done.log.strip() or "it ended without output"
    ptxas = build.assembler(target)
    assert ptxas
    outcome = ptxas.assemble(done.ptx, target, relocatable=True)
    return str(ptxas), outcome.general or next(iter(outcome.by_line.values()), "")
