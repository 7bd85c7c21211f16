"""Tiny specs beside the forms, gates and calls that they expand to."""

import pytest

from ptxgen.cxx import calls
from ptxgen.errors import InputError
from tests import specs


def test_rules_cut_a_product(tmp_path):
    text = """
        effect: memory
        modifiers: {sem: relaxed acquire, scope: gpu sys}
        rules: {sem=acquire and scope=sys: never, fast: not sem}
        variants:
          - syntax: x{.<sem>.<scope>}{.fast}
    """
    opcodes = [form.opcode for form in specs.project(tmp_path, x=specs.spec("x", text)).forms()]
    assert opcodes == ["x", "x.fast", "x.relaxed.gpu", "x.relaxed.sys", "x.acquire.gpu"]


def test_counts_follow_from_a_shape(tmp_path):
    text = """
        effect: pure
        modifiers: {shape: m16n8k8 m16n8k32, type: f16 s4}
        operands:
          d: out b32[shape.m * shape.k * bits(type) / 512]
        variants:
          - syntax: x.<shape>.<type> d
    """
    forms = specs.project(tmp_path, x=specs.spec("x", text)).catalog.instruction("x").forms
    assert [form.operands["d"].count for form in forms] == [4, 1, 16, 4]


def test_a_gate_differs_by_target(project):
    targets = next(project.forms(["setmaxnreg"])).targets
    wanted = {"sm_90a": "8.0", "sm_100a": "8.6", "sm_100f": "8.8", "sm_101a": "8.6", "sm_110a": "9.0", "sm_120a": "8.7"}
    assert {name: targets.get(name) for name in [*wanted, "sm_90", "sm_100"]} == wanted | {
        "sm_90": None,
        "sm_100": None,
    }


def test_a_gate_can_end(project):
    assert list(next(project.forms(["shfl"])).targets) == [f"sm_{n}" for n in (35, 37, 50, 52, 53, 60, 61, 62)]


def test_a_new_gpu_is_one_row(tmp_path):
    (tmp_path / "specs" / "tables").mkdir(parents=True)
    row = "format: 1\ntargets:\n  sm_129: {ptx: 9.5, a: 9.5, f: 9.5, family: sm_120}\n"
    (tmp_path / "specs" / "tables" / "mine.yaml").write_text(row)
    targets = next(specs.project(tmp_path, popc=specs.POPC + "requires: sm_120f\n").forms()).targets
    assert {name: ptx for name, ptx in targets.items() if "129" in name} == {"sm_129f": "9.5", "sm_129a": "9.5"}


@pytest.mark.parametrize(
    ("identity", "call"),
    [
        ("bfe.s32", "bfe(a, pos, len)"),
        ("prmt.b32.f4e", "prmt_f4e(a, b, selector)"),
        ("setmaxnreg.inc.sync.aligned.u32", "setmaxnreg_inc(n32_t<24>{})"),
        ("barrier.cluster.arrive.relaxed.aligned", "barrier_cluster_arrive_aligned(sem_relaxed)"),
        ("add.rn.ftz.f32", "add_rn_ftz(a, b)"),
        ("fma.rn.f16x2", "fma_rn_f16x2(a, b, c)"),
        ("cvt.rn.bf16x2.f32", "cvt_rn_bf16x2_f32(hi, lo)"),
    ],
)
def test_the_naming_rule(project, identity, call):
    assert calls.call(project.site(identity)).replace("ptxgen::", "") == call


def test_statements_of_one_repeat_take_turns(tmp_path):
    text = """
        effect: pure
        operands: {d: "inout u32[2]"}
        variants:
          - syntax: |
              for i in 0..1: not.b32 d[i], d[i];
              then: brev.b32 d[i], d[i];
              for i in 0..1: neg.s32 d[i], d[i];
    """
    (form,) = specs.project(tmp_path, x=specs.spec("x", text)).catalog.instruction("x").forms
    opcodes = ["".join(line.opcode) for line in form.lines()]
    assert opcodes == ["not.b32", "brev.b32", "not.b32", "brev.b32", "neg.s32", "neg.s32"]


def test_then_needs_a_repeat(tmp_path):
    text = """
        effect: pure
        operands: {d: inout u32}
        variants:
          - syntax: |
              not.b32 d, d;
              then: brev.b32 d, d;
    """
    with pytest.raises(InputError, match="the statement before it has no 'for'"):
        specs.project(tmp_path, x=specs.spec("x", text)).catalog.instruction("x")
