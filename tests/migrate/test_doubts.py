"""Where `ptxgen migrate` writes the short form, where the long one, and where it leaves a statement."""

import pytest

from ptxgen import Project
from tests.adoption import builds

LDMATRIX = 'asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%%0, %%1}, [%%2];" : "=r"(%s), "=r"(%s) : "r"(at));'
POPC = 'asm volatile("popc.b32 %%0, %%1;" : "=r"(%s) : "r"(%s));'


def squeezed(text):
    return " ".join(text.replace("ptxgen::", "").split())


@pytest.mark.parametrize(
    ("declared", "first", "second", "argument"),
    [
        ("unsigned (&d)[2]", "d[0]", "d[1]", "d"),
        ("unsigned (&d)[8][2], int i", "d[i + 1][0]", "d[i + 1][1]", "d[i + 1]"),
        ("unsigned (&d)[8], int i", "d[2 * i]", "d[2 * i + 1]", "slice<2>(d, 2 * i)"),
        ("unsigned* __restrict__ d", "d[2]", "d[3]", "slice<2>(d, 2)"),
        ("void* d", "((unsigned*)d)[0]", "((unsigned*)d)[1]", "slice<2>((unsigned*)d)"),
        ("uint2& d", "d.x", "d.y", "d"),
        ("uint2* d", "d->x", "d->y", "*d"),
        ("uint4* d, int i", "d[i].z", "d[i].w", "slice<2>(d[i], 2)"),
        ("Fragment& d", "d.words[0]", "d.words[1]", "d.words"),
        # These do not follow each other, or are not known to.
        ("unsigned (&d)[2]", "d[1]", "d[0]", "written<unsigned>(d[1], d[0]).array()"),
        ("unsigned& a, unsigned& b", "a", "b", "written<unsigned>(a, b).array()"),
        ("Box<unsigned>& d", "d[0]", "d[1]", "written<unsigned>(d[0], d[1]).array()"),
    ],
)
def test_a_vector_is_passed_as_a_person_would(migrate, declared, first, second, argument):
    types = """struct Fragment { unsigned words[2]; };
    template <class T> struct Box { T* p; __device__ T& operator[](int i) { return p[2 * i]; } };"""
    after = migrate(f"{types}\n__device__ void f({declared}, unsigned at) {{ {LDMATRIX % (first, second)} }}")[0]
    assert f"ldmatrix_m8n8(space_shared, {argument}, shared_address" in squeezed(after)
    assert builds.ptx("nvrtc", after, "sm_90")


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-22"])
def test_an_operand_of_unknown_type_keeps_its_bits(migrate, compiler):
    """Only clang takes a float for "r". Under both, an enum and a bit-field must work."""
    source = """
    template <class T> __device__ void flip(T& x) { asm("not.b32 %0, %1;" : "=r"(x) : "r"(x)); }
    template <class T> __device__ void count(T& s) { asm("popc.b32 %0, %1;" : "=r"(s.field) : "r"(s.field)); }
    enum class Colour : unsigned {};
    struct Bits { unsigned field : 5; };
    extern "C" __global__ void k(Colour* colour, Bits* bits, float* real) {
      flip(*colour), count(*bits);
    #ifdef __clang__
      flip(*real);
    #endif
    }"""
    after = migrate(source)[0]
    assert "asm" not in after
    old, new = (builds.ptx(compiler, builds.CLANG_PRELUDE + text, "sm_90") for text in (source, after))
    assert builds.sass(new, "sm_90") == builds.sass(old, "sm_90")


