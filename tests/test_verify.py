"""Faults planted in specs and headers, each of which `verify` must catch."""

import json
import re
import shutil
import sys

import pytest

from ptxgen import bundled
from ptxgen.core.gates import Version
from ptxgen.cxx import calls
from ptxgen.toolchain import locate
from ptxgen.toolchain.ptxas import Outcome
from ptxgen.verify import readback
from ptxgen.verify.probes import Oracle
from ptxgen.verify.run import verify
from tests import commands, specs, toolchains

TARGETS = ["sm_80", "sm_89", "sm_90", "sm_90a", "sm_100a", "sm_100f"]


def planted(folder, stem, old, new):
    text = next(bundled.SPECS.rglob(f"{stem}.yaml")).read_text()
    assert old in text
    return specs.project(folder, **{stem: text.replace(old, new)})


def failures(project, **options):
    return verify(project, ptxas=[toolchains.tool("ptxas")], stages=["gates"], targets=TARGETS, **options).failures


def test_a_gate_too_low(tmp_path):
    first = failures(planted(tmp_path, "elect_sync", "sm_90 ptx 8.0", "sm_80 ptx 8.0"))[0]
    line = (tmp_path / "specs/elect_sync.yaml").read_text().splitlines()[first.where.line - 1]
    assert (first.kind, line.strip()) == ("refused", "- syntax: elect.sync _|elected, members")
    assert "requires .target sm_90 or higher" in first.said
    assert (first.stated, first.enforced) == ("sm_80 or later with PTX 8.0", "sm_90 or later with PTX 8.0")


@pytest.mark.parametrize(
    ("stem", "old", "new", "kind"),
    [
        ("elect_sync", "ptx 8.0", "ptx 7.8", "refused"),
        ("elect_sync", "ptx 8.0", "ptx 8.1", "gate too high"),
        ("elect_sync", "sm_90", "sm_100", "gate too narrow"),
        ("bfe", "pos: u32", "pos: u64", "refused"),
        ("setmaxnreg", "24..256", "24..264", "refused"),
        ("setmaxnreg", "sm_90a", "sm_90", "refused"),
        ("bfe", "variants:", "rules: {type=s64: never}\nvariants:", "missing form"),
    ],
)
def test_planted_faults(tmp_path, stem, old, new, kind):
    assert {each.kind for each in failures(planted(tmp_path, stem, old, new))} == {kind}


@pytest.mark.parametrize(("requires", "kinds"), [("sm_100a", []), ("sm_100f", ["refused"])])
def test_an_a_target_widened_to_its_family(tmp_path, requires, kinds):
    text = f"""
        effect: memory
        requires: {requires}
        operands: {{a: u32}}
        variants:
          - syntax: tcgen05.shift.cta_group::1.down [a]
    """
    assert [each.kind for each in failures(specs.project(tmp_path, x=specs.spec("x", text)))] == kinds


def test_a_memory_instruction_marked_pure(tmp_path):
    planted(tmp_path, "mbarrier_arrive", "effect: memory", "effect: pure")
    result = commands.ptxgen("verify", "--specs", tmp_path / "specs")
    assert result.exit_code == 2 and "addresses memory, so its effect is 'memory', not 'pure'" in result.stderr


EXCEPTION = "exceptions:\n  - {ptxas: allows-excluded, if: type=s64, reason: A test.%s}\n"


@pytest.mark.parametrize(("releases", "kinds"), [("", []), (", releases: ..12.9", ["missing form"])])
def test_an_exception_waives_within_its_releases(tmp_path, releases, kinds):
    project = planted(tmp_path, "bfe", "variants:", EXCEPTION % releases + "rules: {type=s64: never}\nvariants:")
    assert [each.kind for each in failures(project)] == kinds


def test_an_exception_that_is_not_needed_is_reported(tmp_path):
    planted(tmp_path, "bfe", "variants:", (EXCEPTION % "").replace("allows-excluded", "refuses") + "variants:")
    result = commands.ptxgen(
        "verify", "--specs", tmp_path / "specs", "--stage", "gates", "--json", "--ptxas", toolchains.tool("ptxas")
    )
    assert result.exit_code == 1 and [each["kind"] for each in json.loads(result.stdout)["failures"]] == [
        "stale exception"
    ]


def test_forms_too_new_for_ptxas_are_unchecked(project):
    report = verify(project, ["elect.sync"], [toolchains.tool("ptxas-11.8")], stages=["gates"])
    assert (report.checks, report.unchecked, report.failures) == (0, ["elect.sync", "elect.sync+leader"], [])


def test_without_ptxas_it_says_how_to_get_one(monkeypatch):
    monkeypatch.setattr(locate, "program", lambda name: None)
    result = commands.ptxgen("verify", "bfe")
    assert result.exit_code == 2 and "pip install 'cuda-toolkit[nvcc,nvrtc]'" in result.stderr


