"""What a build with PTXGEN_CHECKED says of the kernels in mistakes.cu. A trap ends its process, so each has its own."""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from ptxgen import Project, Settings
from tests import toolchains
from tests.gpu import device

ANY, ADDRESS = r"\d+", "0x[0-9a-f]+"
NO_END = f"the wait does not end; addr is {ADDRESS} and"

# For each kernel, the thread that is named, and the message.
MISTAKES = {
    "range": (ANY, "bar.sync: id must be from 0 to 15, but id is 17"),
    "multiple": (ANY, "cp.async.bulk: size must be a multiple of 16, but size is 100"),
    "one_of": (ANY, "mbarrier.try_wait.parity: phase must be 0 or 1, but phase is 2"),
    "fraction": (ANY, "createpolicy.fractional: fraction must be above 0 and at most 1, but fraction is 1.5"),
    "more_than_the_block": (ANY, r"bar.sync: threads must be at most 32 \* warps_in_block, but threads is 128"),
    "space": (ANY, f"mbarrier.init: addr must point into the block's own shared memory, but addr is {ADDRESS}"),
    "member": ("(5|37)", "shfl.sync: members must include the caller's lane, but members is 0xffffffdf"),
    "guarded_call": ("7", f"ld: addr must be aligned to 8 bytes, but addr is {ADDRESS}4"),
    "alignment": (ANY, f"cp.async.bulk.tensor: dst must be aligned to 128 bytes, but dst is {ADDRESS}[4c]0"),
    "element": (ANY, r"cp.async.bulk.tensor: coords\[i\] must be at least 0, but coords\[i\] is -8"),
    "generic_call": ("9", f"ldmatrix.sync: row must be aligned to 16 bytes, but row is {ADDRESS}4"),
    "part_of_a_warp": ("3", "movmatrix.sync: all 32 lanes of the warp must make the call"),
    "remote_atomic": (ANY, "atom: with PTXGEN_ALLOW_REMOTE_ATOMIC, addr must not point into another block's .*"),
    "wrong_bytes": (ANY, f"mbarrier.try_wait.parity: {NO_END} phase is 0"),
    "wrong_parity": (ANY, f"mbarrier.try_wait.parity: {NO_END} phase is 1"),
    "missing_arrival": (ANY, f"mbarrier.test_wait: {NO_END} state is {ADDRESS}"),
    "long_tries": (ANY, f"mbarrier.try_wait.parity: {NO_END} phase is 0"),
    "missing_block": (
        "0",
        f"grid_barrier: the wait does not end; its storage is {ADDRESS}, and it lacks 1 of 4 blocks",
    ),
}
SOUND = ("many_short_waits", "late_lanes", "guard_is_false", "unused_rows")

PLAIN = """
#include <ptxgen/plain/bar.cuh>
#include <ptxgen/plain/mbarrier_init.cuh>
#include <ptxgen/plain/mbarrier_try_wait.cuh>
using namespace ptxgen::plain;
#define KERNEL(name) extern "C" __global__ void name(unsigned* data, unsigned zero)
KERNEL(range) { bar_sync(zero + 17); }
KERNEL(space) { mbarrier_init_b64(reinterpret_cast<uint64_t*>(data), 1); }
__device__ void wait(unsigned parity) {
  __shared__ uint64_t gate;
  if (threadIdx.x == 0) mbarrier_init_b64(&gate, 1);
  __syncthreads();
  mbarrier_try_wait_parity_shared_cta_b64_loop(unsigned(__cvta_generic_to_shared(&gate)), parity);
}
KERNEL(wrong_bytes) { wait(0); }
KERNEL(right_parity) { wait(1); }
"""
WITHOUT_CUDA = """
#include <__clang_cuda_builtin_vars.h>
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __cluster_dims__(blocks) __attribute__((cluster_dims(blocks)))
"""
DEFINES = ("-DPTXGEN_CHECKED", "-DPTXGEN_WAIT_LIMIT_MS=200", "-DPTXGEN_ALLOW_REMOTE_ATOMIC")
PROCESS_LIMIT = 180  # in seconds; while other tests use the GPU, nearly all of it goes into starting CUDA


def built(compiler, source, folder, include=toolchains.INCLUDE):
    """The path of the cubin. One that the folder has from the same source and headers needs no compiler."""
    digest = hashlib.sha256(source.encode())
    for header in sorted(include.rglob("*.cuh")):
        digest.update(header.read_bytes())
    if not (cubin := folder / f"{compiler}-{digest.hexdigest()[:20]}.cubin").exists():
        done = toolchains.compiler(compiler).compile(source, device.TARGET, [f"-I{include}", *DEFINES])
        assert done.ptx, done.log
        folder.mkdir(parents=True, exist_ok=True)
        cubin.write_bytes(device.assembled(done.ptx, toolchains.ptxas()))
    return cubin


def output(cubin, *arguments):
    command = [sys.executable, "-m", "tests.gpu.launch", cubin, *arguments]
    done = subprocess.run(
        command, cwd=toolchains.ROOT, capture_output=True, text=True, timeout=PROCESS_LIMIT, check=False
    )
    return done.stdout + done.stderr


def misnamed(cubin, kernels):
    """What is printed for each kernel that does not stop with its one line."""
    # Where two processes trap at once, even by a bare `__trap()`, driver 580 may never return to one of them.
    with FileLock(Path(tempfile.gettempdir(), "ptxgen-traps.lock")):
        printed = {kernel: output(cubin, kernel) for kernel in kernels}
    line = r"ptxgen: block \([0-3], 0, 0\), thread \({}, 0, 0\): {}\nstopped\n"
    return {kernel: text for kernel, text in printed.items() if not re.fullmatch(line.format(*MISTAKES[kernel]), text)}


@pytest.mark.parametrize("compiler", ["nvcc", "nvrtc", "clang++-22"])
def test_each_mistake_is_named_once_and_nothing_else_is(gpu, compiler, tmp_path, pytestconfig):
    source, folder = Path(__file__).with_name("mistakes.cu").read_text(), tmp_path
    if compiler.startswith("clang"):
        source, folder = WITHOUT_CUDA + source, pytestconfig.getoption("--cubins") or tmp_path
    cubin = built(compiler, source, folder)
    gpu.require()
    assert not misnamed(cubin, list(MISTAKES))
    assert output(cubin, *SOUND) == "finished\n" * len(SOUND)
    assert output(cubin, "peek", "--replay", "1.5") == "finished\n"


def test_plain_functions_name_the_same_mistakes(gpu, tmp_path):
    instructions = ("bar", "mbarrier.init", "mbarrier.try_wait")
    Project(Settings(emit=("plain",), instructions=instructions, plain_checks=True, out=tmp_path)).render()
    cubin = built("nvrtc", PLAIN, tmp_path, tmp_path / "include")
    gpu.require()
    assert not misnamed(cubin, ["range", "space", "wrong_bytes"])
    assert output(cubin, "right_parity") == "finished\n"
