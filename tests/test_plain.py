"""The bundled output `plain`."""

import functools
import re
from collections import defaultdict
from random import Random

import pytest

from ptxgen import Project
from ptxgen.core.gates import Version
from ptxgen.outputs import context
from ptxgen.outputs.holdings import Holdings
from tests import toolchains
from tests.adoption import builds
from tests.commands import ptxgen, run

TARGETS = ("sm_90a", "sm_100a", "sm_120a")
STRICT = ("-Wall", "-Wextra", "-pedantic")
# Calls any function with arguments from memory, and stores its result there.
CALLER = """
template <class T> struct held { using type = T; };
template <class T> struct held<T&> { using type = T; };
template <class T> __device__ typename held<T>::type& next(char*& at) {
  return *reinterpret_cast<typename held<T>::type*>(at += 1024);
}
template <class... A> struct call {
  template <class R> __device__ call(R (*f)(A...), char* at, A... a) { next<R>(at) = f(a...); }
  __device__ call(void (*f)(A...), char*, A... a) { f(a...); }
};
template <class R, class... A> __device__ void run(R (*f)(A...), char* at) { (void)call<A...>{f, at, next<A>(at)...}; }
"""


@functools.cache
def sample():
    """For each target, a header and a kernel for each of its functions: a seeded form of each instruction and hazard.

    Every third is guarded, as `migrate --into` may ask.
    """
    project, rng, by_target = Project(), Random(0), defaultdict(dict)
    for instruction in project.instructions():
        variant = rng.choice(instruction.variants)
        forms = [rng.choice(variant.forms)]
        for hazard in instruction.hazards:
            forms.append(next(form for own in instruction.variants for form in own.forms if hazard in form.hazards))
        for form in forms:
            if target := next((name for name in TARGETS if form.gate.allows(name, Version(8, 8))), None):
                by_target[target][form.id] = form
    return {target: unit(project, list(forms.values())) for target, forms in by_target.items()}


def unit(project, forms):
    functions, kernels = [], []
    for number, form in enumerate(forms):
        view = context.Form(form, None, project)
        own = {"is_volatile": view.asm.is_volatile, "clobbers": view.asm.clobbers, "is_guarded": number % 3 == 0}
        functions.append(
            {"form": view, "name": view.name, "instruction": form.instruction, "is_for_host": False, **own}
        )
        immediates = ", ".join(str(one.sample) for one in form.operands.values() if one.role == "imm")
        name = f"ptxgen::plain::{view.name}{f'<{immediates}>' if immediates else ''}"
        kernels.append(f'extern "C" __global__ void k{number}(char* at) {{ run({name}, at); }}\n')
    variables = context.of_project(project, Holdings(project, ()))
    header = project.templates.render("plain/block.j2", **variables, functions=functions, helpers=[], defined=[])
    return builds.CLANG_PRELUDE + header + CALLER + "".join(kernels), forms


def assembled(ptx, target):
    outcome = toolchains.ptxas().assemble(ptx, target)
    assert outcome.ok, (outcome.general, outcome.by_line)


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc", "clang++-22"])
def test_a_form_of_each_instruction_compiles_without_warnings_and_assembles(compiler):
    assert sum(len(forms) for _, forms in sample().values()) > 150
    options = ["-std=c++14", "-DPTXGEN_ALLOW_ALL_HAZARDS", *(STRICT if "clang" in compiler else ())]
    for target, (source, forms) in sample().items():
        assembled(ptx := builds.ptx(compiler, source, target, *options), target)
        kernels = dict(re.findall(r"\.entry k(\d+)(.*?)(?=\.entry|\Z)", ptx, re.DOTALL))
        assert [form.id for number, form in enumerate(forms) if form.opcode not in kernels[str(number)]] == []


def test_no_two_functions_have_one_name(project):
    """The #ifndef around each would hide the second. `migrate --into` adds some words to a name."""
    forms = [form for instruction in project.instructions() for form in instruction.forms]
    names = {context.Form(form, None, project).name for form in forms}
    assert len(names) == len(forms)
    assert not [name for name in names if name.endswith(("_volatile", "_memory", "_bare", "_if", "_host_device"))]


