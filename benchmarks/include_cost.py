"""What an include costs: CPU time to compile a one-instruction kernel, beside the asm by hand and <cuda/ptx>.

python -m benchmarks.include_cost [--chart FILE.svg] [--nvrtc-only] [--include FOLDER]
"""

import argparse
import ctypes
import resource
import shutil
import subprocess
import tempfile
import time
from operator import truediv
from pathlib import Path
from statistics import median

import ptxgen
from ptxgen.toolchain import locate, nvrtc_worker
from ptxgen.toolchain.compilers import Nvcc

NVRTC_ROUNDS, OTHER_ROUNDS = 21, 9
PCH_HEAP_BYTES = 512 << 20  # all.cuh needs more than NVRTC's default
PRMT = "__attribute__((global)) void k(unsigned* p) { %s; }"
PRMT_ASM = 'asm("prmt.b32 %0, %1, %2, %3;" : "=r"(*p) : "r"(p[0]), "r"(p[1]), "r"(p[2]))'
WGMMA = """__attribute__((global)) void k(float* p, unsigned long long a) {
  float d[64] = {};
  %s;
  for (int i = 0; i < 64; ++i) p[i] = d[i];
}"""
WGMMA_ASM = (
    'asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {'
    + ", ".join(f"%{n}" for n in range(64))
    + '}, %64, %64, 1, 1, 1, 0, 0;" : '
    + ", ".join(f'"+f"(d[{n}])' for n in range(64))
    + ' : "l"(a) : "memory")'
)
WGMMA_CALL = WGMMA % "ptxgen::wgmma_mma_async_f32_bf16_bf16(d, a, a, true)"


def prmt(header, namespace="ptxgen"):
    return f"#include {header}\n" + PRMT % f"*p = {namespace}::prmt(p[0], p[1], p[2])"


SOURCES = {
    "prmt by hand": PRMT % PRMT_ASM,
    **{header: prmt(header) for header in ("<ptxgen/prmt.cuh>", "<ptxgen/ptx.cuh>")},
    "<cuda/ptx>": prmt("<cuda/ptx>", "cuda::ptx"),
    "<ptxgen/all.cuh>": prmt("<ptxgen/all.cuh>"),
    "wgmma by hand": WGMMA % WGMMA_ASM,
    "wgmma, its own header": "#include <ptxgen/wgmma_mma_async/wgmma_mma_async_f32_bf16_bf16.cuh>\n" + WGMMA_CALL,
    "<ptxgen/wgmma_mma_async.cuh>": "#include <ptxgen/wgmma_mma_async.cuh>\n" + WGMMA_CALL,
}
RATIOS = [
    ("<ptxgen/prmt.cuh>", "prmt by hand"),
    ("<ptxgen/ptx.cuh>", "<cuda/ptx>"),
    ("<ptxgen/all.cuh>", "<cuda/ptx>"),
    ("wgmma, its own header", "wgmma by hand"),
    ("<ptxgen/wgmma_mma_async.cuh>", "wgmma by hand"),
]


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(compile_, rounds):
    """The milliseconds of each source in each round. A round takes all sources in turn."""
    times = {name: [] for name in SOURCES}
    for _ in range(rounds):
        for name, source in SOURCES.items():
            start = cpu_seconds()
            ptx, log = compile_(source)
            times[name].append(1000 * (cpu_seconds() - start))
            assert ptx, log
    return times


def compilers(nvrtc_only, include):
    nvcc = Nvcc(locate.program("nvcc"))
    cuda = nvcc.path.parent.parent / "include"
    includes = [f"-I{include}", f"-I{cuda}/cccl", f"-I{cuda}"]
    library = nvrtc_worker.load(locate.nvrtc())

    def with_nvrtc(source, *options):
        text = source.replace("__attribute__((global))", "__global__").encode()
        options = ["-std=c++17", "-arch=compute_90a", *includes, *options]
        _, log, ptx = nvrtc_worker.compile_source(library, text, options)
        return ptx, log

    name = f"NVRTC {nvrtc_worker.describe(library).split()[0]}"
    yield name, with_nvrtc, NVRTC_ROUNDS
    library.nvrtcSetPCHHeapSize(ctypes.c_size_t(PCH_HEAP_BYTES))
    with tempfile.TemporaryDirectory() as folder:
        # The first round writes each precompiled header, and the others read it.
        yield f"{name} with --pch", lambda source: with_nvrtc(source, "--pch", f"--pch-dir={folder}"), NVRTC_ROUNDS
    if not nvrtc_only:
        yield str(nvcc), lambda source: vars(nvcc.compile(source, "sm_90a", includes)).values(), OTHER_ROUNDS
        if clang := shutil.which("clang++-22"):
            with tempfile.TemporaryDirectory() as folder:
                # clang includes these two, which the wheels lack and no source here needs.
                for name in ("curand_mtgp32_kernel.h", "texture_fetch_functions.h"):
                    Path(folder, name).touch()
                device = ["-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90a", f"--cuda-path={cuda.parent}"]
                command = [clang, *device, "-nocudalib", f"-I{folder}", *includes, "-O2", "-S", "-o-", "-"]

                def with_clang(source):
                    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
                    return done.stdout, done.stderr

                yield "clang 22", with_clang, OTHER_ROUNDS


def chart(results, path):
    from matplotlib import pyplot

    pyplot.rcParams |= {
        "svg.hashsalt": "ptxgen",
        "svg.fonttype": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    figure, panels = pyplot.subplots(1, len(results), figsize=(8, 2.8), layout="constrained", sharex=True, sharey=True)
    colours = ["#2962ff" if "ptxgen" in text else "#9aa0a6" for text in SOURCES.values()]
    for axes, (name, times) in zip(panels, results.items(), strict=True):
        axes.bar_label(axes.barh(list(times), list(times.values()), color=colours), fmt="%.0f", padding=3)
        axes.set_title(name, fontsize="medium")
        axes.margins(x=0.12)
    panels[0].invert_yaxis()
    figure.supxlabel("ms of CPU time to compile one kernel", fontsize="medium")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path, help="draw NVRTC's times; needs matplotlib")
    parser.add_argument("--nvrtc-only", action="store_true")
    parser.add_argument("--include", type=Path, default=ptxgen.get_include(), help="measure the headers in this folder")
    arguments = parser.parse_args()
    results = {}
    for name, compile_, rounds in compilers(arguments.nvrtc_only, arguments.include):
        measured = measure(compile_, rounds)
        results[name] = times = {source: median(found) for source, found in measured.items()}
        print(name)
        for ours, peer in RATIOS:
            # A shared machine changes its speed, but less within one round.
            ratio = median(map(truediv, measured[ours], measured[peer]))
            print(f"  {ours:30}{times[ours]:7.1f} ms   {peer:15}{times[peer]:7.1f} ms   ratio {ratio:.2f}", flush=True)
    if arguments.chart:
        chart({name: times for name, times in results.items() if name.startswith("NVRTC")}, arguments.chart)


if __name__ == "__main__":
    main()
