"""Which statement a call becomes, and what a wrong call is told. Both packages share this, so it is tested on paper."""

import re
import warnings

import pytest

from tests import toolchains
from tests.python import probes, readback
from tests.python.paper import Paper, Value

PACKAGE = toolchains.ROOT / "generated" / "python" / "ptxgen_dsl"
VALUES = {
    **{name: Value(name, name) for name in ("u8", "u16", "u32", "u64", "s32", "s64", "f16", "f32", "f64", "pred")},
    "global_f32": Value("f32", "pointer", "global"),
    "global_s32": Value("s32", "pointer", "global"),
    "global_u32": Value("u32", "pointer", "global"),
    "global_f16": Value("f16", "pointer", "global"),
    "shared_s32": Value("s32", "tile", "shared"),
    "shared_f32": Value("f32", "pointer", "shared"),
    "barrier": Value("u64", "barrier", "shared"),
    "Float32": Value("f32", "dtype"),
    "Int32": Value("s32", "dtype"),
}


def traced(call, **build):
    """The language after the call, and what the call returned."""
    ptx = Paper(PACKAGE, **build)
    return ptx, eval(call, {"ptx": ptx, **VALUES})


def types_of(result):
    return tuple(map(types_of, result)) if type(result) is tuple else result and result.type


@pytest.mark.parametrize(
    ("call", "text", "constraints", "returned"),
    [
        ("ptx.fma_rn_ftz(f32, 2, 0.5)", "fma.rn.ftz.f32 out0, f32, 2, 0.5;", "=f,f,f,f", "f32"),
        ("ptx.shr(s32, 3)", "shr.s32 out0, s32, 3;", "=r,r,r", "s32"),
        ("ptx.mul_wide(u32, u32)", "mul.wide.u32 out0, u32, u32;", "=l,r,r", "u64"),
        ("ptx.lop3(u32, u32, u32, 0xEA)", "lop3.b32 out0, u32, u32, u32, 234;", "=r,r,r,r", "u32"),
        ("ptx.tanh_approx_f16(f16)", "tanh.approx.f16 out0, f16;", "=h,h", "f16"),
        ("ptx.setp_lt(f64, f64)", "setp.lt.f64 out0, f64, f64;", "=b,d,d", "pred"),
        ("ptx.get_sreg_laneid()", "mov.u32 out0, %laneid;", "=r", "u32"),
        ("ptx.ld(shared_f32)", "ld.shared.b32 out0, [pointer];", "=r,r,~{memory}", "f32"),
        (
            'ptx.ld(global_f32, sem="acquire", scope="gpu")',
            "ld.acquire.gpu.global.b32 out0, [pointer];",
            "=r,l,~{memory}",
            "f32",
        ),
        (
            'ptx.st(global_f32, (f32, f32), L1="no_allocate")',
            "st.global.L1::no_allocate.v2.b32 [pointer], {f32, f32};",
            "l,r,r,~{memory}",
            None,
        ),
        ('ptx.atom(global_s32, 1, op="add")', "atom.global.add.s32 out0, [pointer], 1;", "=r,l,r,~{memory}", "s32"),
        (
            "ptx.shfl_sync_up(f32, 1, 0, -1, in_range=True)",
            "shfl.sync.up.b32 out0|out1, f32, 1, 0, -1;",
            "=r,=b,r,r,r,r",
            ("f32", "pred"),
        ),
        (
            "ptx.wgmma_wait_group(1, (f32, f32))",
            "wgmma.wait_group.sync.aligned 1;",
            "=f,=f,0,1,~{memory}",
            ("f32",) * 2,
        ),
        # An opcode may be spelled in any way that PTX accepts.
        ('ptx.call("add.s32", u32, 1)', "add.s32 out0, u32, 1;", "=r,r,r", "s32"),
        ('ptx.call("mov.u32", "%clock")', "mov.u32 out0, %clock;", "=r", "u32"),
        ('ptx.call("ld.weak.shared::cta.f32", u32)', "ld.shared.f32 out0, [u32];", "=f,r,~{memory}", "f32"),
        ('ptx.call("ld.shared.u16", u32)', "ld.shared.u16 out0, [u32];", "=h,r,~{memory}", "u16"),
        (
            'ptx.call("ld.shared.s16", u32)',
            "{ .reg .b32 widened; ld.shared.s16 widened, [u32]; prmt.b32 out0, widened, 0, 0x3210; }",
            "=r,r,~{memory}",
            "s32",
        ),
        ('ptx.call("ld.global.b32", u64, dtype=Float32)', "ld.global.b32 out0, [u64];", "=r,l,~{memory}", "f32"),
        (
            'ptx.call("atom.add.release.gpu.global.u32", u64, u32)',
            "atom.release.gpu.global.add.u32 out0, [u64], u32;",
            "=r,l,r,~{memory}",
            "u32",
        ),
        ('ptx.call("mov.b64", (u32, u32))', "mov.b64 out0, {u32, u32};", "=l,r,r", "u64"),
        # Where the guard is false, the output keeps the value of the input that is tied to it.
        ("ptx.popc(u32, guard=pred)", "@pred popc.b32 out0, u32;", "=r,0,r,b", "u32"),
        (
            "ptx.ld(global_f32, guard=pred, otherwise=f32)",
            "@pred ld.global.b32 out0, [pointer];",
            "=r,0,l,b,~{memory}",
            "f32",
        ),
    ],
)
def test_a_call_becomes_its_statement(call, text, constraints, returned):
    ptx, result = traced(call)
    assert (ptx.text, ptx.last.constraints, types_of(result)) == (text, constraints, returned)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ptx.bfe(u32, s64, 4)", "bfe: `pos` takes u32, not s64"),
        ("ptx.fma_rn(f32, f32, f64)", "fma_rn: `c` takes f32, not f64"),
        ("ptx.popc(1.5, 2)", "popc: takes (a), not 2 positional argument(s)"),
        ("ptx.popc('x')", "popc: `a` takes b32 or b64, not 'x'"),
        ("ptx.popc({})", "not a dict"),
        ("ptx.shl(u32, 2**32)", "not the Python int 4294967296"),
        ("ptx.lop3(u32, u32, u32, 256)", "`table` takes a Python int in 0..255, not the Python int 256"),
        ("ptx.lop3(u32, u32, u32, u32)", "`table` takes a Python int in 0..255, not u32"),
        ("ptx.mbarrier_init(global_s32, 1)", "a shared or generic address of b64, not a global pointer to s32"),
        ("ptx.st(global_f32, s32)", "not s32; the pointer is to f32, and values are not converted"),
        ("ptx.st(global_s32, 1.0)", "not the Python float; the pointer is to s32"),
        ('ptx.call("st.global.v2.f32", u64, f32, f32)', "takes (addr, value[2]), not 3 positional"),
        ('ptx.call("ld.shared.u32", u64)', "as an integer, a shared address has 32 bits"),
        ('ptx.call("st.global.v4.f32", u64, (f32, f32))', "takes a tuple of 4 f32, not a tuple of 2 f32"),
        ('ptx.ld(global_f32, sem="release")', "`sem` takes None, "),
        ('ptx.ld(global_f32, sem="acquire")', "needs scope='cta', 'cluster', 'gpu' or 'sys'"),
        ('ptx.ld(global_f32, scopes="gpu")', "has no keyword `scopes`; did you mean `scope`?"),
        ("ptx.atom(global_s32, 1)", "needs op="),
        ("ptx.ld(global_f32, otherwise=f32)", "`otherwise` needs a `guard`"),
        ("ptx.popc(u32, guard=pred, otherwise=1.0)", "`otherwise` takes u32, not the Python float"),
        ("ptx.selp(u16, 1.0, pred)", "`b` takes u16, not the Python float"),
        ("ptx.st(global_f32, f32, guard=u32)", "`guard` takes a bool"),
        ('ptx.call("add.s33", s32, s32)', "no form has this opcode; `ptxgen find 'add.s33'` names the nearest"),
        ('ptx.call("")', "there is no such instruction"),
        ("ptx.call(s32)", "the first argument is an opcode"),
        ('ptx.call("add.s32 $0, $1, $2; trap", s32, s32)', "no form has this opcode"),
    ],
)
def test_a_wrong_call_is_told_why(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        traced(call)


@pytest.mark.parametrize(
    ("call", "opcode"),
    [
        # A literal may wrap where both signs give the same bits, or where the caller names the type.
        ("ptx.add(s32, 0x9E3779B9)", "add.s32"),
        ("ptx.add_cc(u32, -1)", "add.cc.u32"),
        ("ptx.mul_lo(s32, 0xD2511F53)", "mul.lo.s32"),
        ("ptx.setp_eq(s32, 0xFFFFFFFF)", "setp.eq.b32"),
        ('ptx.atom(global_u32, -1, op="add")', "atom.global.add.u32"),
        ('ptx.call("min.s32", s32, 0xFFFFFFFF)', "min.s32"),
        ('ptx.min(s32, 0xFFFFFFFF, type="s32")', "min.s32"),
        # Literals alone select a form that holds them.
        ("ptx.min(1, 0xFFFFFFFF)", "min.u32"),
        ("ptx.bfe(0xF0000000, 28, 4)", "bfe.u32"),
        ("ptx.abs(0xFFFFFFFF)", "abs.s64"),
        # Something tells the sign that a pointer may have lost.
        ('ptx.atom(global_s32, u32, op="min")', "atom.global.min.u32"),
        ('ptx.atom(global_s32, -5, op="min")', "atom.global.min.s32"),
        ('ptx.atom(global_s32, 1, op="min", type="u32")', "atom.global.min.u32"),
        ('ptx.atom(global_u32, s32, op="max")', "atom.global.max.u32"),
        ('ptx.multimem_ld_reduce(global_s32, op="min", dtype=Int32)', "multimem.ld_reduce.global.min.s32"),
    ],
)
def test_a_sign_that_is_known_or_makes_no_difference_is_accepted(call, opcode):
    assert traced(call)[0].text.split()[0] == opcode


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ptx.mul_wide(s32, 0xD2511F53)", "would wrap around"),
        ("ptx.mul_hi(s32, 0xD2511F53)", "would wrap around"),
        ("ptx.mul_hi(u32, -3)", "would wrap around"),
        ("ptx.min(s32, 0xFFFFFFFF)", "would wrap around"),
        ("ptx.add_sat(s32, 2**31)", "would wrap around"),
        ("ptx.setp_lt(s64, 2**63)", "would wrap around"),
        ('ptx.atom(global_s32, 1, op="min")', "give type='s32' or 'u32'"),
        ('ptx.red(global_s32, 0xFFFFFFFF, op="max")', "give type='s32' or 'u32'"),
        ('ptx.multimem_ld_reduce(global_s32, op="max")', "give type='s32' or 'u32'"),
        ('ptx.cp_reduce_async_bulk(global_s32, shared_s32, 16, op="min")', "give type='s32' or 'u32'"),
    ],
)
def test_a_sign_that_changes_the_result_is_never_guessed(call, message):
    with pytest.raises(ValueError, match=message):
        traced(call)


