"""Builds kernels, and reads their machine code."""

import re
import subprocess
import tempfile
from pathlib import Path

from tests import toolchains

OPTIONS = [f"-I{toolchains.INCLUDE}"]
# clang runs here without CUDA's headers.
CLANG_PRELUDE = """
#ifdef __clang__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __forceinline__ inline __attribute__((always_inline))
struct alignas(8) float2 { float x, y; };
struct alignas(16) float4 { float x, y, z, w; };
struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct alignas(8) int2 { int x, y; };
#endif
"""


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def case(name):
    """The text of a file in cases/."""
    return (Path(__file__).with_name("cases") / f"{name}.cu").read_text()


def cccl():
    """The folder of the wheel's CUB, Thrust and libcu++."""
    folder = toolchains.tool("nvcc").parent.parent / "include" / "cccl"
    if not folder.is_dir():
        toolchains.missing("CCCL is not installed beside nvcc; install the `cuda` extra")
    return folder


def ptx(compiler, source, target, *options):
    """The PTX of a source that must compile without a warning."""
    done = toolchains.compiler(compiler).compile(source, target, [*OPTIONS, *options])
    assert done.ptx, done.log
    assert not re.search(r"\(\d+\): warning|:\d+: warning", done.log), done.log
    return done.ptx


def compile_object(source, target, folder, *options):
    """Runs both passes of nvcc, neither of which may warn, and returns the PTX."""
    (path := folder / "source.cu").write_text(source)
    keep = ["--keep", f"--keep-dir={folder}"]
    nvcc = [toolchains.tool("nvcc"), "-std=c++17", "-Werror=all-warnings", *keep, *OPTIONS, *options]
    run(*nvcc, f"-gencode=arch={target.replace('sm', 'compute')},code={target}", "-c", path, "-o", folder / "source.o")
    return (folder / "source.ptx").read_text()


def refusal(source, target, compiler="nvrtc", options=()):
    """What ptxas says of the source's PTX; nothing if it assembles."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "kernel.ptx")).write_text(ptx(compiler, CLANG_PRELUDE + source, target, *options))
        command = [toolchains.tool("ptxas"), f"-arch={target}", "-c", file, "-o", file.with_suffix(".o")]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stderr if done.returncode else ""


def sass(ptx_text, target):
    """The instructions of each kernel, without the padding behind them."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "kernels.ptx")).write_text(ptx_text)
        cubin = source.with_suffix(".cubin")
        run(toolchains.tool("ptxas"), f"-arch={target}", source, "-o", cubin)
        listing = run(toolchains.tool("nvdisasm"), "--print-code", "--no-dataflow", cubin)
    _, *parts = re.split(r"^\.text\.(\S+):$", listing, flags=re.MULTILINE)
    instruction = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(?!\s|NOP)(.*?)\s*;")
    return {name: instruction.findall(code) for name, code in zip(parts[::2], parts[1::2], strict=True)}


def errors_by_line(source, target, *options):
    """NVRTC's errors, each under the line of the source that it is traced to."""
    log = toolchains.compiler("nvrtc").compile(source, target, [*OPTIONS, *options]).log
    found = {}
    for error in re.split(r"^(?=\S+\(\d+\): error)", log, flags=re.MULTILINE):
        if line := re.search(r"source\.cu\((\d+)\): error|at line (\d+) of \S*source\.cu", error):
            number = int(line[1] or line[2])
            found[number] = found.get(number, "") + error
    return found
