"""What `ptxgen migrate` makes of C++ statements, and which it leaves."""

from pathlib import Path

import pytest

from tests.adoption import builds
from tests.migrate import sweep

HEAD = "__device__ void f(uint32_t& x, uint32_t y, int i, float* p, uint32_t (&v)[4]) {\n"
KERNELS = Path(__file__).with_name("kernels.cu").read_text()


def body_of(text):
    return " ".join(text.partition(HEAD)[2].removesuffix("}\n").split())


def test_the_migrated_kernels_have_the_same_machine_code(migrate):
    migrated, outcomes = migrate(KERNELS)
    assert [(outcome.reason, outcome.notes) for outcome in outcomes] == [("", ())] * KERNELS.count("asm")
    assert "asm" not in migrated
    bare = "-DPTXGEN_ALLOW_WIDENED_UPPER_HALF"  # its workaround adds an instruction to the narrow loads
    before, after = (builds.sass(builds.ptx("nvrtc", text, "sm_90", bare), "sm_90") for text in (KERNELS, migrated))
    assert len(before) == KERNELS.count("__global__")
    assert after == before
    assert builds.ptx("clang++-22", builds.CLANG_PRELUDE + migrated, "sm_90")


def test_seeded_forms_written_by_hand_keep_their_machine_code(project):
    names = ["tex", "mov", "atom", "shfl.sync", "cp.async", "mbarrier.arrive"]
    found = list(sweep.verdicts(project, names, count=4))
    assert len(found) == 4 * len(names)
    assert [verdict for verdict in found if verdict[1] in (sweep.OTHER, sweep.BROKEN)] == []
    assert sum(verdict[1] == sweep.SAME for verdict in found) >= 20


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ('asm("popc.b32 %0, %1;" : "=r"(x) : "r"(y));', "x = ptxgen::popc(y);"),
        (
            'asm("not.b32 %0, %0;" : "=r"(x) : "0"(y));',
            "{ uint32_t result0 = y; result0 = ptxgen::not_(result0); x = result0; }",
        ),
        ('asm("not.b32 %[to], %[from];" : [to] "=r"(x) : [from] "r"(y));', "x = ptxgen::not_(y);"),
        (
            'asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p not.b32 %0, %1; }" : "+r"(x) : "r"(y));',
            "x = ptxgen::guarded::not_(ptxgen::guarded::or_else(y != 0, x), y);",
        ),
        (
            'asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p ld.u8 %0, [%2]; }" : "+r"(x) : "r"(y), "l"(p));',
            "{ if (y != 0) x = ptxgen::ld((const ptxgen::uint8_t*)p); }",
        ),
        (
            'asm("{ .reg .pred p; setp.ne.b32 p, %2, 0; mov.b32 %0, %1; @p not.b32 %0, %0; }"'
            ' : "=r"(x) : "r"(x), "r"(i));',
            "x = ptxgen::guarded::not_(ptxgen::guarded::or_else(i != 0, x), x);",
        ),
        (
            'asm volatile("{ .reg .pred p; L: mbarrier.test_wait.parity.b64 p, [%0], %1; @!p bra L; }"'
            ' :: "l"(p), "r"(y) : "memory");',
            "while (!ptxgen::mbarrier_test_wait_parity(ptxgen::space_generic, (ptxgen::uint64_t*)p, y)) {}",
        ),
        ('asm("mov.u32 %0, %%laneid;" : "=r"(x));', "x = ptxgen::get_sreg_laneid();"),
        ('asm("max.u32 %0, %1, 3;" : "=r"(x) : "r"(i));', "x = ptxgen::max(uint32_t(i), 3u);"),
        (
            'asm volatile("ld.global.v4.u32 {%0,%1,%2,%3}, [%4];" : "=r"(v[0]), "=r"(v[1]), "=r"(v[2]), "=r"(v[3])'
            ' : "l"(p) : "memory");',
            "ptxgen::ld(ptxgen::space_global, v, (const uint32_t*)p);",
        ),
        (
            'asm("mul.lo.u32 %0, %1, %1;" : "=r"(x) : "r"(y++));',
            "{ const auto in1 = y++; x = ptxgen::mul_lo(in1, in1); }",
        ),
        ('asm("popc.b32 %0, %1;" : "=r"(x) : "r"(y), "r"(i++));', "{ (void)i++; x = ptxgen::popc(y); }"),
        (
            'asm("{ .reg .b32 t; not.b32 t, %1; add.u32 %0, t, %1; }" : "=r"(x) : "r"(y));',
            "{ uint32_t t = ptxgen::not_(y); x = ptxgen::add(t, y); }",
        ),
        (
            'asm("brev.b32 %0, %1; // mirror\\n" : "=r"(x) /* out */ : "r"(y));',
            "// mirror /* out */ x = ptxgen::brev(y);",
        ),
    ],
)
def test_a_statement_becomes_the_call_that_one_would_write(migrate, statement, expected):
    assert body_of(migrate(f"{HEAD}  {statement}\n}}\n")[0]) == expected


