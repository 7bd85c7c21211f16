"""The headers under other people's options."""

import pytest

from tests import toolchains
from tests.adoption import builds


@pytest.mark.parametrize("compiler", ["nvcc", "nvrtc", "clang++-22"])
def test_cxx14_is_refused_in_one_line(compiler):
    done = toolchains.compiler(compiler).compile("#include <ptxgen/ptx.cuh>", "sm_90", [*builds.OPTIONS, "-std=c++14"])
    errors = [line for line in done.log.splitlines() if "error: " in line or "warning: " in line]
    assert not done.ptx and len(errors) == 1 and "need C++17 or later: compile with -std=c++17" in errors[0], done.log
