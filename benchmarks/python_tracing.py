"""What the Python packages add to an import, and to the time that a kernel takes to trace and to compile.

python -m benchmarks.python_tracing

The kernel is nothing but inline PTX: 600 statements of six kinds, as calls and as asm by hand. All times are CPU time.
A ratio is the median over pairs of measurements that follow each other.
"""

import concurrent.futures
import gc
import multiprocessing
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path
from unittest import mock

from tests import toolchains
from tests.python import sources

PROCESSES = 5
TRACES = 30
ROUNDS = 100
START = [
    "byte = thread() * 4",
    "x, n, address = load(memory, byte, f32), load(memory, byte, u32), ADDRESS",
    "u, v = x + 1, x + 2",
]
END = ["store(memory, byte, x)", "store(memory, byte + 512, n)"]
CALLS = [
    "y, z = ptx.ld_nc(address, vec=2)",
    "x = ptx.fma_rn_ftz(x, u, v)",
    'x = ptx.call("ex2.approx.ftz.f32", x)',
    "m = ptx.cvt_rn_f16x2_f32(x, u)",
    "n = ptx.lop3(n, m, y, 0xEA)",
    'n = ptx.call("prmt.b32", n, m, z)',
]
# The results, their types, the text, the constraints, the inputs, and whether the statement is pure.
BY_HAND = [
    ("y, z", "s32, s32", "ld.global.nc.v2.b32 {$0, $1}, [$2];", "=r,=r,l", "address", False),
    ("x,", "f32", "fma.rn.ftz.f32 $0, $1, $2, $3;", "=f,f,f,f", "x, u, v", True),
    ("x,", "f32", "ex2.approx.ftz.f32 $0, $1;", "=f,f", "x", True),
    ("m,", "u32", "cvt.rn.f16x2.f32 $0, $1, $2;", "=r,f,f", "x, u", True),
    ("n,", "u32", "lop3.b32 $0, $1, $2, $3, 0xEA;", "=r,r,r,r", "n, m, y", True),
    ("n,", "u32", "prmt.b32 $0, $1, $2, $3;", "=r,r,r,r", "n, m, z", True),
]


def source(language, by_hand):
    lines = [f"{names} = {sources.inline_asm(language, *rest)}" for names, *rest in BY_HAND] if by_hand else CALLS
    loop = "cutlass.range_constexpr" if language == "cute" else "tl.static_range"
    address = "memory.toint()" if language == "cute" and by_hand else "memory"
    body = [*START, f"for _ in {loop}({ROUNDS}):", *(f"    {line}" for line in lines), *END]
    return sources.module(language, body).replace("ADDRESS", address)


class Traced(Exception):
    """Ends a compilation once the kernel is traced, and carries the seconds that this took."""


def seconds_of(function, *arguments, **keywords):
    gc.collect()
    start = time.process_time()
    function(*arguments, **keywords)
    return time.process_time() - start


def tracing_time(language, kernel):
    from triton.compiler import ASTSource

    trace = kernel if language == "cute" else ASTSource.make_ir

    def timed(*arguments, **keywords):
        raise Traced(seconds_of(trace, *arguments, **keywords))

    try:
        with mock.patch.object(ASTSource, "make_ir", timed):
            sources.compiled(language, (lambda memory: timed(memory)) if language == "cute" else kernel)
    except Traced as traced:
        return traced.args[0]


def starting_times(language):
    """To import the package after its language, and to load the code that its first function needs."""
    __import__("cutlass.cute" if language == "cute" else "triton")
    importing = seconds_of(__import__, f"ptxgen_{language}")
    return importing, seconds_of(getattr, sys.modules[f"ptxgen_{language}"], "call")


def compiling_time(language, by_hand):
    """Of a process's first kernel, for which the package has to load its code and read its tables."""
    with tempfile.TemporaryDirectory() as folder:
        kernel = sources.imported(source(language, by_hand), Path(folder)).kernel
        return seconds_of(sources.compiled, language, kernel)


def tracing_times(language, traces):
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        calls = sources.imported(source(language, False), Path(one)).kernel
        by_hand = sources.imported(source(language, True), Path(other)).kernel
        return [(tracing_time(language, calls), tracing_time(language, by_hand)) for _ in range(traces)]


def _prepare():
    sys.path.insert(0, str(toolchains.ROOT / "generated" / "python"))
    warnings.simplefilter("ignore")


def in_new_process(function, *arguments):
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare) as pool:
        return pool.submit(function, *arguments).result()


def report(title, pairs):
    calls, by_hand = (1000 * statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    print(f"  {title}: {calls:.0f} ms, by hand {by_hand:.0f} ms, ratio {ratio:.2f}", flush=True)


def main():
    for language in ("cute", "triton"):
        starts = [in_new_process(starting_times, language) for _ in range(PROCESSES)]
        importing, loading = (1000 * statistics.median(step) for step in zip(*starts, strict=True))
        print(f"{language}: {importing:.1f} ms to import, and {loading:.0f} ms more for the first function")
        report("tracing", in_new_process(tracing_times, language, 1 + TRACES)[1:])
        report("tracing for the first time", [in_new_process(tracing_times, language, 1)[0] for _ in range(PROCESSES)])
        sides = [[in_new_process(compiling_time, language, side) for side in (False, True)] for _ in range(PROCESSES)]
        report("compiling for the first time", sides)


if __name__ == "__main__":
    main()
