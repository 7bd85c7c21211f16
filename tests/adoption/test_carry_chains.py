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


def wide_products(instructions):
    return sum("IMAD.WIDE.U32" in instruction for instruction in instructions)


@pytest.mark.parametrize("compiler", ["nvcc", "nvrtc-12.0", "clang++-19"])
def test_each_product_of_a_row_is_one_instruction(compiler):
    found = builds.sass(builds.ptx(compiler, builds.CLANG_PRELUDE + builds.case("carry_row"), "sm_90"), "sm_90")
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