@pytest.mark.parametrize(
    ("call", "literal_type"),
    [
        ("ptx.ld(u64, dtype=Float32, guard=pred, otherwise=1)", "f32"),
        ("ptx.ld(global_f32, dtype=Int32, guard=pred, otherwise=1)", "u32"),
        ("ptx.shfl_sync_bfly(f32, u32, u32, u32, guard=pred, otherwise=1)", "f32"),
        ("ptx.st(global_f16, 0.5)", "f16"),
    ],
)
def test_a_literal_has_the_type_of_the_value_that_it_stands_for(call, literal_type):
    ptx, _ = traced(call)
    assert next(bound.type for bound in ptx.last.inputs if bound.type) == literal_type


def test_an_unknown_function_is_an_attribute_error_with_a_suggestion():
    with pytest.raises(AttributeError, match="did you mean shfl_sync_bfly"):
        traced("ptx.shfl_sync_butterfly")


@pytest.mark.parametrize(
    ("call", "build", "advice"),
    [
        ("ptx.elect_sync(-1)", {"target": "sm_80"}, "needs sm_90 or later with PTX 8.0.*built for sm_80.*available"),
        ("ptx.wgmma_commit_group()", {"target": "sm_90"}, "; build for sm_90a$"),
        ("ptx.wgmma_commit_group()", {"target": "sm_100a"}, "no target of this GPU has it"),
        ("ptx.elect_sync(-1)", {"target": "sm_90", "ptx": (7, 8)}, r"has PTX 8.0 \(CUDA 12.0 or later\)$"),
        ("ptx.popc(u32)", {"target": "gfx942"}, "none of the NVIDIA targets"),
    ],
)
def test_a_target_that_lacks_the_form_gets_advice_for_its_gpu(call, build, advice):
    with pytest.raises(ValueError, match=advice):
        traced(call, **build)


