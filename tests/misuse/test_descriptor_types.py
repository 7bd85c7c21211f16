"""Descriptors and tensor-memory addresses do not pass for each other, and a builder refuses what a kind lacks."""

import pytest

from tests.misuse.statements import compile_file, compile_statement

WGMMA_DESCRIPTOR_TO_TCGEN05 = """
#include <ptxgen/matrix_descriptor.cuh>
#include <ptxgen/tcgen05_mma.cuh>
using namespace ptxgen;
constexpr uint64_t bits = matrix_descriptor::k_major<swizzle::bytes128>(shared_address<char>{1024});
static_assert((bits >> 46 & 7) == 0, "tcgen05 wants 0b001 in bits 46-48");
__global__ void multiply(uint32_t sums, uint32_t shape) {
  __shared__ alignas(1024) char left[16384], right[16384];
  const auto a = matrix_descriptor::k_major<swizzle::bytes128>(to_shared(left));
  const auto b = matrix_descriptor::k_major<swizzle::bytes128>(to_shared(right));
  tcgen05_mma(kind_f16, cta_group_1, sums, a, b, shape, true);
}
"""


def test_wgmma_descriptor_to_tcgen05():
    outcome = compile_file(WGMMA_DESCRIPTOR_TO_TCGEN05, "tcgen05_mma(", "sm_100a", "nvcc")
    outcome.assert_refused("this operand takes a tcgen05_matrix_descriptor or plain bits")


BUILDERS = "matrix_descriptor tcgen05_matrix_descriptor tcgen05_instruction_descriptor tmem_address"
PARAMETERS = "tmem_address d, tcgen05_matrix_descriptor tile, matrix_descriptor hopper, uint64_t bits, float (*f)[4]"
F16 = "D::m{128}, D::n{64}, D::d::f32, D::a::f16, D::b::f16"
MXF4 = "D::m{128}, D::n{64}, D::d::f32, D::a::e2m1, D::b::e2m1"


def call(header, statement, compiler="nvrtc", target="sm_100a"):
    aliases = "using D [[maybe_unused]] = tcgen05_instruction_descriptor;"
    shape = f"[[maybe_unused]] constexpr auto shape = D::make<{F16}>(kind_f16, cta_group_1);"
    return compile_statement(f"{BUILDERS} {header}", PARAMETERS, f"{aliases} {shape} {statement}", target, compiler)


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.9", "clang++-22"])
def test_the_right_types_and_plain_bits_pass(compiler):
    typed = "tcgen05_mma(kind_f16, cta_group_1, d, tile, tile.advanced(32), shape, true);"
    plain = "tcgen05_mma(kind_f16, cta_group_1, 0, bits, 1ull << 46, 0x10u, true);"
    call("tcgen05_mma", typed + plain, compiler).assert_clean()


MIXED_UP = {
    "shared for tensor memory": ("tcgen05_cp_128x256b(cta_group_1, shared_address<int>{0}, tile);", "a tmem_address"),
    "address for a matrix": (
        "tcgen05_mma(kind_f16, cta_group_1, d, d, tile, shape, true);",
        "a tcgen05_matrix_descriptor",
    ),
    "matrix for an address": (
        "tcgen05_mma_tmem_a(kind_f16, cta_group_1, d, tile, tile, shape, true);",
        "a tmem_address",
    ),
    "shape for an address": ("tcgen05_mma(kind_f16, cta_group_1, shape, tile, tile, shape, true);", "a tmem_address"),
    "address for a shape": (
        "tcgen05_mma(kind_f16, cta_group_1, d, tile, tile, d, true);",
        "a tcgen05_instruction_descriptor",
    ),
    "another kind": ("tcgen05_mma(kind_tf32, cta_group_1, d, tile, tile, shape, true);", "made for this call's kind"),
    "another group": ("tcgen05_mma(kind_f16, cta_group_2, d, tile, tile, shape, true);", "made for this call's kind"),
    "dense for sparse": (
        "tcgen05_mma_sp(kind_f16, cta_group_1, d, tile, tile, d, shape, true);",
        "made for this call's kind",
    ),
    "wgmma's in a copy": ("tcgen05_cp_128x256b(cta_group_1, d, hopper);", "a tcgen05_matrix_descriptor"),
}


@pytest.mark.parametrize("compiler", ["nvrtc", "clang++-22"])
@pytest.mark.parametrize("case", MIXED_UP)
def test_mixed_up(compiler, case):
    statement, message = MIXED_UP[case]
    call("tcgen05_mma tcgen05_mma_sp tcgen05_cp", statement, compiler).assert_refused(message)


def test_tcgen05s_descriptor_to_wgmma():
    header, statement = (
        "wgmma_mma_async/wgmma_mma_async_f32_f16_f16",
        "wgmma_mma_async_f32_f16_f16(*f, hopper, B, true);",
    )
    call(header, statement.replace("B", "hopper"), target="sm_90a").assert_clean()
    call(header, statement.replace("B", "tile"), target="sm_90a").assert_refused("takes a matrix_descriptor")


REFUSED = [
    ("kind_f16, cta_group_1", F16.replace("128", "256"), "m must be 64 or 128 with cta_group 1"),
    ("kind_f16, cta_group_2", F16.replace("64", "8"), "n must be 16 to 256 in steps of 16 with cta_group 2"),
    ("kind_f16, cta_group_1", F16.replace("64", "264"), "n must be 8 to 256 in steps of 8"),
    ("kind_f16, cta_group_1", F16.replace("a::f16", "a::e4m3"), "a must be f16 or bf16 with kind f16"),
    ("kind_f16, cta_group_1", F16.replace("f16", "bf16").replace("f32", "f16"), "d must be f32"),
    ("kind_f16, cta_group_1", F16.replace(", D::b::f16", ""), "b must be f16 or bf16"),
    ("kind_f16, cta_group_1", F16 + ", D::n{32}", "give each field at most once"),
    ("kind_f16, cta_group_1", F16 + ", D::saturate{true}", "saturate exists only with kind i8"),
    ("kind_f16, cta_group_1", F16 + ", D::k{32}", "k must be 16"),
    ("kind_f16, cta_group_2", F16 + ", D::ws{true}", "ws exists only with cta_group 1"),
    ("kind_i8, cta_group_1", "D::m{64}, D::n{40}, D::d::s32, D::a::s8, D::b::u8", "n must be 8, 16, 24 or 32 to 256"),
    ("kind_mxf4, cta_group_1", MXF4 + ", D::scale::ue4m3", "scale must be ue8m0"),
    ("kind_mxf4, cta_group_1", MXF4 + ", D::scale::ue8m0, D::transpose_a{true}", "transpose_a must be false"),
    ("kind_mxf4nvf4, cta_group_1", MXF4 + ", D::scale::ue4m3, D::scale_a_id{1}", "scale_a_id must be 0 or 2"),
]


@pytest.mark.parametrize(("tags", "fields", "message"), REFUSED, ids=[message for *_, message in REFUSED])
def test_what_a_kind_lacks(tags, fields, message):
    call("", f"D::make<{fields}>({tags});").assert_refused(message)
