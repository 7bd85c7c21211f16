"""Statements that a careless rewrite would change, break or slow down. Their files are in cases/."""

import struct
import subprocess
from pathlib import Path

import pytest

from tests import toolchains
from tests.adoption import builds
from tests.commands import ptxgen
from tests.migrate.fuzz import interpreter

CASES = Path(__file__).with_name("cases")
OUT, IN = 1 << 36, 2 << 36


@pytest.fixture
def case(migrate):
    """Gives a file's text before and after, and the reason for each statement, which is empty if it was converted."""

    def run(name):
        before = (CASES / f"{name}.cu").read_text()
        after, outcomes = migrate(before)
        return before, after, [outcome.reason for outcome in outcomes]

    return run


def executed(source, c):
    """The words that `k(o, in, c)` leaves in `o`, which starts as 50, 51, ... `in[n]` is 100 + n, from `in[-8]` on."""
    (kernel,) = interpreter.kernels(toolchains.compiler("nvrtc").compile(source, "sm_90", builds.OPTIONS).ptx).values()
    buffers = {OUT: bytearray(struct.pack("<2I", 50, 51)), IN: bytearray(struct.pack("<24I", *range(92, 116)))}
    kernel.run([OUT, IN + 32, c], buffers)
    return list(struct.unpack("<2I", buffers[OUT]))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("macro_address_rescaled", [104, 51]),
        ("macro_operand_twice", [9, 4]),
        ("n_offset_unsigned", [96, 51]),
        ("negative_hex", [0x80000005, 0xFFFFFFFF]),
        ("nocompile_comma_operand", [2, 51]),
        ("nocompile_enum", [100, 51]),
        ("nocompile_float_literal", [0x40400000, 51]),
        ("nocompile_macro_parameter_value", [100, 51]),
        ("operand_order", [9, 51]),
        ("output_aliases_output", [16, 51]),
        ("output_bitfield_scratch", [10, 51]),
        ("output_stored_early", [51, 50]),
    ],
)
def test_the_calls_compute_what_the_statement_did(case, name, words):
    before, after, reasons = case(name)
    assert reasons == [""]
    assert executed(after, 0) == executed(before, 0) == words


@pytest.mark.parametrize(
    ("name", "reasons"),
    [
        ("clang_float_member", ["the type of s.f does not fit its constraint"]),
        ("dead_branch_immediate", ["even in a branch that is never taken"] * 2),
        ("guarded_load_moves", ["its output %0 is not always written"]),
        ("half_chain_ugly", ["clobber would be lost", "shares a carry with the statement in line 2"]),
        ("host_device", ["compiled for the host too"]),
        ("macro_captures_in2", ["could capture an argument"]),
        ("nocompile_register_in_helper", ["q is no operand", "q is no operand", "may use the register q"]),
        ("unbraced_if_swallows_next", ["volatile and computes nothing"]),
    ],
)
def test_a_statement_that_no_call_can_stand_for_stays(case, name, reasons):
    before, after, found = case(name)
    assert after == before
    assert len(found) == len(reasons) and all(part in reason for part, reason in zip(reasons, found, strict=True))


def test_a_statement_that_becomes_nothing_is_still_the_body_of_its_if(migrate):
    source = (CASES / "unbraced_if_swallows_next.cu").read_text().replace("asm volatile", "asm")
    after = migrate(source)[0]
    assert "asm" not in after
    assert [executed(after, c)[0] for c in (0, 1)] == [3, 3]


def test_a_timed_statement_stays_volatile(case):
    _, after, reasons = case("volatile_dropped_benchmark")
    assert [bool(reason) for reason in reasons] == [False, True, False]
    assert 'asm volatile("fma.rn.f32' in after


def test_a_type_that_only_a_comment_names_is_not_used(case):
    _, after, reasons = case("nocompile_type_in_comment")
    assert reasons == [""]
    assert "max.u32" in builds.ptx("nvrtc", after, "sm_90")


@pytest.mark.parametrize(
    ("registers", "call"), [("{%0,%1}", "((unsigned*)acc, a, b,"), ("{%1,%0}", "(ptxgen::written<")]
)
def test_a_loop_is_still_unrolled(migrate, registers, call):
    """With the two halves of the accumulator in the other order, they are no array."""
    after = migrate((CASES / "unroll_lost.cu").read_text().replace("{%0,%1}", registers))[0]
    assert call in after
    assert ".local" not in builds.ptx("nvcc", after, "sm_90")


def compiles(compiler, source, *options):
    command = [toolchains.tool(compiler), "-fsyntax-only", "-Wall", "-Werror", *options, "-"]
    done = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_host_compiler_still_reads_a_device_function(case):
    _, after, reasons = case("host_compiler")
    assert reasons == [""]
    compiles("g++", after, "-xc++", "-std=c++17", *builds.OPTIONS, f"-I{builds.cccl().parent}")


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_a_host_compiler_takes_every_kind_of_call_that_migrate_writes(migrate, compiler):
    kernels = Path(__file__).with_name("kernels.cu").read_text().replace('extern "C" __global__', "__device__ inline")
    unknown = """template <class T, class N> __device__ void f(T& x, T& y, N n) {
      asm("add.u64 %0, %1, %2;" : "=l"(x) : "l"(y), "n"(N::value));
    }"""
    after = migrate(kernels + unknown)[0]
    assert "asm" not in after
    compiles(compiler, after, "-xc++", "-std=c++17", "-D__device__=", *builds.OPTIONS)


def test_an_include_goes_inside_the_guard_that_holds_the_asm(case):
    _, after, reasons = case("cxx14_host_include")
    assert reasons == [""]
    compiles("g++", after, "-xc++", "-std=c++14")


def test_a_header_that_c_shares_stays_c(migrate):
    source = """
    #ifndef BOTH
    #define BOTH __host__ __device__
    #endif
    BOTH static inline unsigned rev(unsigned x) {
    #ifdef __CUDA_ARCH__
      asm("brev.b32 %0, %0;" : "+r"(x));
    #endif
      return x;
    }
    """
    after = migrate(source, "util.h")[0]
    compiles("g++", after, "-xc", "-DBOTH=")
    assert "brev.b32" in builds.ptx("nvrtc", after + "__global__ void k(unsigned* p) { *p = rev(*p); }", "sm_90")
    assert "asm" not in after
    unmarked = source.replace("BOTH static", "static")
    assert migrate(unmarked, "util.h")[0] == unmarked


def test_a_new_spec_is_called_with_the_types_of_its_own_namespace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ptxgen("init", ".", "--namespace", "mylib")
    (path := Path("a.cu")).write_text(
        '__global__ void k(int* o, int* p) { asm volatile("ld.global.s8 %0, [%2+1]; ld.global.u16 %1, [%2+2];"'
        ' : "=&r"(o[0]), "=r"(o[1]) : "l"(p) : "memory"); }'
    )
    assert "1 of 1" in ptxgen("migrate", path, "--new-specs", "--write").stderr
    ptxgen("render")
    own = toolchains.compiler("nvrtc").compile(path.read_text(), "sm_90", [f"-I{Path('generated/include').resolve()}"])
    assert "ld.global.s8" in own.ptx, own.log