def test_comments_stay_with_their_lines(migrate):
    source = """__device__ void f(unsigned& x, unsigned y) {
  asm("{ .reg .b32 t;\\n"
      // first the mirror
      "brev.b32 t, %1;\\n"
      "popc.b32 t, t;\\n"  // then the count
      "not.b32 %0, t;  // and the rest\\n"
      "}" : "=r"(x) : "r"(y));
}
"""
    assert migrate(source)[0].partition("unsigned y) {\n")[2].splitlines()[1:5] == [
        "    // first the mirror",
        "    unsigned t = ptxgen::brev(y);",
        "    t = ptxgen::popc(t);  // then the count",
        "    x = ptxgen::not_(t);  // and the rest",
    ]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"{POPC % ('y', 'x')} *out = y;", ""),
        (f"for (int i = 0; i < n; ++i) {{ {POPC % ('y', 'out[i]')} out[i] = y; }}", ""),
        (f"for (int i = 0; i < n; ++i) {POPC % ('x', 'x')} *out = x;", ""),
        (f"for (int i = 0; i < n; ++i) {POPC % ('out[i]', 'x + i')}", ""),
        (POPC % ("y", "x"), "nothing uses its result"),
        (f"for (int i = 0; i < n; ++i) {POPC % ('x', 'x')}", "nothing uses its result"),
        (f"for (int i = 0; i < n; ++i) {{ {POPC % ('y', 'x')} *out += y; }}", "a loop repeats it"),
        (f"for (int i = 0; i < n; ++i) {POPC % ('y', 'x + i')} *out = y;", "a loop repeats it"),
        (f"while (n--) for (int i = 0; i < 4; ++i) {POPC % ('out[i]', 'x + i')}", "a loop repeats it"),
        (f"{POPC % ('out[0]', 'x')} {POPC % ('out[1]', 'x')}", "the statement next to it"),
        (f"{POPC % ('y', 'x')} {POPC % ('y', 'n')} *out = y;", "the statement next to it"),
        (f"auto start = clock64(); {POPC % ('y', 'x')} *out = y + clock64() - start;", "a clock"),
    ],
)
def test_a_volatile_statement_stays_where_its_repetition_may_be_the_point(migrate, body, reason):
    found = migrate(f"__global__ void k(unsigned* out, unsigned x, int n) {{ unsigned y; {body} }}")[1][0]
    assert reason in found.reason and found.migrated == (not reason)


@pytest.mark.parametrize(
    ("caller", "reason"),
    [
        ("for (int i = 0; i < 9; ++i) p[i] = ones(p[i]);", ""),
        ("unsigned x = *p; for (int i = 0; i < 9; ++i) ones(x);", "a loop calls ones"),
        ("auto start = now(); *p = ones(*p) + now() - start;", "a clock"),
    ],
)
def test_the_callers_of_a_volatile_helper_count(migrate, caller, reason):
    source = f"""__device__ unsigned ones(unsigned x) {{ unsigned y; {POPC % ("y", "x")} return y; }}
    __device__ long long now() {{ return clock64(); }}
    __global__ void k(unsigned* p) {{ {caller} }}"""
    (found,) = migrate(source)[1]
    assert reason in found.reason and found.migrated == (not reason)


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        ("__device__ void f() { CHECK(1); }", ""),
        ("#define TWICE(x) CHECK(x); CHECK(x)\n__device__ void f() { TWICE(1); }", ""),
        ("#define TWICE(x) CHECK(x); CHECK(x)\nMY_HOST_DEVICE void f() { TWICE(1); }", "k.cu:3 stands in a function"),
        ("__host__ __device__ void f() {\n#if __CUDA_ARCH__ >= 700\nCHECK(1);\n#endif\n}", ""),
        ("// CHECK(1);", "no file here uses its macro"),
    ],
)
def test_a_macro_of_a_header_is_converted_if_only_device_code_uses_it(tmp_path, use, reason):
    (tmp_path / "check.h").write_text('#define CHECK(ok) if (!(ok)) asm("trap;")\n')
    (tmp_path / "k.cu").write_text(f'#include "check.h"\n{use}\n')
    (found,) = Project().migrate([tmp_path]).outcomes
    assert reason in found.reason and found.migrated == (not reason)


def test_the_arguments_of_a_macro_in_a_header_may_have_effects(tmp_path):
    (tmp_path / "sub.h").write_text('#define SUB(d, a, b) asm("sub.u32 %0, %2, %1;" : "=r"(d) : "r"(a), "r"(b))\n')
    (tmp_path / "k.cu").write_text('#include "sub.h"\n__global__ void k(int* p) { SUB(*p, p[1]++, p[1]++); }\n')
    (found,) = Project().migrate([tmp_path]).outcomes
    assert "could capture" in found.reason


