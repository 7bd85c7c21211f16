"""`PTXGEN_HAS(call)` is true exactly where the build has the form that the call selects."""

import re

import pytest

from ptxgen.core.gates import Version
from ptxgen.cxx import calls
from ptxgen.verify import headers
from tests import toolchains
from tests.adoption import builds

# Each call, and whether sm_80, sm_90 and sm_100 have it. The answers are the manual's.
CALLS = {
    "elect_sync(~0u)": "011",
    "ptxgen::fence(sem_sc, scope_gpu)": "111",
    "fence(sem_sc, scope_cluster)": "011",
    "atom(op_exch, (long*) p, 1)": "111",
    "atom(op_exch, (bytes<16>*) p, {})": "011",
    "red(space_global, op_add, (float*) p, 1.f)": "111",
    "red(space_global, op_add, (float*) p, *(float4*) p)": "011",
    "ld(space_global, *(float4*) p, (float*) p, L2_256B)": "111",
    "ld(space_global, *(float (*)[8]) p, (float*) p)": "001",
    "st(space_global, (double*) p, {1., 2., 3., 4.})": "001",
    "cvt_rn_bf16x2_f32<int>(1.f, 2.f)": "111",
    "cvt_rn_f16x2_e4m3x2(short{})": "011",
    "cp_async_bulk_wait_group<0>()": "011",
    "stmatrix_m8n8(p, {1, 2})": "011",
}
STEMS = ["elect_sync", "fence", "atom", "red", "ld", "st", "cvt", "cp_async_bulk_wait_group", "stmatrix"]


def assertions(column):
    includes = "".join(f"#include <ptxgen/has/{stem}.cuh>\n" for stem in STEMS)
    checks = "\n".join(
        f"static_assert(PTXGEN_HAS({call}) == ({answers[column]} && PTXGEN_SM > 0));" for call, answers in CALLS.items()
    )
    return (
        f"{builds.CLANG_PRELUDE}{includes}using namespace ptxgen;\n__global__ void k(int* p) {{ *p = 0;\n{checks}\n}}"
    )


@pytest.mark.parametrize(
    ("compiler", "target", "column"),
    [("nvrtc", "sm_80", 0), ("nvrtc", "sm_100", 2), ("nvrtc-12.0", "sm_80", 0), ("clang++-19", "sm_90", 1)],
)
def test_the_answer_follows_tags_types_and_lengths(compiler, target, column):
    assert builds.ptx(compiler, assertions(column), target)


def test_both_passes_of_nvcc(tmp_path):
    builds.compile_object(assertions(1), "sm_90", tmp_path)


@pytest.mark.parametrize(("target", "wanted"), [("sm_80", 4), ("sm_90", 1)])
def test_the_example_in_the_manual(target, wanted):
    page = (toolchains.ROOT / "docs/availability.rst").read_text()
    example = re.findall(r"code-block:: cuda\n((?:\n|   .*\n)+)", page)[-1]
    source = example + "__global__ void k(float* p, float4 v) { add_to(p, v); }"
    assert builds.ptx("nvrtc", source, target, "-DPTXGEN_EAGER_GATES").count("red.") == wanted


@pytest.mark.parametrize("target", ["sm_75", "sm_120a"])
def test_a_call_of_each_overload_agrees_with_its_gate(project, target):
    lowered = project.lowered(["atom", "st", "fence", "mbarrier.arrive", "cp.async.bulk.tensor", "min", "tcgen05.mma"])
    source = "".join(f"#include <ptxgen/has/{found.instruction.stem}.cuh>\n" for found in lowered)
    source += "#include <ptxgen/ptx.cuh>\n"
    answers = []
    for site in (site for found in lowered for site in headers.sites(found, sampled=True)):
        kernel = calls.kernel(site, f"form_{len(answers)}")
        call = re.search(rf"ptxgen::{site.wrapper.name}[(<].*", kernel.statement)[0]
        call = call.removesuffix(");" if site.leaf.result else ";")
        answers.append(site.form.gate.allows(target, Version(9, 5)))
        check = f'static_assert(PTXGEN_HAS({call}) == {answers[-1]:d}, "{site.form.id}");'
        source += f"__device__ inline void {kernel.name}({', '.join(kernel.parameters)}) {{ {check} }}\n"
    assert builds.ptx("nvrtc", source, target, "--diag-suppress=550")  # the parameters are never read
    assert set(answers) == {False, True}
