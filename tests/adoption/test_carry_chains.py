"""Carry chains give the machine code of the best asm by hand. tests/gpu checks what they compute."""

import re

import pytest

from tests import toolchains
from tests.adoption import builds

EXAMPLES = toolchains.ROOT / "examples"
MONTGOMERY_OPTIONS = [f"-I{EXAMPLES}", f"-I{toolchains.ROOT / 'tests/adoption'}"]
MONTGOMERY = '#include "montgomery_by_hand.cuh"\n' + "".join(
    f"""extern "C" __global__ void {namespace}_kernel(
      montgomery::Number* product, const montgomery::Number* a, const montgomery::Number* b,
      montgomery::Modulus modulus) {{
      const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
      const montgomery::Number x = a[i], y = b[i];
      product[i] = {namespace}::multiply(x, y, modulus);
    }}
    """
    for namespace in ("by_hand", "montgomery")
)

# Eight rows of a long multiplication, with the even and the odd limbs' sums kept apart.
ROWS = """
#include <ptxgen/mad_cc.cuh>
struct ByHand {
  static __device__ __forceinline__ void row(unsigned (&sum)[8], const unsigned* x, unsigned y) {
    asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                 : "+r"(sum[0]), "+r"(sum[1]) : "r"(x[0]), "r"(y));
    for (int i = 2; i < 8; i += 2)
      asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+r"(sum[i]), "+r"(sum[i + 1]) : "r"(x[i]), "r"(y));
  }
};
struct Wrapped {
  static __device__ __forceinline__ void row(unsigned (&sum)[8], const unsigned* x, unsigned y) {
    ptxgen::mad_wide_cc_chain(sum, {x[0], x[2], x[4], x[6]}, y, sum);
  }
};
template <class Way>
__device__ __forceinline__ void rows(unsigned* io, const unsigned* a) {
  unsigned even[8], odd[8], x[8];
  for (int i = 0; i < 8; ++i) even[i] = io[i], odd[i] = 0, x[i] = a[i];
#pragma unroll
  for (int row = 0; row < 8; ++row) Way::row(even, x, a[8 + row]), Way::row(odd, x + 1, a[8 + row]);
  for (int i = 0; i < 8; ++i) io[i] = even[i] ^ odd[i];
}
extern "C" __global__ void by_hand(unsigned* io, const unsigned* a) { rows<ByHand>(io, a); }
extern "C" __global__ void wrapped(unsigned* io, const unsigned* a) { rows<Wrapped>(io, a); }
"""


def wide_products(instructions):
    return sum("IMAD.WIDE.U32" in instruction for instruction in instructions)


@pytest.mark.parametrize("compiler", ["nvcc", "nvrtc-12.0", "clang++-19"])
def test_each_product_of_a_row_is_one_instruction(compiler):
    found = builds.sass(builds.ptx(compiler, builds.CLANG_PRELUDE + ROWS, "sm_90"), "sm_90")
    assert wide_products(found["wrapped"]) == 64
    assert len(found["wrapped"]) <= len(found["by_hand"])


def test_a_carry_in_leaves_the_products_fused():
    source = """
    #include <ptxgen/madc.cuh>
    extern "C" __global__ void kernel(unsigned (*io)[8], unsigned* carry, unsigned y) {
      *carry = ptxgen::madc_wide_cc_chain(io[0], ptxgen::slice<4>(io[1]), y, io[0], *carry);
    }
    """
    instructions = builds.sass(builds.ptx("nvrtc", source, "sm_90"), "sm_90")["kernel"]
    assert sum("IMAD.WIDE.U32.X" in instruction for instruction in instructions) == 4


@pytest.mark.parametrize("target", ["sm_80", "sm_90", "sm_100"])
def test_montgomery_is_within_two_percent_of_asm_by_hand(target):
    found = builds.sass(builds.ptx("nvrtc", MONTGOMERY, target, *MONTGOMERY_OPTIONS), target)
    assert wide_products(found["by_hand_kernel"]) >= 120
    assert len(found["montgomery_kernel"]) <= 1.02 * len(found["by_hand_kernel"])


def test_the_montgomery_example_builds_and_has_no_asm(tmp_path):
    program, header = ((EXAMPLES / name).read_text() for name in ("montgomery.cu", "montgomery.cuh"))
    assert not re.search(r"asm_*\s*(volatile\s*)?\(", program + header)
    builds.compile_object(program, "sm_80", tmp_path, f"-I{EXAMPLES}")
