"""The headers among other people's macros and options."""

import pytest

from tests import toolchains
from tests.adoption import builds

WINDOWS_MACROS = """
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
"""


def test_min_and_max_may_be_macros(tmp_path):
    source = """#include <ptxgen/all.cuh>
    #include <ptxgen/portable.cuh>
    __global__ void k(int* p) { p[0] = (ptxgen::max)(p[1], p[2]) + min(p[3], 7); }"""
    builds.compile_object(WINDOWS_MACROS + source, "sm_90", tmp_path)


@pytest.mark.parametrize("compiler", ["nvcc", "nvrtc", "clang++-22"])
def test_cxx14_is_refused_in_one_line(compiler):
    done = toolchains.compiler(compiler).compile("#include <ptxgen/ptx.cuh>", "sm_90", [*builds.OPTIONS, "-std=c++14"])
    errors = [line for line in done.log.splitlines() if "error: " in line or "warning: " in line]
    assert not done.ptx and len(errors) == 1 and "need C++17 or later: compile with -std=c++17" in errors[0], done.log
