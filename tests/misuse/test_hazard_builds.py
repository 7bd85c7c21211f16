"""In the builds that a hazard hits, and in no other, the headers work around it, stop or warn."""

import re
from pathlib import Path

import pytest

from tests import specs, toolchains
from tests.misuse import faults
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
MULTICAST = kernel("cp_async_bulk", "cp_async_bulk(space_cluster, space_global, real, map, 16, wide, uint16_t{3})")

BUILDS = {
    "worked around": (POLICY, "nvrtc-12.9 sm_90", ""),
    "debug": (sample("setmaxnreg_debug"), "nvcc sm_90a -G", "setmaxnreg_debug"),
    "accepted": (ROLES, "nvrtc sm_90a -rdc=true -DPTXGEN_ALLOW_SETMAXNREG_RDC", ""),
    "another accepted": (ROLES, "nvrtc sm_90a -rdc=true -DPTXGEN_ALLOW_SETMAXNREG_DEBUG", "setmaxnreg_rdc"),
    "all off": (ROLES, "nvrtc sm_90a -rdc=true -DPTXGEN_NO_HAZARD_WARNINGS", ""),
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


def ptx_of(source, compiler, target, *options, include=toolchains.INCLUDE):
    done = toolchains.compiler(compiler).compile(source, target, [f"-I{include}", *options])
    assert done.ptx and "warning" not in done.log, done.log
    return done.ptx


XOR = kernel("red", "red(space_cluster, op_xor_op, wide, 1)")
MIN = kernel("guarded/atom", "*wide = guarded::atom(*real, sem_acquire, scope_cluster, space_cluster, op_min, wide, 1)")
ADD = kernel("atom", "atom(space_cluster, op_add, real, 1.0f)")
ANYWHERE = kernel("atom", "atom(op_max, *(long long**) map, 1)")
STRIDE = kernel("tensormap_replace", "tensormap_replace_global_stride(space_global, map, n32_t<0>{}, *wide)")
CHAIN = kernel("mad_cc", "auto* rows = (unsigned long long (*)[3]) wide; *wide = mad_cc_chain(rows[1], rows[2], 3)")
FLUSH = kernel("generic/cvt", "*(short*) map = bit_cast<short>(cvt_rp_ftz_f16_f32(*real))")
LOOP, HINT = r"atom\S*\.cas\.", r"cp\.async\S*cache_hint"

# A kernel, its build, a pattern, and whether the PTX has that.
EMITTED = {
    "policy, 13.0": (POLICY, "nvcc-13.0 sm_90", HINT, False),
    "policy, 12.0": (POLICY, "nvrtc-12.0 sm_90", HINT, False),
    "policy, for an older driver": (POLICY, "nvrtc sm_90 -DPTXGEN_CUDA=1300", HINT, False),
    "policy, no warnings": (POLICY, "nvrtc-12.9 sm_90 -DPTXGEN_NO_HAZARD_WARNINGS", HINT, False),
    "policy, 13.5": (POLICY, "nvrtc sm_90", HINT, True),
    "policy, Ampere": (POLICY, "nvrtc-12.9 sm_80", HINT, True),
    "policy, accepted": (POLICY, "nvrtc-12.9 sm_90 -DPTXGEN_ALLOW_CP_ASYNC_CACHE_POLICY", HINT, True),
    "xor": (XOR, "clang++-19 sm_90", LOOP, True),
    "guarded min": (MIN, "nvrtc sm_120", r"atom\.acquire\.cluster\.shared::cluster\.cas", True),
    "guarded min, 12.0": (MIN, "nvrtc-12.0 sm_90", r"atom\.acquire\.cluster\.shared::cluster\.cas", True),
    "float, 12.0": (ADD, "nvrtc-12.0 sm_90", LOOP, True),
    "float, 12.9": (ADD, "nvrtc-12.9 sm_90", LOOP, False),
    "any pointer": (ANYWHERE, "nvrtc sm_90", LOOP, True),
    "any pointer, clang": (ANYWHERE, "clang++-22 sm_90", LOOP, True),
    "any pointer, Ampere": (ANYWHERE, "nvrtc sm_80", LOOP, False),
    "stride, 12.4": (STRIDE, "nvrtc sm_90a -DPTXGEN_CUDA=1204", r"shr\.u64", True),
    "stride, 12.5": (STRIDE, "nvrtc sm_90a -DPTXGEN_CUDA=1205", r"shr\.u64", False),
    "chain, 12.0": (CHAIN, "nvrtc-12.0 sm_90", r"madc\S*\.u64", False),
    "chain, 12.9": (CHAIN, "nvrtc-12.9 sm_90", r"madc\S*\.u64", True),
    "flush": (FLUSH, "nvrtc sm_90", r"add\.rn\.ftz", True),
}


@pytest.mark.parametrize("name", EMITTED)
def test_only_the_builds_that_are_hit_get_the_workaround(name):
    source, build, pattern, is_there = EMITTED[name]
    compiler, target, *options = build.split()
    ptx = ptx_of(source, compiler, target, *options)
    assert bool(re.search(pattern, ptx)) == is_there
    assert (outcome := toolchains.ptxas().assemble(ptx, target)).ok, outcome


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.0", "clang++-22"])
def test_a_pointer_that_the_compiler_can_place_is_not_tested(compiler):
    body = "__attribute__((shared)) long own; atom(op_max, wide, 1); atom(op_min, &own, 1); atom(op_add, real, 1.f)"
    ptx = ptx_of(kernel("atom", body), compiler, "sm_90")
    assert ptx.count("atom.") == 3 and "isspacep" not in ptx


def test_a_packed_addition_keeps_its_constant(tmp_path):
    def machine_code(*options):
        ptx = ptx_of(sample("packed_add_loses_constant"), "nvcc-13.0", "sm_90", *options)
        toolchains.ptxas("ptxas-13.0").build(ptx, "sm_90", cubin := tmp_path / "kernel.cubin")
        return faults.Assembled(cubin.read_bytes(), "").sass

    assert re.search(r"VIADD\.16x2 [^;]*, 0x0 ;", machine_code("-DPTXGEN_ALLOW_PACKED_ADD_CONSTANT"))
    assert re.search(r"ADD[^;]*, 0x10001\b", machine_code())


WRAPS = "vadd(types_u32_u32_u32, unsigned(*wide), 7u, video_sat)"


@pytest.mark.parametrize("compiler", ["nvcc", "clang++-22"])
def test_a_fault_without_a_workaround_stops_a_kernel_that_reaches_it(compiler):
    def complaint(source, *options):
        done = toolchains.compiler(compiler).compile(source, "sm_90", ["-isystem", str(toolchains.INCLUDE), *options])
        if not done.ptx:
            return done.log
        return " ".join(toolchains.ptxas().assemble(done.ptx, "sm_90").by_line.values())

    reached = kernel("vadd", f"*wide = {WRAPS}")
    said = complaint(reached, "-DPTXGEN_NO_HAZARD_WARNINGS")
    assert "vadd is miscompiled" in said and "Define PTXGEN_ALLOW_VIDEO_EMULATION" in said
    assert not complaint(reached, "-DPTXGEN_ALLOW_VIDEO_EMULATION")
    helper = f"__attribute__((device)) inline unsigned helper(unsigned long long* wide) {{ return {WRAPS}; }}"
    assert not complaint(kernel("vadd", "*wide = vadd(types_s32_s32_s32, int(*wide), 7, video_sat)") + helper)


@pytest.mark.parametrize(("header", "call"), [("popc", "popc(*wide)"), ("guarded/popc", "guarded::popc(*real, *wide)")])
def test_a_spec_of_ones_own_stops_in_its_own_words(tmp_path, header, call):
    words = r'It says "no"; \ or ??/ at 100%0 {é}.'
    specs.project(tmp_path, popc=f"{POPC}hazards:\n  odd: {{harm: miscompiled, problem: '{words}'}}\n").render()
    ptx = ptx_of(kernel(header, f"*wide = {call}"), "nvrtc", "sm_90", include=tmp_path / "out/include")
    (said,) = toolchains.ptxas().assemble(ptx, "sm_90").by_line.values()
    assert "It says 'no'; / or ??/ at 100?0 {?}. Define PTXGEN_ALLOW_ODD" in said
