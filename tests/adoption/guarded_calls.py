"""Compiles the guarded twin of calls, and checks that each emits its form under the guard's predicate.

The tests take a sample. `python -m tests.adoption.guarded_calls [COMPILER]` takes a call of every branch.
"""

import random
import re
import sys
from collections import defaultdict

from ptxgen import Project
from ptxgen.cxx import calls
from ptxgen.cxx.lowering import lower_all
from ptxgen.verify import headers
from tests import toolchains

BATCH = 150


def kernel(site, name):
    """The kernel of the plain call, whose guard is one more parameter."""
    plain = calls.kernel(site, name)
    call = re.search(rf"ptxgen::{site.wrapper.name}(<[^(]*>)?\(", plain.statement)
    guard = "is_on"
    if site.leaf.result:
        whole_call = plain.statement[call.start() : -2]
        guard = f"ptxgen::guarded::or_else(is_on, decltype({whole_call}){{}})"
    rest = plain.statement[call.end() :]
    guarded = call[0].replace("ptxgen::", "ptxgen::guarded::", 1) + guard + ("" if rest[0] == ")" else ", ")
    parameters = ", ".join(["bool is_on", *plain.parameters])
    return f'extern "C" __global__ void {name}({parameters}) {{ {plain.statement[: call.start()]}{guarded}{rest} }}'


def is_guarded(site, body):
    """A lone instruction stands behind the predicate. Several are jumped over."""
    if not re.search(r"setp\.ne\.b32 guard_, %r\w+, 0;", body):
        return False
    if len(site.leaf.lines) > 1 or site.leaf.lines[0].guard:
        return bool(re.search(rf"@!guard_ bra skip;.*{re.escape(site.form.opcode)}\b.*skip:", body, re.DOTALL))
    return bool(re.search(rf"@guard_ {re.escape(site.form.opcode)}[ ;]", body))


def failures(build, target, sites):
    includes = {site.header.replace("ptxgen/", "ptxgen/guarded/") for site in sites}
    source = [*(f"#include <{header}>" for header in sorted(includes)), build.project.source([])]
    source += [kernel(site, f"form_{number}") for number, site in enumerate(sites)]
    ptx, said = build.compile("\n".join(source), target)
    if ptx and not (outcome := build.assembler(target).assemble(ptx, target)).ok:
        said = outcome.general or next(iter(outcome.by_line.values()))
    if said and len(sites) > 1:
        half = len(sites) // 2
        return failures(build, target, sites[:half]) or failures(build, target, sites[half:]) or [said]
    if said:
        return [f"{sites[0].form.id}: {said}"]
    _, *parts = re.split(r"\.entry (\w+)", ptx)
    bodies = dict(zip(parts[::2], parts[1::2], strict=True))
    return [f"{site.form.id}: not guarded" for n, site in enumerate(sites) if not is_guarded(site, bodies[f"form_{n}"])]


def check(compiler, stems=(), count=None):
    """How many calls were checked, and what went wrong."""
    project = Project()
    build = headers.Build(project, toolchains.compiler(compiler), [toolchains.ptxas("ptxas")], toolchains.INCLUDE)
    instructions = project.catalog.instructions(stems)
    splicing = compiler in ("nvrtc", "nvcc")
    sites = [
        site for found in lower_all(instructions, project.style) for site in headers.sites(found, splicing=splicing)
    ]
    by_target = defaultdict(list)
    for site in random.Random(0).sample(sites, count) if count else sites:
        if target := build.target(site.form.gate):
            by_target[target].append(site)
    problems = [
        problem
        for target, own in by_target.items()
        for start in range(0, len(own), BATCH)
        for problem in failures(build, target, own[start : start + BATCH])
    ]
    return sum(map(len, by_target.values())), problems


if __name__ == "__main__":
    checked, problems = check(*sys.argv[1:2] or ["nvrtc"], stems=sys.argv[2:])
    print(*problems, f"{checked} guarded calls checked, {len(problems)} problems", sep="\n")
    sys.exit(bool(problems))