def test_an_output_that_an_input_may_alias_is_stored_last(migrate):
    statement = 'asm("not.b32 %0, %2; brev.b32 %1, %2;" : "=&r"(x), "=r"(y) : "r"(v[i]));'
    assert body_of(migrate(f"{HEAD}{statement}\n}}\n")[0]).endswith("y = ptxgen::brev(v[i]); x = result0; }")


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        ('asm("bar.sync 0;");', 'stricter: the call has a "memory" clobber'),
        ('asm("ld.u32 %0, [%1];" : "=r"(x) : "l"(p));', 'stricter: the call is volatile and has a "memory" clobber'),
        ('asm volatile("clz.b32 %0, %1;" : "=r"(x) : "r"(y));', "looser: the call is not volatile"),
    ],
)
def test_a_call_with_other_qualifiers_is_noted(migrate, statement, note):
    (outcome,) = migrate(f"{HEAD}{statement}\n}}\n")[1]
    assert outcome.migrated
    assert outcome.notes[0].startswith(note)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ('asm("add.u32 %1, %1, 1; mov.b32 %0, %1;" : "=r"(x) : "r"(y));', "writes its input %1"),
        ('asm("not.b32 %0, %1;" : "=r"(x) : "r"(p[0]));', "the type of p[0] does not fit its constraint"),
        ('asm("add.u32 %0, %0, 1;" : "=r"(x));', "reads its output %0"),
        ('asm("popc.b32 %0, %1;" : "=r"(x) : "r"(y) : "memory");', "clobber would be lost"),
        ('asm("popcount.b32 %0, %1;" : "=r"(x) : "r"(y));', "no form is spelled popcount.b32"),
        ('asm("popc.b32 %0, %2;" : "=r"(x) : "r"(y));', "an operand that it does not have"),
        ('#define OP "popc"\nasm(OP ".b32 %0, %1;" : "=r"(x) : "r"(y));', "depends on a macro"),
        ('asm(\n#if A\n"popc"\n#else\n"clz"\n#endif\n".b32 %0, %1;" : "=r"(x) : "r"(y));', "or an #if"),
        ('asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(x), "+r"(y) : "r"(i));', "--new-specs"),
        ('asm("{ .reg .v2 .u32 t; not.b32 t.x, %1; not.b32 %0, t.x; }" : "=r"(x) : "r"(y));', "t.x is no operand"),
        ('asm("{ .reg .pred q;"); asm("popcount.b32 %0, q;" : "=r"(x)); asm("}");', "shares registers or braces"),
    ],
)
def test_a_doubtful_statement_stays_with_its_reason(migrate, code, reason):
    text = f"{HEAD}{code}\n}}\n"
    migrated, outcomes = migrate(text)
    assert migrated == text
    assert reason in outcomes[0].reason


def test_a_register_that_statements_share_becomes_a_variable(migrate):
    code = """
      asm("{ .reg .pred %top;");
      asm("setp.ne.u32 %top, %0, 0;" :: "r"(y));
      asm("selp.b32 %0, %0, %1, %top;" : "+r"(x) : "r"(y));
      asm("}");
    """
    assert body_of(migrate(f"{HEAD}{code}}}\n")[0]) == "bool top{}; top = y != 0; x = ptxgen::selp(x, y, top);"


def test_the_asm_of_other_processors_is_not_counted(migrate):
    text = 'void f(int x) { asm volatile("pause"); asm("v_mov_b32 %0, 0" : "=v"(x)); asm volatile("" ::: "memory"); }\n'
    assert migrate(text) == (text, [])


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (
            'asm volatile("tensormap.replace.tile.global_stride.global.b1024.b64 [%0], 0, 8;" :: "l"(p));',
            "its wrapper emits other code in those builds",
        ),
        ('asm("vadd.u32.u32.u32.sat %0, %1, %1;" : "=r"(x) : "r"(y));', "its wrapper stops those builds"),
    ],
)
def test_a_form_that_a_toolchain_gets_wrong_stays(migrate, statement, reason):
    """The first may have divided its stride for an old toolkit, which the wrapper would do again."""
    _, (outcome,) = migrate(f"{HEAD}{statement}\n}}\n")
    assert reason in outcome.reason
