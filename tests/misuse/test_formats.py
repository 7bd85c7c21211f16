"""An argument whose type says what numbers it holds passes only for that format."""

import pytest

from tests.misuse.statements import compile_file, compile_statement

BF16_INTO_F16_MMA = """
#include <cuda_bf16.h>
#include <ptxgen/mma.cuh>
__global__ void multiply(float* out, const __nv_bfloat162* in) {
  const __nv_bfloat162 a[4] = {in[0], in[1], in[2], in[3]}, b[2] = {in[4], in[5]};
  float d[4] = {};
  ptxgen::mma_m16n8k16_row_col_f32_f16_f16_f32(d, a, b, d);
  *out = d[0];
}
"""


def test_bf16_into_f16_mma():
    outcome = compile_file(BF16_INTO_F16_MMA, "ptxgen::mma", "sm_80", "nvcc")
    outcome.assert_refused("mma: a and b must be f16, not another floating format")


# The header, the call, a type of the right format for `T`, one of another format, and the message.
CALLS = {
    "mma of bf16": (
        "mma",
        "mma_m16n8k16_row_col_f32_bf16_bf16_f32(f[0], p[0], *(T(*)[2]) p[1], f[0]);",
        "__nv_bfloat162",
        "__half2",
        "a and b must be bf16",
    ),
    "mma with two formats": (
        "mma",
        "mma_m16n8k32_row_col_f32_e4m3_e5m2_f32(f[0], u[0], *(T(*)[2]) p[1], f[0]);",
        "__nv_fp8x4_e5m2",
        "__nv_fp8x4_e4m3",
        "b must be e5m2",
    ),
    "mma's accumulator": (
        "mma",
        "mma_m16n8k16_row_col_f16_f16_f16_f16(*(T(*)[2]) p[0], u[0], *(unsigned(*)[2]) u[1], *(T(*)[2]) p[1]);",
        "__half2",
        "__nv_bfloat162",
        "must be f16x2",
    ),
    "wgmma from registers": (
        "wgmma_mma_async/wgmma_mma_async_f32_f16_f16",
        "wgmma_mma_async_f32_f16_f16(f[0], p[0], 0, true);",
        "__half2",
        "__nv_bfloat162",
        "a must be f16",
    ),
    "cvt": ("cvt", "f[0][0] = cvt_f32_f16(p[0][0]);", "__half", "__nv_bfloat16", "a must be f16"),
    "cvt of fp8": (
        "cvt",
        "u[0][0] = cvt_rn_f16x2_e4m3x2(p[0][0]);",
        "__nv_fp8x2_e4m3",
        "__nv_fp8x2_e5m2",
        "a must be e4m3x2",
    ),
    "cvt's result": (
        "cvt",
        "p[0][0] = cvt_rn_satfinite_e5m2x2_f32<T>(f[0][0], f[0][1]);",
        "__nv_fp8x2_e5m2",
        "__nv_fp8x2_e4m3",
        "the result must be e5m2x2",
    ),
    "atom": ("atom", "atom_noftz_f16(op_add, p[0], p[1][0]);", "__half", "__nv_bfloat16", "must be f16"),
    "red": ("red", "red_noftz_bf16x2(op_add, p[0], p[1][0]);", "__nv_bfloat162", "__half2", "must be bf16x2"),
    "fma": ("fma", "p[0][0] = fma_rn_f16x2(p[0][1], p[0][2], p[0][3]);", "__half2", "__nv_bfloat162", "must be f16x2"),
}


def call(header, statement, type_):
    parameters = f"{type_} (*p)[4], float (*f)[4], unsigned (*u)[4]"
    return compile_statement(f"cuda_fp8.h {header}", parameters, f"using T = {type_}; {statement}", "sm_90a")


@pytest.mark.parametrize("case", CALLS)
def test_only_the_instructions_format_passes(case):
    header, statement, right, wrong, message = CALLS[case]
    call(header, statement, right).assert_clean()
    call(header, statement, wrong).assert_refused(message)


