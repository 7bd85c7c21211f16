"""What the builders pack and what they cost. The expected bits are written out from the tables of the PTX manual."""

import re

import pytest

from tests import toolchains
from tests.adoption import builds

PRELUDE = """
#include <ptxgen/matrix_descriptor.cuh>
#include <ptxgen/tcgen05_instruction_descriptor.cuh>
#include <ptxgen/tcgen05_matrix_descriptor.cuh>
#include <ptxgen/tcgen05_zero_columns.cuh>
#include <ptxgen/tmem_address.cuh>
using namespace ptxgen;
using D = tcgen05_instruction_descriptor;
using Tile = tcgen05_matrix_descriptor;
"""
START = "shared_address<char>{0x12340}"


def bits(*fields):
    """Each field is its lowest bit and its value."""
    return sum(value << lowest for lowest, value in fields)


def made(tags, fields):
    return f"D::make<{', '.join(f'D::{field}' for field in fields.split())}>({tags})"


SHAPE = made("kind_f16, cta_group_1", "m{128} n{256} d::f32 a::bf16 b::f16 transpose_b{true} negate_a{true}")
SCALED = made("kind_mxf8f6f4, cta_group_2", "m{256} n{32} d::f32 a::e3m2 b::e2m1 scale::ue8m0 scale_b_id{3}")
EXPECTED = {
    f"matrix_descriptor({START}, swizzle::bytes64, 0x560, 0x780)": bits((0, 0x1234), (16, 0x56), (32, 0x78), (62, 2)),
    f"matrix_descriptor::k_major<swizzle::bytes128>({START}).advanced(32).with_base_offset(5)": bits(
        (0, 0x1236), (16, 1), (32, 64), (49, 5), (62, 1)
    ),
    # In a cluster, an address has its block's rank in the high bits.
    "Tile(shared_address<char>{0x3000400}, tcgen05_swizzle::none, 0x3fff0, 0x3fff0)": bits(
        (0, 0x40), (16, 0x3FFF), (32, 0x3FFF), (46, 1)
    ),
    f"Tile::k_major<tcgen05_swizzle::bytes128>({START})": bits((0, 0x1234), (16, 1), (32, 64), (46, 1), (61, 2)),
    f"Tile::k_major<tcgen05_swizzle::bytes64>({START})": bits((0, 0x1234), (16, 1), (32, 32), (46, 1), (61, 4)),
    f"Tile::k_major<tcgen05_swizzle::bytes32>({START})": bits((0, 0x1234), (16, 1), (32, 16), (46, 1), (61, 6)),
    f"Tile({START}, tcgen05_swizzle::bytes128_atom32, 0, 0).with_base_offset(7).with_leading_is_address(true)": bits(
        (0, 0x1234), (46, 1), (49, 7), (52, 1), (61, 1)
    ),
    "tmem_address(32, 100).plus_lanes(64).plus_columns(28)": bits((0, 128), (16, 96)),
    "tmem_address::from_bits(0x600080).lane()": 96,
    "tmem_address::from_bits(0x600080).column()": 128,
    "tcgen05_zero_columns(true, 2, 3).with_start_counts(0x01020304).with_zeros_first(9).with_shift(33)": bits(
        (0, 0x01020304), (32, 9), (39, 1), (40, 2), (48, 3), (56, 33)
    ),
    SHAPE: bits((4, 1), (7, 1), (13, 1), (16, 1), (17, 32), (24, 8)),
    f"{SHAPE}.with_n(24)": bits((4, 1), (7, 1), (13, 1), (16, 1), (17, 3), (24, 8)),
    made("kind_tf32, cta_group_2", "m{256} n{16} d::f32 a::tf32 b::tf32 sp{true} sparsity_selector{2}"): bits(
        (0, 2), (2, 1), (4, 1), (7, 2), (10, 2), (17, 2), (24, 16)
    ),
    made("kind_f8f6f4, cta_group_1", "m{128} n{8} k{64} d::f16 a::e5m2 b::e4m3"): bits(
        (7, 1), (17, 1), (24, 8), (29, 1)
    ),
    made("kind_i8, cta_group_1", "ws{true} m{32} n{64} d::s32 a::u8 b::s8 saturate{true} max_shift{32}"): bits(
        (3, 1), (4, 2), (10, 1), (17, 8), (24, 2), (30, 3)
    ),
    made("kind_ti16, cta_group_1", "m{64} n{8} d::s32 a::s1z4m11 b::s1z4m11 negate_b{true}"): bits(
        (4, 2), (7, 3), (10, 3), (14, 1), (17, 1), (24, 4)
    ),
    f"{SCALED}.with_scale_a_id(1)": bits((4, 3), (7, 4), (10, 5), (17, 4), (23, 1), (27, 2), (29, 1)),
    made("kind_mxf4, cta_group_1", "m{128} n{8} k{96} d::f32 a::e2m1 b::e2m1 scale::ue8m0 scale_a_lanes{128}"): bits(
        (7, 1), (10, 1), (17, 1), (23, 1), (26, 1), (27, 1), (31, 1)
    ),
    made(
        "kind_mxf4nvf4, cta_group_2", "m{256} n{16} k{128} d::f32 a::e2m1 b::e2m1 scale::ue5m3 sparsity_version{1}"
    ): bits((3, 1), (7, 1), (10, 1), (12, 1), (17, 2), (23, 2), (27, 2)),
}


