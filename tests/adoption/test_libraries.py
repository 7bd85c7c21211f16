"""ptxgen under CUB, and beside CUTLASS."""

import re

import pytest

from tests import toolchains
from tests.adoption import builds

STAND_IN = "#include <ptxgen/ptx.cuh>\nnamespace cuda { namespace ptx = ::ptxgen; }\n"
ALGORITHMS = ("RadixSortOnesweep", "DeviceScanKernel", "transform_kernel", "DeviceReduceKernel")


@pytest.fixture
def redirection(tmp_path):
    """An include folder that hides each header of `cuda::ptx`, and gives that name to ptxgen's namespace."""
    headers = builds.cccl() / "cuda" / "__ptx"
    for header in [*headers.glob("*.h"), *headers.glob("instructions/*.h")]:
        stand_in = tmp_path / header.relative_to(builds.cccl())
        stand_in.parent.mkdir(parents=True, exist_ok=True)
        stand_in.write_text(STAND_IN)
    return tmp_path


@pytest.mark.parametrize("target", ["sm_80", "sm_90", "sm_100"])
def test_the_kernels_of_cub_keep_their_length_on_ptxgen(target, redirection):
    source = builds.case("cub_algorithms")
    proof = "static_assert(cuda::std::is_same_v<cuda::ptx::n32_t<0>, ptxgen::n32_t<0>>);"
    original = builds.sass(builds.ptx("nvcc", source, target), target)
    moved = builds.sass(builds.ptx("nvcc", source + proof, target, f"-I{redirection}"), target)
    assert moved.keys() == original.keys()
    assert all(any(algorithm in kernel for kernel in moved) for algorithm in ALGORITHMS)
    lengths = {kernel: (len(original[kernel]), len(moved[kernel])) for kernel in original}
    assert {kernel: (before, after) for kernel, (before, after) in lengths.items() if after > before} == {}


def test_calls_with_the_types_of_cutlass_give_its_machine_code(tmp_path):
    options = [f"-I{toolchains.tool('cutlass')}", "--expt-relaxed-constexpr"]
    kernels = builds.sass(builds.compile_object(builds.case("with_cutlass"), "sm_90a", tmp_path, *options), "sm_90a")
    for name, wanted in {"arrays": "HMMA", "tensors": "LDSM", "copies": "UTMALDG"}.items():
        ours, theirs = kernels[f"{name}_ptxgen"], kernels[f"{name}_cutlass"]
        assert any(wanted in instruction for instruction in ours), name
        assert not any(re.search(r"\b(LDL|STL)", instruction) for instruction in ours), name
        assert len(ours) <= len(theirs), name
