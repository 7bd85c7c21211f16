"""Descriptors and labels in Python. The expected bits are written out from the tables of the PTX manual."""

import re

import pytest

from tests.descriptors.test_bits import bits
from tests.python.test_calls import traced

SHAPE = 'ptx.tcgen05_instruction_descriptor(kind="f16", cta_group=1, m=128, n=256, d="f32", a="bf16", b="f16")'
TILE = 'ptx.tcgen05_matrix_descriptor.k_major(0x12340, "bytes128")'


@pytest.mark.parametrize(
    ("built", "expected"),
    [
        ('ptx.matrix_descriptor(0x12340, "bytes64", 0x560, 0x780)', bits((0, 0x1234), (16, 0x56), (32, 0x78), (62, 2))),
        (
            'ptx.matrix_descriptor.k_major(0x12340, "bytes128").advanced(32).with_base_offset(5)',
            bits((0, 0x1236), (16, 1), (32, 64), (49, 5), (62, 1)),
        ),
        (TILE, bits((0, 0x1234), (16, 1), (32, 64), (46, 1), (61, 2))),
        ("ptx.tmem_address(32, 100).plus_lanes(64).plus_columns(28)", bits((0, 128), (16, 96))),
        (SHAPE, bits((4, 1), (7, 1), (17, 32), (24, 8))),
        (f"{SHAPE}.with_n(24)", bits((4, 1), (7, 1), (17, 3), (24, 8))),
    ],
)
def test_a_builder_packs_the_manuals_bits(built, expected):
    assert traced(f"{built}.bits()")[1] == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('ptx.matrix_descriptor(global_f32, "none", 16, 16)', "`start` takes a pointer into shared memory"),
        ('ptx.matrix_descriptor(0, "bytes16", 16, 16)', "`mode` takes none, bytes128, bytes64 or bytes32"),
        ('ptx.matrix_descriptor(0, "none", 24, 16)', "in steps of 16, not 24"),
        (SHAPE.replace("n=256", "n=260"), "`n` takes "),
        (SHAPE.replace('a="bf16"', 'a="e4m3"'), "`a` takes f16 or bf16"),
        (f"ptx.wgmma_mma_async_f32_f16_f16((f32,) * 4, {TILE}, u64, True)", "not a tcgen05_matrix_descriptor"),
        (f"ptx.popc({SHAPE})", "not a tcgen05_instruction_descriptor"),
        ("ptx.mbarrier_try_wait_parity(barrier, ptx.copy_bytes(1))", "not a copy_bytes"),
    ],
)
def test_what_means_something_else_is_refused(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        traced(call)


def test_an_instruction_descriptor_fits_only_the_kind_that_it_was_made_for():
    call = f'ptx.tcgen05_mma(u32, {TILE}, {TILE}, {SHAPE}, True, cta_group=1, kind="f16")'
    assert traced(call, target="sm_100a")[0].text.startswith("tcgen05.mma.cta_group::1.kind::f16 ")
    with pytest.raises(ValueError, match="was made for kind=f16"):
        traced(call.replace('True, cta_group=1, kind="f16"', 'True, cta_group=1, kind="tf32"'), target="sm_100a")


def test_a_plain_integer_of_either_sign_passes_for_a_descriptor():
    ptx, _ = traced("ptx.wgmma_mma_async_f32_f16_f16((f32,) * 4, s64, u64, True)")
    assert "}, s64, u64, True" in ptx.text


def test_copy_if_is_the_opposite_of_the_operand_that_ptx_has():
    assert traced("ptx.cp_async_ca(shared_f32, global_f32, 16, ptx.copy_if(True))")[0].text.endswith(" 16, 0;")


@pytest.mark.parametrize(
    ("call", "plain", "label"),
    [
        ("ptx.cp_async_ca(shared_f32, global_f32, 16, {})", "pred", "zero_if"),
        ("ptx.cp_async_ca(shared_f32, global_f32, 16, {})", "True", "zero_if"),
        ("ptx.mbarrier_try_wait(barrier, {})", "1", "mbarrier_state"),
        ("ptx.cp_async_cg_L2_cache_hint(shared_f32, global_f32, 16, {})", "16", "cache_policy"),
    ],
)
def test_a_value_that_is_easily_misread_needs_its_label(call, plain, label):
    with pytest.raises(ValueError, match=f"{label}|For a parity"):
        traced(call.format(plain))
    assert traced(call.format(f"ptx.{label}({plain})"))[0].text


def test_a_literal_of_64_bits_passes_for_a_cache_policy():
    call = "ptx.cp_async_cg_L2_cache_hint(shared_f32, global_f32, 16, 0x12F0000000000000)"
    assert traced(call)[0].text.startswith("cp.async.cg")
