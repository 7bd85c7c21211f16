"""Writes seeded forms of the bundled specs as asm by hand, migrates them, and compares the SASS before and after.

python -m tests.migrate.sweep [--count N] [--into] [INSTR]...
"""

import argparse
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from benchmarks.sass import by_bare_asm, framed
from ptxgen import Project
from ptxgen.cxx import calls
from ptxgen.verify.headers import Build
from tests import toolchains
from tests.adoption import builds

SAME, LEFT, OTHER, BROKEN = "same SASS", "left", "other SASS", "does not compile"
BATCH = 40
# The kernels' own parameters need these, whatever the calls include.
PRELUDE = """#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <ptxgen/detail/registers.cuh>
template <class T> __device__ T plain(T);
"""


def verdicts(project, names, count, into=False):
    """A form's id, its verdict and a detail, for up to `count` forms of each instruction."""
    build = Build(project, toolchains.compiler("nvrtc"), [toolchains.ptxas()], toolchains.INCLUDE)
    by_target = defaultdict(list)
    for lowered in project.lowered(names):
        forms = lowered.instruction.forms
        for form in Random(lowered.instruction.name).sample(forms, min(count, len(forms))):
            if (target := build.target(form.gate)) and all(operand.bits <= 128 for operand in form.operands.values()):
                kernel = calls.kernel(lowered.site(form), f"k{len(by_target[target])}")
                by_target[target].append(framed(kernel, by_bare_asm(kernel)))
    for target, kernels in by_target.items():
        for first in range(0, len(kernels), BATCH):
            yield from _of_batch(project, kernels[first : first + BATCH], target, into)


def _of_batch(project, kernels, target, into):
    lines = [f'extern "C" __global__ void {k.name}({", ".join(k.parameters)}) {{\n{k.statement}\n}}\n' for k in kernels]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "kernels.cu")).write_text(old := PRELUDE + "".join(lines))
        header = Path(folder, "ptx.cuh")
        outcomes = project.migrate([path], write=True, into=header if into else None).outcomes
        new = path.read_text().replace('#include "ptx.cuh"', header.read_text() if header.exists() else "")
    reasons = {(outcome.line - PRELUDE.count("\n") - 1) // 3: outcome.reason for outcome in outcomes}
    compiler, cuda = toolchains.compiler("nvrtc"), f"-I{toolchains.tool('nvcc').parent.parent / 'include'}"
    options = [*builds.OPTIONS, cuda, "-DPTXGEN_ALLOW_ALL_HAZARDS"]  # a workaround is meant to differ
    before, after = (compiler.compile(text, target, options) for text in (old, new))
    assert before.ptx, before.log
    if not after.ptx and len(kernels) > 1:
        for half in (kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :]):
            yield from _of_batch(project, half, target, into)
    elif not after.ptx:
        yield kernels[0].site.form.id, BROKEN, f"{new.partition('{')[2]}{re.search('error.*', after.log)[0]}"
    else:
        was, now = _sass(before.ptx, target), _sass(after.ptx, target)
        for number, kernel in enumerate(kernels):
            if reason := reasons.get(number, "it was not taken for PTX"):
                yield kernel.site.form.id, LEFT, reason
            elif was[kernel.name] == now[kernel.name]:
                yield kernel.site.form.id, SAME, ""
            else:
                changed = set(was[kernel.name]) ^ set(now[kernel.name])
                yield kernel.site.form.id, OTHER, "; ".join(sorted(changed))[:400]


def _sass(ptx, target):
    """Without the numbers of labels, and the sign with which a `bool` is loaded and tested."""
    idle = r"(?<=\.L_x)_\d+|(?<=LDG\.E\.)[SU](?=8)|(?<=ISETP\.NE)\.U32"
    return {name: [re.sub(idle, "", line) for line in code] for name, code in builds.sass(ptx, target).items()}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.migrate.sweep", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="INSTR")
    parser.add_argument("--count", type=int, default=5, help="forms of each instruction")
    parser.add_argument("--into", action="store_true", help="migrate to plain functions")
    options, tally = parser.parse_args(), Counter()
    for identity, verdict, detail in verdicts(Project(), options.names, options.count, options.into):
        tally[verdict] += 1
        if verdict != SAME:
            print(f"{identity}: {verdict}: {detail}", flush=True)
    print(", ".join(f"{verdict}: {tally[verdict]}" for verdict in (SAME, OTHER, LEFT, BROKEN)))
    return 1 if tally[BROKEN] else 0


if __name__ == "__main__":
    sys.exit(main())
