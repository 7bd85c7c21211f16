"""Small files from attempts to move libraries onto ptxgen. test_carry_chains.py has `carry_row.cu`."""

import pytest

from tests.adoption import builds


@pytest.mark.parametrize(("number", "wanted"), [(1, "HMMA"), (2, "HMMA"), (3, "HMMA"), (4, "IADD3.X")])
def test_fragments(number, wanted):
    ptx = builds.ptx("nvcc", builds.case("fragments"), "sm_80", f"-DCASE={number}")
    (instructions,) = builds.sass(ptx, "sm_80").values()
    assert any(wanted in instruction for instruction in instructions)


def test_min_and_max_may_be_macros(tmp_path):
    calls = """#include <ptxgen/portable.cuh>
    __global__ void k(int* p) { p[0] = (ptxgen::max)(p[1], p[2]) + min(p[3], 7); }"""
    builds.compile_object(builds.case("min_max_macros") + calls, "sm_90", tmp_path)


def test_an_uncalled_helper_may_need_a_newer_gpu(tmp_path):
    builds.compile_object(builds.case("uncalled_helper"), "sm_80", tmp_path)


def test_sm120_is_not_told_to_build_for_another_gpu():
    said = builds.refusal(builds.case("sm120_lacks_tcgen05"), "sm_120a")
    assert "(CUDA 12.8 or later); this build is for sm_120a with PTX 9.5; sm_120 has no such instruction" in said
    assert "guard the call with #if PTXGEN_HAS_TCGEN05_FENCE_BEFORE_THREAD_SYNC" in said
    assert "-gencode" not in said