def test_the_workarounds_assemble():
    source, forms = sample()["sm_90a"]
    stops = {hazard.name for form in forms for hazard in form.hazards if hazard.stops}
    options = [f"-D{name}=1" for name in set(re.findall(r"PTXGEN_PLAIN_WORK_AROUND_\w+", source))]
    assert len(options) > 10
    options += [f"-DPTXGEN_ALLOW_{name.upper()}" for name in stops]
    for compiler in ("nvrtc", "clang++-22"):
        assembled(builds.ptx(compiler, source, "sm_90a", "-std=c++14", *options), "sm_90a")


@pytest.fixture(scope="module")
def include(tmp_path_factory):
    out = tmp_path_factory.mktemp("plain")
    only = [word for name in ("bfi", "elect.sync", "setmaxnreg", "tensormap.replace") for word in ("--only", name)]
    assert ptxgen("render", "--emit", "plain", "--out", out, *only).exit_code == 0
    return f"-I{out / 'include'}"


def calling(stem, call, qualifier="__global__"):
    return f"#include <ptxgen/plain/{stem}.cuh>\n{qualifier} void f(unsigned* p) {{ {call}; }}\n"


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-22"])
def test_only_a_kernel_that_reaches_a_missing_form_stops_the_build(include, compiler):
    call = "ptxgen::plain::setmaxnreg_inc_sync_aligned_u32<240>(); *p = 1"
    said = builds.refusal(calling("setmaxnreg", call), "sm_80", compiler, [include])
    assert "setmaxnreg needs sm_90a with PTX 8.0" in said
    helper = calling("setmaxnreg", call, "__device__ inline") + "__global__ void other() {}"
    assert not builds.refusal(helper, "sm_80", compiler, [include])


@pytest.mark.parametrize("count", [16, 25, 264])
def test_an_immediate_is_checked(include, count):
    source = calling("setmaxnreg", f"ptxgen::plain::setmaxnreg_inc_sync_aligned_u32<{count}>()")
    assert "must be 24 to 256 in steps of 8" in toolchains.compiler("nvrtc").compile(source, "sm_90a", [include]).log


@pytest.mark.parametrize(
    ("options", "is_worked_around"),
    [
        (["-DPTXGEN_CUDA=1303"], True),
        (["-DPTXGEN_CUDA=1304"], False),
        (["-DPTXGEN_CUDA=1303", "-DPTXGEN_ALLOW_LONG_FIELD_CONSTANT"], False),
    ],
)
def test_a_miscompiled_form_is_worked_around_in_the_builds_that_are_hit(include, options, is_worked_around):
    source = calling("bfi", "*p = ptxgen::plain::bfi_b32(p[0], p[1], 4, 32)")
    assert ("min.u32" in builds.ptx("nvrtc", source, "sm_90", include, *options)) == is_worked_around


def test_a_miscompiled_form_without_a_workaround_stops_the_build():
    source, forms = sample()["sm_90a"]
    assert any(hazard.stops and hazard.hits("sm_90a", Version(12, 0)) for form in forms for hazard in form.hazards)
    said = builds.refusal(source, "sm_90a", options=["-DPTXGEN_CUDA=1200"])
    assert re.search(r"is miscompiled in this build\..* Define PTXGEN_ALLOW_\w+ to accept this", said)


def test_the_host_pass_and_a_host_compiler_take_a_header(include, tmp_path):
    builds.compile_object(calling("bfi", "*p = ptxgen::plain::bfi_b32(*p, 1, 2, 3)"), "sm_90", tmp_path, include)
    (path := tmp_path / "host.cpp").write_text("#include <ptxgen/plain/elect_sync.cuh>\n")
    run(toolchains.tool("g++"), "-std=c++14", *STRICT, "-Werror", include, "-fsyntax-only", path)


def test_verify_reads_the_calls_back(tmp_path, monkeypatch):
    toolchains.tool("nvrtc")
    (tmp_path / "ptxgen.toml").write_text('emit = ["plain"]\n')
    monkeypatch.chdir(tmp_path)
    done = ptxgen("verify", "--stage", "wrappers", "ldu", "elect.sync", "bfe")
    assert done.exit_code == 0, done.output
    assert "calls compiled, assembled and read back" in done.output