def test_narrow_elements_of_an_array_class():
    source = """
    #include <cuda_bf16.h>
    #include <ptxgen/mma.cuh>
    template <class T, int N> struct tile { T values[N]; __device__ T& operator[](int n) { return values[n]; } };
    __global__ void kernel(float (&d)[4], const tile<ELEMENT, 8>& a, const tile<ELEMENT, 4>& b) {
      ptxgen::mma_m16n8k16_row_col_f32_f16_f16_f32(d, a, b, d);
    }
    """
    compile_file(source.replace("ELEMENT", "__half"), "ptxgen::mma", "sm_80").assert_clean()
    compile_file(source.replace("ELEMENT", "__nv_bfloat16"), "ptxgen::mma", "sm_80").assert_refused("must be f16")


@pytest.mark.parametrize("value", ["p[0][0]", "1.5f"])
def test_a_number_is_not_converted_to_the_integer_that_holds_its_bits(value):
    statement = "atom_noftz_f16(op_add, POINTER, VALUE);".replace("VALUE", value)
    call("atom", statement.replace("POINTER", "(uint16_t*) u"), "__half").assert_refused("the value must be bits too")
    call("atom", statement.replace("POINTER", "p[1]"), "__half").assert_clean()


@pytest.mark.parametrize("value", ["p[0][0]", "1.5f"])
def test_a_store_does_not_convert_a_number_to_an_integer(value):
    call("st", f"st(space_global, (uint16_t*) u, {value});", "__half").assert_refused("the value must be bits too")
    call("st", f"st(space_global, p[1], {value}); st(space_global, u[0], 7);", "__half").assert_clean()


def test_plain_bits_pass():
    call("atom", "atom_noftz_f16(op_add, (uint16_t*) u, 0x3c00);", "__half").assert_clean()
    call(*CALLS["mma of bf16"][:2], "unsigned").assert_clean()


def test_a_float_is_not_a_pair_of_halves():
    call(*CALLS["mma of bf16"][:2], "float").assert_refused("a and b must be bf16")
    call("fma", "p[0][0] = fma_rn_f16x2(p[0][1], 2.0f, p[0][2]);", "__half2").assert_refused("must be f16x2")


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-19"])
@pytest.mark.parametrize("holder", ["const vector (&a)[2]", "const tile<BYTE, 8>& a", "const tile<BYTE, 4> (&a)[2]"])
def test_bytes_must_have_the_sign_of_the_matrix(compiler, holder):
    source = f"""
    #include <ptxgen/mma.cuh>
    struct alignas(4) vector {{ BYTE x, y, z, w; }};
    template <class T, int N> struct tile {{ T values[N]; __device__ T& operator[](int n) {{ return values[n]; }} }};
    __global__ void kernel(int (&d)[4], {holder}, const unsigned (&b)[1]) {{
      ptxgen::mma_m16n8k16_row_col_s32_SIGN_s8_s32(d, a, b, d);
    }}
    """

    def outcome(byte, sign):
        return compile_file(source.replace("BYTE", byte).replace("SIGN", sign), "ptxgen::mma", "sm_80", compiler)

    outcome("signed char", "s8").assert_clean()
    outcome("unsigned char", "s8").assert_refused("must be s8, not another format or sign")
    outcome("signed char", "u8").assert_refused("a must be u8")


def test_cudas_vectors_of_bytes():
    statement = "mma_m16n8k32_row_col_s32_u8_s8_s32(*(int(*)[4]) u, p[0], *(unsigned(*)[2]) u, *(int(*)[4]) u);"
    call("mma", statement, "uchar4").assert_clean()
    call("mma", statement, "char4").assert_refused("a must be u8")


def test_floats_are_tf32():
    call("mma", "mma_m16n8k8_row_col_f32_tf32_tf32_f32(f[0], p[0], *(T(*)[2]) p[1], f[0]);", "float").assert_clean()


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-19"])
def test_a_library_can_name_the_format_of_its_own_type(compiler):
    source = """
    #include <ptxgen/fma.cuh>
    struct pair { unsigned bits; };
    template <> inline constexpr auto ptxgen::format_of<pair> = ptxgen::number_format::bf16;
    __global__ void kernel(pair* p) { p[0] = ptxgen::fma_rn_FORMAT(p[1], p[2], p[3]); }
    """
    compile_file(source.replace("FORMAT", "bf16x2"), "kernel", "sm_80", compiler).assert_clean()
    compile_file(source.replace("FORMAT", "f16x2"), "kernel", "sm_80", compiler).assert_refused("must be f16x2")