def assertions():
    def plain(value):
        return "uint32_t" if value.startswith(("D::", "tmem")) else "uint64_t"

    return "".join(f"static_assert({plain(value)}({value}) == {number:#x}ull);\n" for value, number in EXPECTED.items())


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.0", "clang++-19"])
def test_the_bits_are_constants_as_in_the_manual(compiler):
    builds.ptx(compiler, PRELUDE + assertions(), "sm_80")


def test_host_code_can_build_them(tmp_path):
    (source := tmp_path / "host.cpp").write_text(PRELUDE + assertions())
    warnings = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]
    builds.run(toolchains.tool("g++"), "-std=c++17", "-fsyntax-only", *warnings, *builds.OPTIONS, source)


# Each kernel twice: with a builder, and with the same bits packed by hand.
BUILT_AND_BY_HAND = {
    "sm_100a": """
    #include <ptxgen/tcgen05_ld.cuh>
    #include <ptxgen/tcgen05_mma.cuh>
    extern "C" __global__ void built(uint32_t a, uint32_t b, uint32_t sums, uint32_t n, uint32_t (&row)[4]) {
      constexpr auto shape = D::make<D::m{128}, D::n{8}, D::d::f32, D::a::f16, D::b::f16>(kind_f16, cta_group_1);
      const auto left = Tile::k_major<tcgen05_swizzle::bytes128>(shared_address<char>{a});
      const auto right = Tile::k_major<tcgen05_swizzle::bytes128>(shared_address<char>{b});
      const auto d = tmem_address::from_bits(sums);
      for (int bytes = 0; bytes < 128; bytes += 32)
        tcgen05_mma(kind_f16, cta_group_1, d, left.advanced(bytes), right.advanced(bytes), shape.with_n(n), true);
      tcgen05_ld_32x32b(row, d.plus_lanes(threadIdx.x & ~31).plus_columns(8));
    }
    extern "C" __global__ void by_hand(uint32_t a, uint32_t b, uint32_t sums, uint32_t n, uint32_t (&row)[4]) {
      const uint64_t high = 0x40004040ull << 32;
      const uint32_t left = (a & 0x3ffff) >> 4 | 1 << 16, right = (b & 0x3ffff) >> 4 | 1 << 16;
      for (int step = 0; step < 8; step += 2)
        tcgen05_mma(kind_f16, cta_group_1, sums, high | (left + step), high | (right + step),
                    0x8000010 | (n & 0x1f8) << 14, true);
      tcgen05_ld_32x32b(row, sums + ((threadIdx.x & ~31) << 16) + 8);
    }
    """,
    "sm_90a": """
    #include <ptxgen/wgmma_mma_async/wgmma_mma_async_f32_f16_f16.cuh>
    extern "C" __global__ void built(uint32_t a, uint32_t stride, float (&d)[4]) {
      const matrix_descriptor tile(shared_address<char>{a}, swizzle::bytes64, 16, stride);
      wgmma_mma_async_f32_f16_f16(d, tile, tile.advanced(32), true);
    }
    extern "C" __global__ void by_hand(uint32_t a, uint32_t stride, float (&d)[4]) {
      const uint64_t high = uint64_t((stride & 0x3ffff) >> 4 | 2u << 30) << 32;
      const uint32_t low = (a & 0x3ffff) >> 4 | 1 << 16;
      wgmma_mma_async_f32_f16_f16(d, high | low, high | (low + 2), true);
    }
    """,
}


@pytest.mark.parametrize("target", BUILT_AND_BY_HAND)
def test_a_builder_costs_no_more_than_packing_by_hand(target):
    kernels = builds.sass(builds.ptx("nvrtc", PRELUDE + BUILT_AND_BY_HAND[target], target), target)
    assert any("MMA" in instruction for instruction in kernels["built"])
    assert len(kernels["built"]) <= len(kernels["by_hand"])


def test_the_blackwell_gemm_builds_without_asm_packed_bits_or_a_warning(tmp_path):
    examples = toolchains.ROOT / "examples"
    source = (examples / "gemm_blackwell.cu").read_text()
    assert not re.search(r"\basm\b|from_bits| << | >> ", source)
    builds.compile_object(source, "sm_100a", tmp_path, f"-I{examples}", "-Xcompiler=-Wall,-Wextra,-Werror")
    listing = builds.run(toolchains.tool("cuobjdump"), "-sass", tmp_path / "source.o")
    assert {"UTMALDG", "UTCHMMA", "UTCBAR", "LDTM"} <= set(re.findall(r"\w+", listing))


def test_the_examples_in_the_manual_compile():
    page = (toolchains.ROOT / "docs" / "operand-types.rst").read_text()
    blocks = re.findall(r"code-block:: cuda\n((?:\n|   .*\n)+)", page)
    assert len(blocks) == 4
    builds.ptx("nvcc", "".join(blocks), "sm_100a")
