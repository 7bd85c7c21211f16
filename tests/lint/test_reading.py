"""What lint reads: macros, branches, Python strings; and what it leaves alone or counts as unread."""

import pytest

from tests.toolchains import INCLUDE

# Each has a barrier without a clobber, on the line with the comment `here`.
WAYS_TO_WRITE = {
    "raw string": 'asm volatile(R"(\nbar.sync 0; // here\n)");',
    "other keywords": '__asm__ __volatile__("bar." "sync 0;"); // here',
    "stringified": '#define MEET(how) asm volatile("bar." #how " 0;") // here\nMEET(sync);',
    "pasted": '#define OP_1 "bar.sync"\n#define OP(n) OP_##n\nasm volatile(OP(1) " 0;"); // here',
    "unused macro": '#define MEET() \\\n  asm volatile("bar.sync 0;") // here\n',
    "alias": '#define ASM asm volatile\nASM("bar.sync 0;"); // here',
    "branch inside": 'asm volatile(\n#if OLD\n"bar.sync 0;" // here\n#else\n"trap;"\n#endif\n);',
    "macro from a header": '#include "words.h"\nasm volatile(MEET " 0;"); // here',
    "after wide characters": '/* größer ✓ */ asm volatile("bar.sync 0;"); // here',
}


@pytest.mark.parametrize("way", WAYS_TO_WRITE)
def test_a_statement_is_read_however_it_is_written(lint, tmp_path, way):
    (tmp_path / "words.h").write_text('#define MEET "bar.sync"\n')
    report = lint(WAYS_TO_WRITE[way])
    (finding,) = report.findings
    assert (finding.rule, report.statements, report.unread) == ("missing-memory-clobber", 1, 0)
    assert "here" in finding.source_line


def test_statements_that_share_a_macro_are_each_reported_and_fixed(lint):
    text = '#define MEET "bar.sync"\nasm volatile(MEET " 0;");\nasm volatile(MEET " 1;");\n'
    assert [finding.line for finding in lint(text).findings] == [2, 3]
    assert lint(text, fix=True).findings == []


@pytest.mark.parametrize("suffix", [".cu", ".cuh", ".h", ".hpp", ".cpp", ".inl", ".hip", ".CU"])
def test_a_folder_is_searched_for_each_kind_of_file(lint_paths, tmp_path, suffix):
    for name in (f"a{suffix}", "a.txt"):
        (tmp_path / name).write_text('asm volatile("bar.sync 0;");')
    assert [finding.path for finding in lint_paths(tmp_path).findings] == [f"{tmp_path}/a{suffix}"]


@pytest.mark.parametrize(
    "text",
    [
        'asm volatile("rdtsc" : "=a"(low), "=d"(high));',
        'asm("add %0, %1, %2" : "=r"(a) : "r"(b), "r"(c));',
        'asm volatile("mov %1, %%eax; add %%eax, %0;" : "+r"(a) : "r"(b) : "eax");',
        'asm volatile("vadd.f32 q0, q0, q1;");',
        'asm volatile("s_waitcnt vmcnt(0)" ::: "memory");',
        'asm("v_add_f32 %0, %1, %2;" : "=v"(a) : "v"(b), "v"(c));',
        'asm volatile("fence.i");',
        'asm volatile("" : "+r"(a) :: "memory");',
        'int f() asm("other_name");',
        '// asm volatile("bar.sync 0;");\nconst char* s = "asm(\\"bar.sync 0;\\")";',
        '#if 0\nasm volatile("bar.sync 0;");\n#endif',
    ],
)
def test_other_assembly_is_left_alone(lint, text):
    report = lint(text)
    assert (report.statements, report.findings) == (0, [])


def test_a_macro_comes_from_the_header_that_includes_the_file(lint, tmp_path):
    (tmp_path / "code.h").write_text('#define MEET "bar.sync"\n#include "code.hpp"\n#undef MEET\n')
    assert [finding.rule for finding in lint('asm(MEET " 0;");', "code.hpp").findings] == ["missing-memory-clobber"]