@pytest.mark.parametrize(
    ("call", "test"),
    [
        ("ptx.elect_sync(-1)", "available('elect.sync')"),
        ("ptx.get_sreg_clusterid_x()", "available('mov.u32', '%clusterid.x')"),
        ("ptx.call('mov.u32', '%clusterid.x')", "available('mov.u32', '%clusterid.x')"),
        ("ptx.min(f32, f32, f32)", "available('min.f32+"),
    ],
)
def test_the_test_that_a_refusal_advises_is_false_only_where_the_call_is_refused(call, test):
    with pytest.raises(ValueError, match=re.escape(test)) as refusal:
        traced(call, target="sm_80")
    advised = "ptx." + str(refusal.value).partition("guard the call with ")[2]
    assert [traced(advised, target=target)[1] for target in ("sm_80", "sm_100a")] == [False, True]


def test_available_follows_the_target():
    found = [traced('ptx.available("redux.sync.min.f32")', target=name)[1] for name in ("sm_90a", "sm_100a", "sm_120a")]
    assert found == [False, True, False]


def test_a_statement_is_not_reused_for_another_target_or_immediate():
    ptx = Paper(PACKAGE)
    for table in (0x80, 0x96):
        ptx.lop3(1, 2, 3, table)
        assert ptx.text.endswith(f" {table};")
    ptx.elect_sync(-1)
    ptx.target = "sm_80"
    with pytest.raises(ValueError, match="needs sm_90"):
        ptx.elect_sync(-1)


