"""What compilers, ptxas and the other tools make of expectations. tests/gpu/test_checked.py runs the checked build."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from ptxgen import Project, Settings
from ptxgen.core.expectations import broken
from ptxgen.core.model import Form
from ptxgen.verify import edges
from ptxgen.verify.probes import Oracle, probe
from tests import specs, toolchains
from tests.commands import ptxgen
from tests.python.test_calls import traced

HEADERS = """bar bfe cp_async createpolicy ldmatrix mbarrier_init mbarrier_try_wait tensormap_replace guarded/bar
    guarded/mbarrier_try_wait portable/grid_barrier"""
WRAPPERS = "".join(f"#include <ptxgen/{name}.cuh>\n" for name in HEADERS.split()) + "using namespace ptxgen;\n"
TARGETS = ("sm_100a", "sm_107a", "sm_120a", "sm_90a", "sm_103a")
HELPER = "__attribute__((device)) inline void part(unsigned warps) { bar_sync(1, 16 * warps); }\n"

# A statement that is right, the same with a bad constant, and what the build says of that.
CONSTANTS = [
    ("bar_sync(15, 64)", "bar_sync(16, 64)", "bar.sync: id must be from 0 to 15"),
    ("part(4); part(n)", "part(3)", "bar.sync: threads must be a multiple of 32"),
    ("*p = bfe(n, 255, n)", "*p = bfe(n, 256, n)", "bfe: pos must be from 0 to 255"),
    ("mbarrier_init(p, 512)", "mbarrier_init(p, 0)", "mbarrier.init: count must be from 1 to 1048575"),
    ("mbarrier_wait_parity(p, n)", "mbarrier_wait_parity(p, 2)", "mbarrier.try_wait.parity: phase must be 0 or 1"),
    ("guarded::bar_arrive(false, 1, 0)", "guarded::bar_arrive(n, 1, 0)", "bar.arrive: threads must be above 0"),
    (
        "cp_async_ca(p, p, n32_t<8>{}, copy_bytes(8))",
        "cp_async_ca(p, p, n32_t<8>{}, copy_bytes(9))",
        "cp.async: valid must be from 0 to size",
    ),
    (
        "struct bits { const unsigned all; }; tensormap_replace_rank(space_global, p, bits{4})",
        "struct bits { const unsigned all; }; tensormap_replace_rank(space_global, p, bits{5})",
        "tensormap.replace.tile: value must be at most 4",
    ),
    (
        "*p = createpolicy_fractional_L2_evict_last(1.0f)",
        "*p = createpolicy_fractional_L2_evict_last(0.0f)",
        "createpolicy.fractional: fraction must be above 0 and at most 1",
    ),
]


def kernels(statements):
    kernel = 'extern "C" __attribute__((global)) void k%d(unsigned long* p, unsigned n) { %s; }\n'
    return "".join(kernel % pair for pair in enumerate(statements))


def compiled(compiler, source, *options, include=toolchains.INCLUDE, target="sm_90a"):
    done = toolchains.compiler(compiler).compile(source, target, [f"-I{include}", *options])
    assert done.ptx and not done.log.strip(), done.log
    return done.ptx


def limited(ptx):
    """For each kernel, whether it counts the tries of a wait."""
    return ["has_waited_too_long" in kernel.partition("\n}\n")[0] for kernel in ptx.split(".entry ")[1:]]


def refusals(ptx):
    """For each kernel, the messages that ptxas would quote."""
    return [re.findall(r'^\s*"(.*)\. If no thread .*";', kernel, re.MULTILINE) for kernel in ptx.split(".entry ")[1:]]


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-22"])
def test_a_bad_constant_stops_the_build_and_no_other_value_does(compiler):
    good, bad, messages = zip(*CONSTANTS, strict=True)
    ptx = compiled(compiler, WRAPPERS + HELPER + kernels([*good, *bad]))
    assert refusals(ptx) == [[] for _ in good] + [[message] for message in messages]
    said = str(toolchains.ptxas().assemble(ptx, "sm_90a"))
    assert f"{messages[0]}. If no thread makes this call, define PTXGEN_ALLOW_BAD_CONSTANTS" in said


def test_nvcc_stops_at_a_bad_constant():
    done = toolchains.compiler("nvcc").compile(
        WRAPPERS + HELPER + kernels(["part(3)"]), "sm_90", [f"-I{toolchains.INCLUDE}"]
    )
    assert "bar.sync: threads must be a multiple of 32" in done.log + done.ptx


def test_good_and_unknown_values_leave_the_code_as_it_is_without_the_checks():
    loop = "for (int i = 0; i < 8; ++i) { mbarrier_wait_parity(p + i, unsigned(p[i])); p[i] = bfe(n, n + i, 4); }"
    source = WRAPPERS + HELPER + kernels([*(good for good, _, _ in CONSTANTS), loop])
    with_checks, without = (compiled("nvrtc", source, *flag) for flag in ([], ["-DPTXGEN_ALLOW_BAD_CONSTANTS"]))
    opcodes = [re.findall(r"^\s+(?:@\S+ )?([a-z]\S+)", ptx, re.MULTILINE) for ptx in (with_checks, without)]
    assert opcodes[0] == opcodes[1] and "bfe.u32" in opcodes[0]


@pytest.mark.parametrize(
    ("compiler", "flag"),
    [
        ("nvrtc", "-G"),
        ("nvrtc", "--Ofast-compile=max"),
        ("nvcc", "-Xcicc=-O0"),
        ("clang++-22", "-O0"),
        ("nvrtc-12.9", "-lineinfo"),
    ],
)
def test_a_compiler_that_cannot_tell_refuses_nothing(compiler, flag):
    assert not any(refusals(compiled(compiler, WRAPPERS + HELPER + kernels(["part(n); part(4)"]), flag)))


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.0", "nvcc", "clang++-19", "clang++-22"])
def test_a_checked_build_assembles_and_has_no_wait_without_a_limit(compiler):
    statements = [
        "mbarrier_wait_parity(p, n)",
        "guarded::mbarrier_wait(n, sem_acquire, scope_cluster, to_shared(p), *p)",
        "while (!guarded::mbarrier_try_wait_parity(n, p, n)) {}",
        "portable::grid_barrier(p).sync()",
        "unsigned d[2]; ldmatrix_m8n8(space_shared, d, p); *p = d[0]",
    ]
    ptx = compiled(compiler, WRAPPERS + kernels(statements), "-DPTXGEN_CHECKED")
    assert toolchains.ptxas().assemble(ptx, "sm_90a").ok
    assert limited(ptx) == [True, True, True, True, False]
    assert "bra retry" not in ptx and "lanes_meet" in ptx


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc-13.0", "clang++-22"])
def test_a_checked_build_fits_the_fewest_registers(compiler):
    source = """
        #include <ptxgen/get_sreg.cuh>
        #include <ptxgen/setmaxnreg.cuh>
        extern "C" __attribute__((global, launch_bounds(384, 1))) void k(unsigned long* p, unsigned n) {
          mbarrier_init(p, n);
          mbarrier_wait_parity(p, 1);
          if (get_sreg_tid_x() < 128) { setmaxnreg_dec<24>(); mbarrier_init(p + 1, n); mbarrier_wait_parity(p, n); }
          else { setmaxnreg_inc<240>(); bar_sync(n); mbarrier_wait_parity(p + 1, n); }
        }
    """
    assert toolchains.ptxas().assemble(compiled(compiler, WRAPPERS + source, "-DPTXGEN_CHECKED"), "sm_90a").ok


@pytest.mark.parametrize("call", ["mbarrier_wait_parity(p, n, 10000000)", "*p = mbarrier_try_wait(p, *p, 10000000)"])
def test_only_a_checked_build_shortens_a_try(call):
    assert "10000000" in compiled("nvrtc", WRAPPERS + kernels([call]))
    checked = compiled("nvrtc", WRAPPERS + kernels([call]), "-DPTXGEN_CHECKED")
    (limit,) = re.findall(r"mbarrier\.try_wait\S* \w+, \[\S+\], \S+, (\S+);", checked)
    assert re.search(rf"(mov|min)\.\w+\s+{limit}, (\S+, )?1000;", checked)


def test_an_unchecked_build_opens_no_file_of_the_checks(tmp_path):
    compiled("clang++-22", WRAPPERS + "#include <ptxgen/atom.cuh>\n", "-MD", "-MF", str(tmp_path / "read"))
    assert "ptxgen/atom.cuh" in (read := (tmp_path / "read").read_text()) and "detail/checks" not in read


def test_by_a_setting_plain_functions_refuse_constants_and_check_as_they_run(tmp_path):
    settings = Settings(emit=("plain",), instructions=("bar", "mbarrier.try_wait"), targets=("sm_90",), out=tmp_path)
    source = "#include <ptxgen/plain/bar.cuh>\n#include <ptxgen/plain/mbarrier_try_wait.cuh>\n"
    source += "using namespace ptxgen::plain;\n"
    waits = kernels(["mbarrier_try_wait_parity_shared_cta_b64_loop(n, n)", "*p = mbarrier_try_wait_b64_ns(p, *p, n)"])
    for has_checks in (False, True):
        Project(replace(settings, plain_checks=has_checks)).render()
        for compiler in ("nvrtc", "nvcc", "clang++-22"):
            options = ["-std=c++14", "-DPTXGEN_CHECKED"]
            ptx = compiled(compiler, source + waits, *options, include=tmp_path / "include")
            assert toolchains.ptxas().assemble(ptx, "sm_90a").ok
            assert limited(ptx) == [has_checks] * 2
        ptx = compiled("nvrtc", source + kernels(["bar_arrive(1, 48)"]), include=tmp_path / "include")
        assert refusals(ptx) == [["bar.arrive: threads must be a multiple of 32"] if has_checks else []]


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("ptx.bar_sync(1, 32)", "ptx.bar_sync(1, 48)", "threads must be a multiple of 32, but threads is 48"),
        ("ptx.call('bar.sync', 15, u32)", "ptx.call('bar.sync', 17, u32)", "id must be from 0 to 15, but id is 17"),
        ("ptx.bar_sync(17, guard=False)", "ptx.bar_sync(17, guard=pred)", "id must be from 0 to 15"),
        ("ptx.mbarrier_wait_parity(barrier, 1)", "ptx.mbarrier_wait_parity(barrier, 2)", "0 or 1"),
        (
            "ptx.sust_b_2d(u64, (4, 3), u32, bounds='trap')",
            "ptx.sust_b_2d(u64, (3, 4), u32, bounds='trap')",
            r"coords\[0\] is 3",
        ),
        ("ptx.sust_b_1d(u64, 4, u32, bounds='trap')", "ptx.sust_b_1d(u64, 3, u32, bounds='trap')", r"\[0\] is 3"),
        ("ptx.createpolicy_fractional_L2_evict_last(0.5)", "ptx.createpolicy_fractional_L2_evict_last(1.5)", "is 1.5"),
    ],
)
def test_python_refuses_a_bad_constant_also_after_a_good_one(good, bad, message):
    traced(good)
    with pytest.raises(Exception, match=message) as raised:
        traced(f"({good}, {bad})")
    assert type(raised.value).__name__ == "PtxError"


def test_python_has_the_same_switch_for_a_call_that_no_thread_makes(monkeypatch):
    with pytest.raises(Exception, match="set PTXGEN_ALLOW_BAD_CONSTANTS"):
        traced("ptx.bar_sync(1, 48)")
    monkeypatch.setenv("PTXGEN_ALLOW_BAD_CONSTANTS", "1")
    traced("ptx.bar_sync(1, 48)")


@pytest.mark.parametrize(("operand", "unread", "read"), [("valid", 0, 4), ("ignore", 1, 0)])
def test_a_source_that_cp_async_does_not_read_may_be_any_address(project, operand, unread, read):
    (instruction,) = project.instructions(["cp.async"])
    forms = [form for form in instruction.forms if operand in form.operands]
    known = {"src": 3, "in_global(src)": False, "size": 16}
    assert {len(broken(form.expectations, {**known, operand: unread})) for form in forms} == {0}
    assert {len(broken(form.expectations, {**known, operand: read})) for form in forms} == {2}


def test_ptxas_refuses_the_constants_that_the_specs_do_but_for_what_only_the_manual_forbids(project):
    trials = [
        trial
        for instruction in project.instructions()
        for trial in edges.trials(instruction, toolchains.ptxas(), project.templates)
    ]
    assert len(trials) > 1000 and not [trial for trial in trials if trial.refusal and not trial.is_broken]
    only_we = {(one.form.instruction, *one.constants) for one in trials if one.is_broken and not one.refusal}
    assert only_we == {
        ("fns", "base"),
        ("tensormap.replace", "value"),
        *((f"fabric.try_{name}", "size") for name in ("get", "put", "red", "pullred")),
        *((f"fabric.try_{name}.async.tensor", "size") for name in ("put", "red")),
        *((f"mbarrier.{name}", "count") for name in ("init", "arrive", "arrive_drop")),
        *((f"mbarrier.{name}", "bytes") for name in ("arrive", "arrive_drop", "expect_tx", "complete_tx")),
        *((f"tcgen05.{name}", "columns") for name in ("alloc", "dealloc")),
        *((f"wmma.{name}", "stride") for name in ("load", "store")),
    }


def test_ptxas_refuses_no_constant_for_a_number_that_has_no_expectation(project):
    """The first and the last form of each variant. An operand that takes no constant at all does not count."""
    ptxas, batches = toolchains.ptxas(), defaultdict(list)
    for variant in (variant for instruction in project.instructions() for variant in instruction.variants):
        for form in (Form(variant, row) for row in {variant.rows[0], variant.rows[-1]} if variant.is_one_line):
            target = next((name for name in TARGETS if form.gate.allows(name, ptxas.newest_ptx)), None)
            stated = {one.name for own in form.expectations if own.is_about_numbers for one in own.operands}
            for name, operand in form.operands.items() if target else ():
                is_number = operand.role == "in" and operand.register in ("b16", "b32", "b64") and not operand.space
                if is_number and name not in stated | edges.in_brackets(form):
                    for number in (0, 1, 32, 1000, 2 ** min(operand.bits, 32) - 1):
                        batches[target, form.instruction].append((form.id, name, probe(form, {name: number})))
    refused = Counter()
    for (target, _), batch in batches.items():
        oracle = Oracle(ptxas, target, ptxas.newest_ptx, project.templates)
        refused.update(batch[n][:2] for n in oracle.refusals([line for _, _, line in batch], expected=True))
    assert sum(map(len, batches.values())) > 4000
    assert [operand for operand, count in refused.items() if count < 5] == []


def test_a_test_of_immediates_alone_is_made_by_every_compiler(tmp_path):
    body = """
        effect: pure
        operands: {d: out u32, a: u32, pos: imm 0..31, len: imm 1..32}
        expects: pos + len <= 32
        variants: [{syntax: "bfe.u32 d, a, pos, len"}]
    """
    specs.project(tmp_path, bfe=specs.spec("bfe", body)).render()
    nvrtc, flags = toolchains.compiler("nvrtc-12.0"), [f"-I{tmp_path / 'out' / 'include'}"]
    calls = (f"*p = ptxgen::bfe(n, ptxgen::n32_t<24>(), ptxgen::n32_t<{length}>())" for length in (8, 9))
    good, bad = (nvrtc.compile("#include <ptxgen/bfe.cuh>\n" + kernels([call]), "sm_90", flags) for call in calls)
    assert good.ptx and "pos + len must be at most 32" in bad.log


BARRIER = """
effect: memory
operands: {{id: u32 -- The barrier.}}
expects: {test}
variants: [{{syntax: bar.sync id}}]
"""


def barrier(test):
    return specs.spec("bar", BARRIER.format(test=test))


def test_verify_finds_a_range_that_is_too_wide(tmp_path):
    (failure,) = specs.project(tmp_path, bar=barrier("id <= 16")).verify(stages=["gates"], targets=["sm_90"]).failures
    assert (failure.kind, failure.message) == ("value refused", "the spec's 'expects' allows id = 16")


@pytest.mark.parametrize(("new", "is_breaking"), [("id <= 7", True), ("id <= 31", False), ("whole_warp", False)])
def test_diff_tells_whether_a_constant_may_stop_building(tmp_path, new, is_breaking):
    for name, test in (("old", "id <= 15"), ("new", new)):
        (tmp_path / name).mkdir()
        project = specs.project(tmp_path / name, bar=barrier(test))
    (change,) = project.diff(tmp_path / "old" / "specs", tmp_path / "new" / "specs").changes
    assert (change.kind, change.breaking, change.old) == ("expectation changed", is_breaking, "id must be at most 15")


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ('"bar.sync 1, 48;" ::', "in bar.sync, threads must be a multiple of 32, but threads is 48"),
        ('"bar.sync %0;" :: "n"(LAST + 1)', "in bar.sync, id must be from 0 to 15, but id is 16"),
        ('"bar.sync %0;" :: "r"(17)', "in bar.sync, id must be from 0 to 15, but id is 17"),
        ('"bar.sync 1, %0;" :: "n"(Threads)', "ptxas checks its constant (threads must be a multiple of 32)"),
        ('"bar.sync %0, %1;" :: "n"(LAST), "r"(Threads)', ""),
        ('"mbarrier.arrive.b64 _, [%0];" :: "l"(p)', "without a result, mbarrier.arrive.b64 may reach another block"),
        ('"mbarrier.arrive.shared.b64 _, [%0];" :: "r"(n)', ""),
    ],
)
def test_migrate_leaves_what_a_wrapper_would_check_otherwise(tmp_path, project, statement, reason):
    head = "#define LAST 15\ntemplate <int Threads> __device__ void f(unsigned long long* p, unsigned n)"
    (source := tmp_path / "k.cu").write_text(f'{head} {{ asm volatile({statement} : "memory"); }}\n')
    for into in (None, tmp_path / "ptx.cuh"):
        (outcome,) = project.migrate([source], into=into).outcomes
        assert outcome.migrated == (not reason) and outcome.reason.startswith(reason)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.cu", "__global__ void k() {{\n  ptxgen::bar_sync(1, {});\n}}\n"),
        ("k.py", "import ptxgen_cute as ptx\ndef k(n): ptx.bar_sync(n, threads={})\n"),
    ],
)
def test_lint_finds_a_bad_constant_in_a_files_only_call(tmp_path, project, name, text):
    for threads, expected in ((64, []), (48, [("bad-value", 2)])):
        (source := tmp_path / name).write_text(text.format(threads))
        assert [(finding.rule, finding.line) for finding in project.lint([source]).findings] == expected


def test_lint_finds_a_bad_element_in_a_compiled_kernel(tmp_path, project):
    for column, expected in ((0, []), (-8, ["coords[1] must be at least 0, but coords[1] is -8"])):
        call = f"cp_async_bulk_tensor(space_global, space_shared, p, {{int(n), {column}}}, shared_address<int>{{n}})"
        source = "#include <ptxgen/cp_async_bulk_tensor.cuh>\nusing namespace ptxgen;\n" + kernels([call])
        (ptx := tmp_path / "k.ptx").write_text(compiled("nvrtc", source))
        findings = [finding for finding in project.lint([ptx]).findings if finding.rule == "bad-value"]
        assert [finding.message.partition(", ")[2] for finding in findings] == expected


def test_show_lists_the_expectations():
    assert (
        "  - count must be from 1 to 511, in the forms with layout=layout::v1.\n"
        in ptxgen("show", "mbarrier.init").stdout
    )


def test_context_has_what_a_form_expects_and_waits_for():
    form = json.loads(ptxgen("context", "mbarrier.test_wait").stdout)["instruction"]["forms"][0]
    assert "addr must be aligned to 8 bytes" in [test["sentence"] for test in form["expectations"]]
    assert [(one["name"], one["notation"]) for one in form["watch"]["shown"]] == [("addr", "hex"), ("state", "hex")]
