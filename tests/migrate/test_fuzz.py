"""A sample of the generated kernels of `tests.migrate.fuzz`, and tests of its oracle."""

import sys

import pytest

from tests import toolchains
from tests.migrate.fuzz import arithmetic, interpreter, kernels, oracle

SEED, COUNT = 0, 150
LEAST_SHARE_CONVERTED = 0.71

# Stands for ptxgen. It obeys a comment such as `// old -> new` in each file.
EDITOR = """
import pathlib, re, sys
for path in pathlib.Path(sys.argv[-1]).glob("*.cu"):
    text = path.read_text()
    path.write_text(text.replace(*re.search("// (.*) -> (.*)", text).groups()))
print(".")
"""


@pytest.fixture(autouse=True)
def _with_compilers():
    toolchains.tool("nvrtc"), toolchains.tool("ptxas")


@pytest.mark.parametrize(("into", "numbers"), [(False, range(COUNT)), (True, range(COUNT, COUNT + 80))])
def test_migrate_changes_no_result_and_breaks_no_build(into, numbers):
    cases = oracle.check({number: kernels.kernel(SEED, number) for number in numbers}, into=into)
    failed = [case for case in cases if case.failure]
    rerun = f"rerun one with --seed {SEED} --only N{' --into' if into else ''}\n"
    assert not failed, rerun + "\n".join(map(oracle.report, failed[:5]))
    assert sum(case.converted for case in cases) >= LEAST_SHARE_CONVERTED * sum(case.statements for case in cases)


def test_the_oracle_tells_each_kind_of_failure():
    edits = {
        "max.s32 -> max.s32 ": "",
        "max.s32 -> max.u32": oracle.WRONG,
        "in[0] -> in[1000]": oracle.WRONG,
        "in[0] -> undeclared": oracle.BROKEN,
        "max.s32 -> max.s33": oracle.BROKEN,
        "max.s32 -> mul24.lo.s32": oracle.UNKNOWN,
    }
    body = 'asm("max.s32 %0, %1, -7;" : "=r"(mem[0]) : "r"(in[0]));\n}\n'
    sources = {n: f"{kernels.HEAD.replace('$', str(n))} // {edit}\n{body}" for n, edit in enumerate(edits)}
    cases = oracle.check(sources, ptxgen=(sys.executable, "-c", EDITOR))
    assert [case.failure for case in cases] == list(edits.values())


@pytest.mark.parametrize(
    ("opcode", "inputs", "result"),
    [
        ("mul.hi.s32", [0xFFFFFFFE, 3], 0xFFFFFFFF),
        ("mul.hi.u32", [0xFFFFFFFE, 3], 2),
        ("mad.wide.s32", [0xFFFFFFFF, 2, 1], 2**64 - 1),
        ("add.sat.s32", [0x7FFFFFFF, 1], 0x7FFFFFFF),
        ("div.s32", [0xFFFFFFF9, 2], 0xFFFFFFFD),
        ("shr.s32", [0x80000000, 200], 0xFFFFFFFF),
        ("shf.l.wrap.b32", [0xF0000000, 1, 36], 0x1F),
        ("bfe.s32", [0xA0, 4, 4], 0xFFFFFFFA),
        ("bfi.b32", [0xF, 0x1001, 4, 2], 0x1031),
        ("prmt.b32", [0x44332211, 0x88776655, 0xF410], 0xFF552211),
        ("lop3.b32", [0xF0, 0xCC, 0xAA, 0xE8], 0xE8),
        ("setp.lt.s32", [0xFFFFFFFF, 0], 1),
        ("setp.neu.f32", [0x7FFFFFFF, 0], 1),
        ("cvt.u64.s32", [0xFFFFFFFF], 2**64 - 1),
        ("cvt.rni.u32.f32", [0x40200000], 2),  # 2.5
        ("cvt.rz.f32.u32", [0xFFFFFFFF], 0x4F7FFFFF),
        ("add.rn.f32", [0x7F7FFFFF, 0x7F7FFFFF], 0x7F800000),
        ("add.rz.f32", [0x7F7FFFFF, 0x7F7FFFFF], 0x7F7FFFFF),
        ("fma.rn.f32", [0x3F800001, 0x3F800001, 0xBF800002], 0x28800000),  # 2**-46, which two roundings would lose
        ("mul.rn.f32", [3, 0x3F000000], 2),  # a subnormal tie
    ],
)
def test_the_arithmetic(opcode, inputs, result):
    assert arithmetic.compute(opcode.split("."), inputs, 0)[0] == result


def test_the_interpreter_keeps_scopes_carries_and_guards():
    ptx = """.entry k(.param .u64 k_param_0) {
        ld.param.u64 %rd1, [k_param_0];
        { .reg .u32 t; mov.u32 t, 010; { .reg .u32 t; mov.u32 t, 1; } sub.cc.u32 %r1, t, 9; subc.u32 %r2, 5, 0; }
        { .reg .pred p; setp.eq.u32 p, %r2, 4; @p bra SKIP; mov.u32 %r1, 0; SKIP: @!p mov.u32 %r2, 0; }
        st.global.v2.u32 [%rd1+-8], {%r1, %r2};
        ret;
    }"""
    interpreter.kernels(ptx)["k"].run([72], {64: (memory := bytearray(8))})
    assert memory.hex() == "ffffffff04000000"
