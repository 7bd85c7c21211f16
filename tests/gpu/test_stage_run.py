"""`verify --stage run` on a GPU. The whole catalogue is a command of its own; here is a sample of it."""

import json

from ptxgen import Project
from tests import commands, specs
from tests.run import faults

# One form reads from a misaligned address. The other outlasts the time limit, and would end by itself soon after.
MISBEHAVING = {
    "a_faulting": """
        effect: memory
        let: {step: {way=soundly: 0, else: 1}}
        operands: {d: out u32, cell: global const u32*, place: local u64}
        variants:
          - syntax: |
              add.u64 place, cell, <step>;
              ld.global.u32 d, [place];
            modifiers: {way: soundly wildly}
            call: load_<way>(cell)
        reference: d = cell[0]
    """,
    "b_hanging": """
        effect: stateful
        operands: {d: out u32, a: u32, now: local u64, end: local u64, early: local pred}
        variants:
          - syntax: |
              mov.u64 end, %globaltimer;
              add.u64 end, end, 6000000000;
              again:
              mov.u64 now, %globaltimer;
              setp.lt.u64 early, now, end;
              @early bra again;
              mov.u32 d, a;
        reference: d = a
    """,
}


def test_a_sample_of_every_variant(gpu, project):
    gpu.require()
    report = project.verify(stages=["run"], sample=1)
    assert not report.failures, "\n".join(map(str, report.failures))
    assert {"ld", "atom", "sust", "cvt", "vadd4"} <= report.run.compared.keys()


def test_a_new_project_passes(gpu, tmp_path):
    gpu.require()
    report = Project.init(tmp_path).verify(stages=["run"])
    assert (report.failures, report.run.left_out) == ([], {})
    assert report.run.compared.keys() == {"lane_rank", "wait_until"}


def test_a_wrong_result_names_the_form_the_inputs_and_both_values(gpu, tmp_path):
    gpu.require()
    text = (faults.SNIPPETS / "clamped.yaml").read_text().replace("max.s32", "max.u32")
    specs.project(tmp_path, clamped=text + "cases: [{in: {x: -5, low: 0, high: 9}, out: {d: 0}}]\n")
    result = commands.ptxgen("verify", "--specs", tmp_path / "specs", "--stage", "run")
    assert result.exit_code == 1
    assert "inputs:    x = 0xfffffffb (-5), low = 0x0, high = 0x9" in result.stdout
    assert "expected:  d = 0x0\n  got:       d = 0xfffffffb (-5)" in result.stdout


def test_a_fault_and_a_hang_are_reported_and_the_rest_still_run(gpu, tmp_path):
    gpu.require()
    texts = {name: specs.spec(name, text) for name, text in MISBEHAVING.items()}
    specs.project(tmp_path, **texts, popc=specs.POPC + "reference: d = popcount(a)\n")
    result = commands.ptxgen("verify", "--specs", tmp_path / "specs", "--stage", "run", "--json")
    report = json.loads(result.stdout)
    assert [(failure["kind"], failure["form"]) for failure in report["failures"]] == [
        ("fault", "a_faulting:add.u64+way=wildly"),
        ("hang", "b_hanging:mov.u64"),
    ]
    assert report["run"]["compared"] == {"popc": ["popc.b32", "popc.b64"]}


def test_kernels_built_apart_run_without_the_specs(gpu, tmp_path):
    build = ["--stage", "run", "--target", "sm_90a", "--build-only", tmp_path / "kernels"]
    assert commands.ptxgen("verify", "--specs", faults.SNIPPETS, *build).exit_code == 0
    gpu.require()
    result = commands.ptxgen("verify", "--stage", "run", "--prebuilt", tmp_path / "kernels")
    assert result.exit_code == 0, result.stdout
    assert f"run: {len(list(faults.SNIPPETS.iterdir()))} opcodes gave the expected values" in result.stdout
