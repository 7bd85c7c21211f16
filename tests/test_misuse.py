"""Misuse is a compile error at the caller's line, in words."""

import re

import pytest

from tests import toolchains

OPTIONS = [f"-I{toolchains.INCLUDE}", "-DPTXGEN_EAGER_GATES"]
CASES = {
    "wrong target": (
        "elect_sync",
        "elect_sync(~0u);",
        "elect.sync needs sm_90 or later with PTX 8.0 (CUDA 12.0 or later); this build is for sm_80 with PTX",
    ),
    "a target": (
        "setmaxnreg",
        "setmaxnreg_inc<64>();",
        "sm_80 has no such instruction, so guard the call with #if PTXGEN_HAS_SETMAXNREG_INC",
    ),
    "stand-in": (
        "ptx",
        "tcgen05_wait_ld();",
        "tcgen05.wait needs sm_100a or sm_101a/sm_110a with PTX 8.6",
    ),
    "modifier's target": (
        "fence",
        "fence(sem_sc, scope_cluster);",
        "with scope_cluster needs sm_90 or later with PTX 7.8",
    ),
    "illegal modifier": (
        "barrier_cluster",
        "barrier_cluster_wait(sem_release);",
        "barrier.cluster takes sem_acquire here",
    ),
    "illegal combination": (
        "ld",
        "ld(space_shared, p, L2_128B);",
        "ld has no form with these modifiers and operand types",
    ),
    "immediate": ("setmaxnreg", "setmaxnreg_dec<60>();", "count must be from 24 to 256 in steps of 8"),
    "operand size": ("prmt", "prmt(1.0, 2u, 3u);", "prmt: a and b must be any type of 4 bytes"),
    "operand type": ("bfe", "bfe(1.0f, 2, 3);", "bfe has no form with these operand types (a is u32, s32, u64 or s64)"),
    "mixed choices": ("selp", "selp(1.0f, 1, true);", "selp: a and b must have the same type"),
    "other format": (
        "fma",
        "fma_rn_f16x2(0u, 0u, 1.0f);",
        "a, b and c must be f16x2, not another floating format",
    ),
    "const": ("mbarrier_arrive", "mbarrier_arrive((const long*) p);", "writes through addr, which points to const"),
    "remote address": (
        "mbarrier_arrive",
        "mbarrier_arrive(cluster_address<long>{0});",
        "a cluster_address needs a form with space_cluster",
    ),
}


def refusal(compiler, header, statement, target="sm_80"):
    kernel = "__attribute__((global))" if compiler.startswith("clang") else "__global__"
    source = f"#include <ptxgen/{header}.cuh>\nusing namespace ptxgen;\n{kernel} void k(int* p) {{\n{statement}\n}}"
    done = toolchains.compiler(compiler).compile(source, target, OPTIONS)
    assert not done.ptx
    assert re.search(r"source\.cu(:4:|\(4\))|at line 4 of \S*source\.cu", done.log), done.log
    # Compilers quote the assertion's source as well; only the message itself counts.
    return "\n".join(line for line in done.log.splitlines() if "static assertion failed" in line)


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-19"])
@pytest.mark.parametrize("case", CASES)
def test_message_and_line(compiler, case):
    header, statement, message = CASES[case]
    assert message in refusal(compiler, header, statement)


def test_an_old_toolkit():
    found = refusal(
        "nvrtc-12.0", "mbarrier_arrive", "mbarrier_arrive(sem_relaxed, scope_cta, space_shared, (long*) p);", "sm_90"
    )
    assert (
        "with sem_relaxed needs sm_90 or later with PTX 8.6 (CUDA 12.8 or later); this build is for sm_90 with PTX 8.0"
        in found
    )


@pytest.mark.parametrize("compiler", ["nvrtc-12.0", "clang++-19"])
def test_the_long_tail_on_a_compiler_that_cannot_splice(compiler):
    found = refusal(compiler, "ld", "ld(sem_acquire, scope_gpu, space_global, p, L1_evict_last, L2_128B);")
    assert "with these modifiers needs nvcc or NVRTC 12.5 or later, or clang 22 or later" in found


def test_the_cluster_example_names_its_target():
    source = (toolchains.ROOT / "examples/cluster_exchange.cu").read_text()
    line = next(n for n, text in enumerate(source.splitlines(), 1) if "ptx::mbarrier_arrive_expect_tx" in text)
    log = toolchains.compiler("nvcc").compile(source, "sm_80", [*OPTIONS, f"-I{toolchains.ROOT}/examples"]).log
    assert re.search(
        rf"expect_tx\S* needs sm_90 or later(?:(?!error).)*at line {line} of \S*source\.cu", log, re.DOTALL
    ), log