@pytest.mark.parametrize(
    ("source", "top"),
    [
        (
            "#pragma once\n#include <a.h>\n#ifdef USE_CUDA\n#include <b.h>\n$\n#endif\n",
            "#pragma once\n#include <a.h>\n#ifdef USE_CUDA\n#include <b.h>\n@\n",
        ),
        (
            "#include <a.h>\nnamespace a {\n#if !defined(USE_ROCM) && N > 1\n$\n#endif\n}\n",
            "#include <a.h>\n#if !defined(USE_ROCM) && N > 1\n@\n#endif\n",
        ),
        (
            "namespace a {\n#if __CUDA_ARCH__ >= 800\n$\n#elif defined(__CUDA_ARCH__)\n$\n#endif\n}\n",
            "#if defined(__CUDA_ARCH__)\n@\n#endif\n",
        ),
        # The condition is not settled at the top, so it cannot be repeated there.
        ("#define FAST 1\nnamespace a {\n#if FAST\n$\n#endif\n}\n", "@\n\n#define FAST"),
    ],
)
def test_only_the_builds_that_see_a_call_read_its_header(migrate, source, top):
    after = migrate(source.replace("$", '__device__ void f() { asm("trap;"); }'), "a.h")[0]
    assert after.startswith(top.replace("@", "#include <ptxgen/trap.cuh>"))
    assert after.count("trap.cuh") == 1


@pytest.mark.parametrize(
    "source",
    [
        "template <class T>\n#if A\n$\n#else\n$\n#endif\n",
        "LIB_NAMESPACE_BEGIN\nint n;\n#if A\n$\n#else\n$\n#endif\nLIB_NAMESPACE_END\n",
        "#define ENTER namespace lib {\nENTER\nint n;\n#if A\n$\n#else\n$\n#endif\n}\n",
    ],
)
def test_an_include_stays_out_of_a_declaration_and_of_the_namespace_of_a_macro(migrate, source):
    after = migrate(source.replace("$", '__device__ void f() { asm("trap;"); }'), "a.h")[0]
    assert after.startswith("#include <ptxgen/trap.cuh>") and after.count("trap.cuh") == 1 and "asm" not in after


def test_a_macro_that_a_header_withdraws_does_not_count(migrate, tmp_path):
    (tmp_path / "pow.h").write_text("#define inline __host__ __device__\n#undef inline\n")
    source = '#include "pow.h"\n#define inline __device__\ninline void f() { asm("trap;"); }\n'
    assert migrate(source)[1][0].migrated
    (tmp_path / "maybe.h").write_text("#define inline __host__ __device__\n#if A\n#undef inline\n#endif\n")
    assert not migrate(source.replace("pow.h", "maybe.h"))[1][0].migrated


@pytest.mark.parametrize(("body", "is_migrated"), [("return words[i];", True), ("return words[words[0]++];", False)])
def test_a_subscript_operator_in_sight_is_read(migrate, body, is_migrated):
    source = f"""class __align__((N + 63) / 64 & 1 ? 8 : 16) Wide {{
      unsigned words[4];
      __device__ operator const unsigned*() const {{ return words; }}
      __device__ unsigned& operator[](int i) {{ {body} }}
      friend inline __device__ void bump(Wide& w) {{ asm("add.u32 %0, %0, 1;" : "+r"(w[1])); }}
    }};"""
    (found,) = migrate(source)[1]
    assert found.migrated == is_migrated and (is_migrated or "side effect" in found.reason)


def test_a_statement_with_very_many_instructions_stays(migrate):
    (found,) = migrate('__device__ void f(int& a) { asm("' + "not.b32 %0, %0;" * 501 + '" : "+r"(a)); }')[1]
    assert found.reason == "it has more than 500 instructions"


def test_a_chain_through_helpers_stays_whole(migrate):
    source = """
    __device__ void first(unsigned& x) { asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(x)); }
    __device__ void last(unsigned& x) { asm volatile("addc.u32 %0, %0, 1;" : "+r"(x) :: "memory"); }
    __device__ void apart(unsigned& x, unsigned& y) {
      asm volatile("sub.cc.u32 %0, %0, 1;" : "+r"(x));
      asm volatile("subc.u32 %0, %0, 1;" : "+r"(y));
    }"""
    assert [outcome.migrated for outcome in migrate(source)[1]] == [False, False, True, True]