def test_a_tool_that_hangs_is_stopped(tmp_path):
    (slow := tmp_path / "ptxas").write_text(f"#!{sys.executable}\nimport time; time.sleep(60)")
    slow.chmod(0o755)
    result = commands.ptxgen("verify", "bfe", "--ptxas", slow, "--timeout", "0.2")
    assert result.exit_code == 2 and "did not finish within 0.2 s" in result.stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("", "", None),
        ('"r"(pos), "r"(len)', '"r"(len), "r"(pos)', "pos does not reach its place"),
        ("bfe.s32 %0", "bfe.u32 %0", "the PTX has no 'bfe.s32 d, a, pos, len;'"),
        ("<AType>(d)", "<AType>(pos)", "the PTX has no"),
    ],
)
def test_reading_back_catches_a_wrong_header(tmp_path, old, new, complaint):
    project = planted(tmp_path, "bfe", "", "")
    project.render()
    header = tmp_path / "out/include/ptxgen/bfe.cuh"
    header.write_text(header.read_text().replace(old, new))
    kernel = calls.kernel(project.site("bfe.s32"), "k")
    ptx = toolchains.compiler("nvrtc").compile(project.source([kernel]), "sm_80", [f"-I{tmp_path}/out/include"]).ptx
    found = readback.mismatch(kernel, readback.kernels(ptx)["k"])
    assert found.startswith(complaint) if complaint else found is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "sm_50", "--stage", "gates"], "cannot assemble for sm_50"),
        ([], "no NVRTC was found"),
        (["--stage", "wrappers"], "no NVRTC was found"),
        (["--timeout", "nan"], "a positive number of seconds"),
    ],
)
def test_a_run_that_can_check_nothing_is_refused(monkeypatch, arguments, message):
    ptxas = toolchains.tool("ptxas")
    monkeypatch.setattr(locate, "nvrtc", lambda: None)
    result = commands.ptxgen("verify", "bfe", "--ptxas", ptxas, *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_an_nvrtc_that_is_too_new_for_the_ptxas_is_refused():
    old = ("--ptxas", toolchains.tool("ptxas-11.8"), "--target", "sm_80")
    result = commands.ptxgen("verify", "bfe", *old, "--nvrtc", toolchains.tool("nvrtc"))
    assert result.exit_code == 2 and "no wrapper can be checked with NVRTC 13" in result.stderr
    assert commands.ptxgen("verify", "bfe", *old, "--stage", "gates").exit_code == 0


@pytest.mark.parametrize(
    ("types", "counts"),
    [("b32 b64", (2, 0, 0)), ("b32 u32 b64", (2, 1, 0)), ("u32 s32 u64 s64 u16 s16 b32 b64", (0, 4, 4))],
)
def test_only_the_calls_that_pass_count_as_checked(tmp_path, types, counts):
    """popc has `.b32` and `.b64` alone. Once half of a batch has three failures, the other half is skipped."""
    text = specs.POPC.replace("b32 b64", types) + "call: popc_<type>(a)\n"
    report = verify(specs.project(tmp_path, popc=text), stages=["wrappers"])
    assert (report.calls, sum(failure.count for failure in report.failures), report.calls_unchecked) == counts


def test_a_syntax_error_is_not_blamed_on_an_innocent_line(project):
    class Misreporting:
        """Names the first line of a module whose fault is on another."""

        def assemble(self, ptx, target):
            return Outcome({5: "Parsing error near ',': syntax error"} if "broken" in ptx else {}, "")

    oracle = Oracle(Misreporting(), "sm_80", Version(7, 0), project.templates)
    assert list(oracle.refusals(["a;", "b;", "broken;", "c;"], expected=True)) == [2]


def test_a_form_that_a_let_leaves_out_is_missing(tmp_path):
    text = """
        effect: pure
        modifiers: {type: %s}
        let: {sat: {type=s32: sat}}
        operands: {d: out <type>, a: <type>, b: <type>}
        variants:
          - syntax: add.<sat>.<type> d, a, b
    """
    (found,) = failures(specs.project(tmp_path, add=specs.spec("add", text % "u32 s32")))
    assert (found.kind, found.form, found.where.line) == ("missing form", "add.s32 d, a, b;", 6)
    assert "the 'let' of sat excludes this" in found.message


def with_example(folder, example):
    text = specs.POPC + "example: |\n" + "".join(f"  {line}\n" for line in example)
    brev = specs.POPC.replace("popc", "brev").replace("out u32", "out <type>")
    return specs.project(folder, popc=text, brev=brev)


@pytest.mark.parametrize(
    ("example", "said"),
    [
        (["__device__ int f(int x) { return ptxgen::popc(x); }"], None),
        (["#include <ptxgen/brev.cuh>", "__device__ int f(int x) { return ptxgen::brev(x); }"], None),
        (["#include <ptxgen/ptx.cuh>", "__device__ int f(int x) { return ptxgen::brev(x); }"], None),
        (["#include <cstdio>", "__device__ int f(int x) { return ptxgen::popc(x); }"], None),
        (["__device__ int f(int x) { return ptxgen::pop_count(x); }"], "pop_count"),
        (["__device__ int f(int x) { return ptxgen::brev(x); }"], "brev"),
        (["__device__ int f(short x) { return ptxgen::popc(x); }"], "error"),
        (["#include <no_such_header>"], "no_such_header"),
        (['__device__ void f() { asm volatile("popc.b16;"); }'], "popc"),
    ],
)
def test_examples_are_compiled(tmp_path, example, said):
    toolchains.tool("nvcc")
    report = verify(with_example(tmp_path, example), ["popc"], stages=["wrappers"])
    assert (report.examples, report.examples_unchecked) == (0 if said else 1, [])
    assert [(found.kind, found.where.line, said in found.said) for found in report.failures] == (
        [("broken example", 12, True)] if said else []
    )


def test_an_example_that_needs_nvcc_is_unchecked_without_it(tmp_path, monkeypatch):
    ptxas = toolchains.tool("ptxas")
    monkeypatch.setattr(locate, "program", lambda name: None)
    report = verify(with_example(tmp_path, ["#include <cstdio>"]), ["popc"], [ptxas], stages=["wrappers"])
    assert (report.examples, report.examples_unchecked, report.failures) == (0, ["popc"], [])


def test_targets_that_ptxas_does_not_know_are_said_to_be_unchecked(tmp_path):
    planted(tmp_path, "nanosleep", "sm_70", "sm_60")
    arguments = ["verify", "--specs", tmp_path / "specs", "--stage", "gates", "--ptxas", toolchains.tool("ptxas")]
    alone = commands.ptxgen(*arguments)
    assert alone.exit_code == 0 and "targets below sm_75 (sm_60, sm_61, sm_62, sm_70, sm_72)" in alone.stdout
    chosen = commands.ptxgen(*arguments, "--target", "sm_90")
    assert chosen.exit_code == 0 and "unchecked:" not in chosen.stdout
    with_older = commands.ptxgen(*arguments, "--ptxas", toolchains.tool("ptxas-12.9"))
    assert with_older.exit_code == 1 and "refused" in with_older.stdout and "below" not in with_older.stdout


@pytest.mark.parametrize("name", ["ptxas-13", "old assembler"])
def test_ptxas_may_have_any_file_name(tmp_path, name):
    shutil.copy(toolchains.tool("ptxas"), tmp_path / name)
    project = planted(tmp_path, "elect_sync", "sm_90 ptx 8.0", "sm_80 ptx 8.0")
    first = verify(project, ptxas=[tmp_path / name], stages=["gates"], targets=["sm_80"]).failures[0]
    assert first.kind == "refused" and "requires .target sm_90 or higher" in first.said


VECTORS = """
    effect: pure
    operands:
      d: out b32[2]
      a: b32[4]
    variants:
      - syntax: |
          add.u32 d[0], a[0], a[1];
          sub.u32 d[1], a[2], a[3];
"""


@pytest.mark.parametrize(
    ("form", "opcode", "reorder"),
    [
        ("st.global.v4.b32", "st.global.v4.b32", lambda names: names[:1] + names[1:2] * 4),
        ("st.global.v4.b32", "st.global.v4.b32", lambda names: [names[n] for n in (0, 1, 2, 4, 3)]),
        ("ld.global.v4.b32", "ld.global.v4.b32", lambda names: names[:1] * 4 + names[4:]),
        ("ld.global.v4.b32", "ld.global.v4.b32", lambda names: [names[n] for n in (1, 0, 2, 3, 4)]),
        ("pairs:add.u32", "sub.u32", lambda names: [names[n] for n in (0, 2, 1)]),
    ],
    ids=["input repeated", "inputs swapped", "output repeated", "outputs swapped", "elements of a snippet"],
)
def test_reading_back_holds_each_element_to_its_place(project, tmp_path, form, opcode, reorder):
    include = toolchains.INCLUDE
    if form.startswith("pairs"):
        project, include = specs.project(tmp_path, pairs=specs.spec("pairs", VECTORS)), tmp_path / "out/include"
        project.render()
    kernel = calls.kernel(project.site(form), "k")
    ptx = toolchains.compiler("nvrtc").compile(project.source([kernel]), "sm_80", [f"-I{include}"]).ptx
    statements = readback.kernels(ptx)["k"]
    assert readback.mismatch(kernel, statements) is None
    at = next(n for n in range(statements.index("ASM"), len(statements)) if statements[n].startswith(opcode))
    names = iter(reorder(re.findall(r"%\w+", statements[at])))
    statements[at] = re.sub(r"%\w+", lambda _: next(names), statements[at])
    assert "its place" in readback.mismatch(kernel, statements)
