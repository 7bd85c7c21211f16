"""Puts calls that a target lacks into helpers that no kernel calls, and checks that the file still builds.

`python -m tests.adoption.uncalled_helpers [COMPILER [TARGET]...]` takes every overload of every function on every
target that lacks it: as a plain call, as a guarded one, and as a generic one if there is one. The tests take one
target whole, and samples of others.
"""

import sys

from ptxgen import Project
from ptxgen.cxx import calls, generic
from ptxgen.verify import headers
from tests import toolchains
from tests.adoption import guarded_calls

PRELUDE = """
#ifndef __global__ // clang without the CUDA headers
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#endif
__global__ void unrelated(int* p) { *p = 1; }
"""


def build_with(project, compiler):
    return headers.Build(project, toolchains.compiler(compiler), [toolchains.ptxas()], toolchains.INCLUDE)


def all_sites(project):
    """For each overload, one call for each gate that its forms have. Each comes with its generic call's words."""
    found = {}
    for lowered in project.lowered([]):
        choices = generic.choices(lowered) if lowered.instruction.generic else []
        words = {choice.function.name: choice.words for choice in choices}
        for site in headers.sites(lowered):
            found.setdefault((site.wrapper, site.form.gate), (site, words.get(site.wrapper.name)))
    return list(found.values())


def helpers(site, words, name):
    """The lines of a helper for each kind of call."""
    plain = calls.kernel(site, name)
    head = f"__device__ inline void {name}({', '.join(plain.parameters)})"
    yield f"#include <{site.header.replace('ptxgen/', 'ptxgen/guarded/')}>"
    yield f"{head} {{ {plain.statement} }}"
    yield guarded_calls.kernel(site, f"{name}_guarded").replace('extern "C" __global__', "__device__ inline")
    if words and f"::{site.wrapper.name}(" in plain.statement:
        stem = site.form.variant.instruction.replace(".", "_")
        typed = ", ".join(f"ptxgen::generic::{word if '<' in word else f'word::{word}'}" for word in words)
        statement = plain.statement.replace(f"::{site.wrapper.name}(", f"::generic::{stem}<{typed}>(")
        yield f"#include <ptxgen/generic/{stem}.cuh>"
        yield f"{head.replace(name, f'{name}_generic', 1)} {{ {statement} }}"


def lacking(build, target, sites):
    return [(site, words) for site, words in sites if not site.form.gate.allows(target, build.ptx)]


def failures(build, target, sites):
    """What goes wrong with these helpers in one file. A file that fails is halved, to find the calls at fault."""
    lines = [line for number, (site, words) in enumerate(sites) for line in helpers(site, words, f"helper_{number}")]
    ptx, said = build.compile(PRELUDE + "\n".join(lines), target)
    if ptx and not (outcome := build.assembler(target).assemble(ptx, target)).ok:
        said = outcome.general or next(iter(outcome.by_line.values()))
    if said and len(sites) > 1:
        half = len(sites) // 2
        return failures(build, target, sites[:half]) or failures(build, target, sites[half:]) or [said]
    return [f"{calls.call(sites[0][0])} for {target}: {said}"] if said else []


def main(compiler="nvrtc", *targets):
    project = Project()
    build, sites, problems = build_with(project, compiler), all_sites(project), []
    for target in targets or build.targets(project.catalog.tables.targets.everywhere):
        own = lacking(build, target, sites)
        found = failures(build, target, own)
        functions = {site.wrapper.name for site, _ in own}
        print(*found, f"{target}: {len(own)} calls of {len(functions)} functions", sep="\n", flush=True)
        problems += found
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
