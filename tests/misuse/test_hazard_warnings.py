"""The headers warn of a hazard in the builds that it hits, and in no other."""

import re
from pathlib import Path

import pytest

from tests import specs, toolchains
from tests.specs import POPC


def sample(name):
    return (Path(__file__).with_name("hazards") / f"{name}.cu").read_text()


def kernel(header, body):
    parameters = "unsigned long long* wide, float* real, void* map"
    return f"""#include <ptxgen/{header}.cuh>
        using namespace ptxgen;
        __attribute__((global)) void k({parameters}) {{ {body}; }}"""


def warned(source, compiler, target, *options, include=toolchains.INCLUDE):
    """The hazards that the compiler tells of, by the switch that its message names."""
    done = toolchains.compiler(compiler).compile(source, target, [f"-I{include}", *options])
    assert done.ptx, done.log
    found = {name.lower() for name in re.findall(r"deprecated.*Define PTXGEN_ALLOW_(\w+)", done.log)}
    assert found or "warning" not in done.log, done.log
    return found


POLICY, ROLES, FETCH = map(sample, ["cache_policy_lost", "setmaxnreg_rdc", "sm120_cluster_copy_slow_path"])
NO_POLICY = kernel("cp_async", "cp_async_cg(real, map, n32_t<16>{})")
MULTICAST = kernel("cp_async_bulk", "cp_async_bulk(space_cluster, space_global, real, map, 16, wide, uint16_t{3})")
REMOTE_XOR = kernel("red", "red(space_cluster, op_xor_op, wide, 1)")
REMOTE_MIN = kernel("atom", "atom(sem_relaxed, scope_cluster, space_cluster, op_min, wide, 1)")
REMOTE_ADD = kernel("atom", "atom(space_cluster, op_add, real, 1.0f)")
SAFE_ATOMS = kernel(
    "atom", "atom(space_cluster, op_exch, wide, 1); atom(space_cluster, op_add, wide, 1); atom(op_min, wide, 1)"
)
STRIDE = kernel("tensormap_replace", "tensormap_replace_global_stride(space_global, map, n32_t<0>{}, *wide)")

BUILDS = {
    "policy, 13.0": (POLICY, "nvcc-13.0 sm_90", "cp_async_cache_policy"),
    "policy, 12.9": (POLICY, "nvrtc-12.9 sm_90", "cp_async_cache_policy"),
    "policy, 13.5": (POLICY, "nvrtc sm_90", ""),
    "policy, for an older driver": (POLICY, "nvrtc sm_90 -DPTXGEN_CUDA=1300", "cp_async_cache_policy"),
    "policy, Ampere": (POLICY, "nvrtc-12.9 sm_80", ""),
    "policy, accepted": (POLICY, "nvrtc-12.9 sm_90 -DPTXGEN_ALLOW_CP_ASYNC_CACHE_POLICY", ""),
    "policy, another accepted": (POLICY, "nvrtc-12.9 sm_90 -DPTXGEN_ALLOW_REMOTE_ATOMIC", "cp_async_cache_policy"),
    "policy, all off": (POLICY, "nvrtc-12.9 sm_90 -DPTXGEN_NO_HAZARD_WARNINGS", ""),
    "no policy": (NO_POLICY, "nvrtc-12.9 sm_90", ""),
    "rdc, nvcc": (ROLES, "nvcc sm_90a -rdc=true", "setmaxnreg_rdc"),
    "rdc, NVRTC": (ROLES, "nvrtc sm_100a -rdc=true", "setmaxnreg_rdc"),
    "rdc, clang": (kernel("setmaxnreg", "setmaxnreg_dec<40>()"), "clang++-22 sm_90a -fgpu-rdc", "setmaxnreg_rdc"),
    "no rdc": (ROLES, "nvrtc sm_90a", ""),
    "cluster copy, sm_120a": (FETCH, "nvcc sm_120a", "cluster_copy_driver_call"),
    "shared copy, sm_120a": (FETCH, "nvrtc sm_120a -DWHERE=space_shared", ""),
    "cluster copy, sm_100a": (FETCH, "nvrtc sm_100a", ""),
    "multicast, sm_90": (MULTICAST, "nvrtc sm_90", "multicast_advisory"),
    "multicast, sm_90a": (MULTICAST, "nvrtc sm_90a", ""),
    "multicast, sm_100f": (MULTICAST, "nvrtc sm_100f", ""),
    "remote xor": (REMOTE_XOR, "clang++-19 sm_90", "remote_atomic"),
    "remote min": (REMOTE_MIN, "nvrtc sm_120", "remote_atomic"),
    "remote add, 12.0": (REMOTE_ADD, "nvrtc-12.0 sm_90", "remote_float_add"),
    "remote add, 12.9": (REMOTE_ADD, "nvrtc-12.9 sm_90", ""),
    "safe atomics": (SAFE_ATOMS, "nvrtc sm_90", ""),
    "stride, 12.4": (STRIDE, "nvrtc sm_90a -DPTXGEN_CUDA=1204", "tensormap_stride_unit"),
    "stride, 12.5": (STRIDE, "nvrtc sm_90a -DPTXGEN_CUDA=1205", ""),
}


@pytest.mark.parametrize("name", BUILDS)
def test_only_the_builds_that_are_hit_are_warned(name):
    source, build, hazards = BUILDS[name]
    assert warned(source, *build.split()) == set(hazards.split())


def test_the_warning_names_the_safe_form_and_the_callers_line():
    log = toolchains.compiler("nvrtc").compile(FETCH, "sm_120a", [f"-I{toolchains.INCLUDE}"]).log
    line = next(number for number, text in enumerate(FETCH.splitlines(), 1) if "::WHERE" in text)
    assert "use 'space_shared'" in log and f"at line {line}" in log


def test_a_spec_of_ones_own_warns_in_its_own_words(tmp_path):
    words = r'It says "no" \ or ??/ at 100%.'
    hazard = f"hazards:\n  odd: {{harm: slow, if: type=b64, flags: debug, problem: '{words}'}}\n"
    specs.project(tmp_path, popc=POPC + hazard).render()
    include = tmp_path / "out/include"
    wide, narrow = (kernel("popc", f"*wide = popc({value})") for value in ("*wide", "1u"))
    assert warned(wide, "nvrtc", "sm_90", "-G", include=include) == {"odd"}
    assert warned(wide, "nvrtc", "sm_90", include=include) == set()
    assert warned(narrow, "nvrtc", "sm_90", "-G", include=include) == set()
    assert words in toolchains.compiler("nvrtc").compile(wide, "sm_90", [f"-I{include}", "-G"]).log