def test_a_hazard_is_told_only_to_the_builds_that_it_hits():
    call = "ptx.cp_async_bulk(u32, u64, 16, u32, to='cluster', from_='global')"
    with pytest.warns(UserWarning, match="cluster_copy_driver_call.*call into the driver"):
        traced(call, target="sm_120a")
    with warnings.catch_warnings(action="error"):
        traced(call, target="sm_90a")


@pytest.mark.parametrize(
    ("call", "build", "emitted"),
    [
        ("ptx.add_s16x2(u32, 0x10001)", {"toolkit": (13, 0)}, "prmt.b32"),
        ("ptx.add_s16x2(u32, 0x10001)", {"toolkit": (13, 1)}, "add.s16x2"),
        ("ptx.cp_async_cg_L2_cache_hint(shared_f32, global_f32, 16, u64)", {"toolkit": (13, 3)}, "global [pointer]"),
        ("ptx.red(u32, u64, space='cluster', op='max', guard=pred)", {}, "atom.shared::cluster.cas.b64"),
        ("ptx.atom_noftz_f16x2(u64, u32, op='add')", {}, "atom.cas.b32"),
        ("ptx.atom_noftz_f16x2(global_u32, u32, op='add')", {}, "add.noftz.f16x2"),
    ],
)
def test_a_hazard_is_worked_around_in_the_builds_that_it_hits(call, build, emitted):
    with warnings.catch_warnings(action="error"):
        assert emitted in traced(call, **build)[0].text


def test_a_fault_without_a_workaround_is_refused_until_it_is_allowed(monkeypatch):
    call = "ptx.call('vadd.u32.u32.u32.sat', u32, u32)"
    with pytest.raises(ValueError, match=r"gets some inputs wrong.*PTXGEN_ALLOW_VIDEO_EMULATION"):
        traced(call)
    monkeypatch.setenv("PTXGEN_ALLOW_VIDEO_EMULATION", "1")
    assert traced(call)[0].text == "vadd.u32.u32.u32.sat out0, u32, u32;"


def test_a_docstring_explains_operands_and_keywords():
    described = Paper(PACKAGE).library.attribute("atom").__doc__
    assert described.startswith("Changes a value in memory atomically")
    assert "\nscope: One of 'cta', 'cluster', 'gpu', 'sys'." in described


def test_every_spelling_of_a_sample_of_forms_gives_the_form(project, pytestconfig, monkeypatch):
    """The sample has every variant. With `--thorough`, it has all forms."""
    monkeypatch.setenv("PTXGEN_ALLOW_ALL_HAZARDS", "1")
    ptx, wrong = Paper(PACKAGE), []
    forms = [variant.forms[-1] for instruction in project.instructions() for variant in instruction.variants]
    forms += probes.sample(project, bool, 200)
    if pytestconfig.getoption("--thorough"):
        forms = [form for instruction in project.instructions() for form in instruction.forms]
    for form in forms:
        site = probes.site(project, form)
        ptx.target, ptx.ptx = next(iter(form.gate.versions.items()))
        for how in ("name", "pinned", "opcode"):
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                problem = readback.mismatch(form, site.leaf.operands, ptx.listing(probes.Probe(site, how)))
            wrong += [f"{form.id} by {how}: {problem}"] if problem else []
    assert wrong == []


def test_reading_back_notices_swapped_operands(project):
    (form,) = (form for form in project.lowered(["bfe"])[0].instruction.forms if form.id == "bfe.u32")
    site = probes.site(project, form)
    listing = Paper(PACKAGE).listing(probes.Probe(site, "name"))
    swapped = listing.replace("%in1, %in2;", "%in2, %in1;")
    assert readback.mismatch(form, site.leaf.operands, swapped).startswith("pos does not reach its place")