@pytest.mark.parametrize("test", ["defined(_WIN64) || defined(__LP64__)", "MY_PTR_64"])
def test_a_branch_for_32_bit_pointers_is_not_taken(lint, test):
    text = f'#if {test}\n#define P "l"\n#else\n#define P "r"\n#endif\n'
    assert lint(text + 'asm("ld.global.nc.u32 %0, [%1];" : "=r"(a) : P(p));').findings == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cu", 'asm volatile("fence." SCOPE ";");'),
        ("a.cu", 'asm volatile("bar.sync 0;"'),
        ("a.cu", '#define QUOTED(x) #x\n#define APPLY(op) asm(QUOTED(op) ".f32 %0, %0;" : "+f"(x))\n'),
        ("a.cu", "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40)) + '#define M0 ""\nasm(M40);'),
        ("a.py", 'llvm.inline_asm(None, [], make_text(), "")'),
        ("a.py", 'text = ""\nfor _ in more: text += "trap;"\nllvm.inline_asm(None, [], text, "")'),
        ("a.py", 'def f(text):\n  f(text)\n  llvm.inline_asm(None, [], text, "")'),
        ("a.py", 'llvm.inline_asm(None, [], "trap;" * 10**12, "")'),
    ],
)
def test_what_cannot_be_read_is_counted_and_listed(lint, name, text):
    report = lint(text, name)
    assert report.unread == 1
    assert [finding.rule for finding in report.findings] == ["unreadable"]


@pytest.mark.parametrize(
    "text",
    [
        'SCOPE = "gpu"\nllvm.inline_asm(None, [], f"fence.sc.{SCOPE};", "", has_side_effects=True)',
        'llvm.inline_asm(None, [], "fence." + ".".join(["sc", "gpu"]) + ";", "", has_side_effects=True)',
        'def f(n): llvm.inline_asm(None, [p], f"st.release.gpu.u32 [$0 + {n}], 1;", "l", has_side_effects=True)',
        'def f(n: int): llvm.inline_asm(None, [], f"cp.async.wait_group {n};", "", has_side_effects=True)',
        'def f(n): llvm.inline_asm(None, [], f"bar.sync {n:#x};", "", has_side_effects=True)',
        'text = "fence"\ntext += ".sc.gpu;"\nllvm.inline_asm(None, [], text, "", has_side_effects=True)',
        'def f(scope="gpu"): llvm.inline_asm(None, [], f"fence.sc.{scope};", "", has_side_effects=True)\nf()\nf("sys")',
        'llvm.inline_asm(None, [], {A: "membar.gl;", B: "membar.sys;"}[kind], "", has_side_effects=True)',
        'op = "?"\nif a: op = "membar.gl;"\nelse: raise Bad\nllvm.inline_asm(None, [], op, "", has_side_effects=True)',
        'gl.inline_asm("fence.sc.gpu;")',
    ],
)
def test_python_strings_are_worked_out(lint, text):
    assert [finding.rule for finding in lint(text, "a.py").findings] == ["missing-memory-clobber"]


def test_a_python_helper_is_checked_with_what_each_caller_passes(lint):
    text = """
def load(count, shape):
    results = ", ".join(f"${n}" for n in range(count))
    if count == 1:
        llvm.inline_asm(t, [p], "ld.global.nc.b32 $0, [$1];", ",".join(["=r"] * count) + ",l")
    else:
        llvm.inline_asm(t, [p], f"ld.global.nc.{shape}.b32 {{{results}}}, [${count}];", "=r," * count + "l")
load(1, "")
load(2, "v2")
"""
    report = lint(text, "a.py")
    assert (report.statements, report.findings) == (2, [])
    assert [finding.rule for finding in lint(text + 'load(4, shape="v2")', "a.py").findings] == ["operand-mismatch"]


@pytest.mark.parametrize(
    ("text", "inputs", "said"),
    [
        ("add.u32 {$w0}, {$r0}, {$r1};", "[a, b]", None),
        ("mov.b64 {$w0}, {{$r0}, {$r1}};", "halves", None),
        ("add.u32 {$w0}, {$r0}, {$r1};", "[a]", "there is no operand {$r1}"),
        ("add.u32 {$w0}, {$w0}, {$r0};", "[a]", "reads the output {$w0} before"),
        ("add.u33 {$w0}, {$r0}, 1;", "[a]", "no modifier .u33"),
    ],
)
def test_inline_ptx_is_read(lint, text, inputs, said):
    report = lint(f'cute.arch.inline_ptx("{text}", write_only_types=[Int32], read_only_args={inputs})', "a.py")
    assert report.statements == 1
    assert [said in finding.message for finding in report.findings] == ([True] if said else [])


def test_python_is_never_executed(lint, tmp_path):
    mark = tmp_path / "ran"
    assert lint(f'llvm.inline_asm(None, [], open({str(mark)!r}, "w").name, "")', "a.py").unread == 1
    assert not mark.exists()


def test_rendered_headers_are_skipped(lint_paths):
    report = lint_paths(INCLUDE / "ptxgen" / "ld.cuh")
    assert (report.rendered, report.files, report.findings) == (1, 0, [])
