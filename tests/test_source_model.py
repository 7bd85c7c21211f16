"""What the model of a C++ file knows of an expression, and that it says so where it does not know."""

import gc
import weakref
from pathlib import Path

import pytest

from ptxgen.source import conditions, cxx_model, files
from ptxgen.source.cxx_model import Side, SourceModel
from ptxgen.source.cxx_types import POINTER
from ptxgen.source.model import Source


def at_mark(source, path=Path("k.cu")):
    """The model, and the offset of the `$` in the source."""
    return SourceModel(Source(path, source.replace("$", ";"))), source.index("$")


def expression(source, code):
    model, offset = at_mark(source)
    return model.expression(code, offset)


@pytest.mark.parametrize(
    ("source", "code", "name", "levels"),
    [
        ("void f(unsigned a) { { float a; $ } }", "a", "float", ()),
        ("void f(unsigned a) { { $ float a; } }", "a", "uint32_t", ()),
        ("typedef short Row[4]; using Rows = Row*; void f(Rows r) { $ }", "r", "int16_t", (POINTER, 4)),
        ("void f(float* rows[4], float (&tile)[2][8]) { $ }", "rows", "float", (POINTER, POINTER)),
        ("void f(float (&tile)[2][8]) { auto& row = tile[1]; $ }", "row", "float", (8,)),
        ("struct A { int x[2]; }; struct B : A { void f(); }; void B::f() { $ }", "x[0]", "int32_t", ()),
        ("struct S { union { float4 v; int i; }; }; void f(S* s) { $ }", "s->v.y", "float", ()),
        ("void f(char* p, unsigned char c) { $ }", "c + c", "int32_t", ()),
        ("void f(long long a, unsigned b) { $ }", "a * b", "int64_t", ()),
        ("#define AT(i) (p + i)\nvoid f(double* p) { $ }", "*AT(2)", "double", ()),
        ("MY_DEVICE static void f(void* p) { $ }", "reinterpret_cast<const uint2*>(p)[1].x", "uint32_t", ()),
        # A template, a build or a declaration out of sight decides these.
        ("using T = int; template <class T> void f(T a) { $ }", "a", "", ()),
        ("#ifdef A\nusing T = int;\n#endif\nvoid f(T a) { $ }", "a", "", ()),
        ("int x; struct B : Unseen { void f() { $ } };", "x", "", ()),
        ("#define DECLARE(n) float n\nvoid f(int a) { { DECLARE(a); $ } }", "a", "", ()),
        ("#ifndef V\n#define V a\n#endif\nvoid f(int a) { $ }", "V", "", ()),
    ],
)
def test_types(source, code, name, levels):
    found = expression(source, code).type
    assert (found.name, found.levels) == (name, levels)


@pytest.mark.parametrize(
    ("code", "value", "bits", "is_signed"),
    [
        ("-1 * kStride", 0xFFFFFFF0, 32, False),
        ("-0x80000000", 0x80000000, 32, False),
        ("-2147483648", -(2**31), 64, True),
        ("(unsigned char)300", 44, 8, False),
        ("-7 / 2 * 10 + -7 % 2", -31, 32, True),
        ("-1 < 1u ? 5 : 1ull << 40", 2**40, 64, False),
    ],
)
def test_constants(code, value, bits, is_signed):
    found = expression("constexpr unsigned kStride = 16; void f() { $ }", code).value
    assert (found.value, found.bits, found.is_signed) == (value, bits, is_signed)


@pytest.mark.parametrize(
    ("code", "has_effects"),
    [
        ("p[i + 1] + __float_as_uint(1.f)", False),
        ("(Word)(p[threadIdx.x])", False),
        ("p[i++]", True),
        ("NEXT", True),
        ("UNSEEN", True),
        ("g(i)", True),
        ("*flag", True),
        ("counter[0]", True),
    ],
)
def test_effects(code, has_effects):
    source = """#define NEXT (i++)
    using Word = unsigned; struct Counter { int n; int operator[](int) { return n++; } };
    void f(int* p, int i, volatile int* flag, Counter counter) { $ }"""
    assert expression(source, code).facts.loaded.has_effects == has_effects


@pytest.mark.parametrize(
    ("more", "a", "b", "overlaps"),
    [
        ("", "x", "*p", False),
        ("", "v[0]", "v[1]", False),
        ("", "p[0]", "p[1]", False),
        ("", "v[x]", "v[1]", True),
        ("", "r", "*p", True),
        ("", "u.a", "u.b", True),
        ("p = &x;", "x", "*p", True),
        ("g(v);", "v[0]", "r", True),
        ("int& y = x;", "x", "r", True),
        ("[&] { x = 1; };", "x", "r", True),
        ("\n#define LEAK p = &x\nLEAK;", "x", "*p", True),
    ],
)
def test_which_expressions_may_be_the_same_bytes(more, a, b, overlaps):
    source = f"void f(int* p, int& r) {{ int x, v[2]; union {{ int a; int b; }} u; {more} $ }}"
    model, offset = at_mark(source)
    first, second = (model.expression(code, offset).facts.storage for code in (a, b))
    assert first.overlaps(second) == second.overlaps(first) == overlaps


@pytest.mark.parametrize(
    ("source", "side"),
    [
        ("__device__ void f(int host) { $ }", Side.DEVICE),
        ("#define BOTH __host__ __device__\nBOTH inline int f() { $ }", Side.BOTH),
        ("template <class T>\nCUTLASS_HOST_DEVICE\nstatic T f() { $ }", Side.BOTH),
        ("#if A\n__host__\n#endif\n__device__ void f() { $ }", Side.BOTH),
        ("__device__ int g(); void f() { $ }", Side.HOST),
        ("void f() { run([=] __device__ () { $ }); }", Side.DEVICE),
        ("__attribute__((global)) void f() { [&] { $ }(); }", Side.DEVICE),
    ],
)
def test_sides(source, side):
    model, offset = at_mark(source)
    assert model.side_at(offset) is side


def test_declarations_and_macros_come_from_included_headers(tmp_path):
    (tmp_path / "a.h").write_text(
        "#ifndef A_H\n#define A_H\nstruct Pair { float v[2]; };\n#define ONE p.v[1]\n#endif\n"
    )
    model, offset = at_mark('#include "a.h"\nvoid f(Pair p) { $ }', tmp_path / "k.cu")
    assert model.expression("ONE", offset).type.number == "float"


@pytest.mark.parametrize(
    ("condition", "reaches"),
    [
        ("(__CUDA_ARCH__ >= 800)", True),
        ("__CUDA_ARCH__ / 100 == 8 && (defined __CUDA_ARCH__)", True),
        ("__CUDA_ARCH__ + 0 > (1 << 10)", False),
        ("__CUDA_ARCH__ < 800 and OTHER", False),
        ("__CUDA_ARCH__ - OTHER", None),
    ],
)
def test_conditions_for_sm_80(condition, reaches):
    assert conditions.reaches((conditions.tested("if", condition),), 80, "") is reaches


def test_the_tree_of_a_file_is_released_before_a_large_one_is_read(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.cu").write_text("void f() {}" + " " * 600_000)
    scopes, are_alive = [], []

    def handle(source):
        are_alive.extend(scope() is not None for scope in scopes)
        scopes.append(weakref.ref(cxx_model.model(source).names.top.inner[0]))

    gc.disable()  # as the command line does
    try:
        files.handle_each([tmp_path], (), handle, "ptxgen")
    finally:
        gc.enable()
    assert are_alive == [False]
