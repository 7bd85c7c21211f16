"""An integer in the place of an address is refused in words."""

import re

import pytest

from tests.misuse.statements import compile_file, compile_statement

OFFSET_AS_GENERIC = """
#include <ptxgen/ldmatrix.cuh>
__global__ void read(unsigned* out) {
  __shared__ alignas(16) unsigned short tile[64];
  unsigned d[1];
  ptxgen::ldmatrix_m8n8(ptxgen::space_generic, d, static_cast<unsigned>(__cvta_generic_to_shared(tile)));
  *out = d[0];
}
"""
ADVICE = "write an offset into shared memory as shared_address<T>{offset}"


def test_offset_as_generic_message():
    outcome = compile_file(OFFSET_AS_GENERIC, "ptxgen::ldmatrix", "sm_89", "nvcc")
    outcome.assert_refused("a 32-bit address needs the tag of its space")
    assert "has no member" not in outcome.log


CALLS = {
    "a result of the address's type": ("ld", "*p = ld(space_shared, offset);"),
    "a value of the address's type": ("st", "st(space_shared, offset, 1.5f);"),
    "a vector": ("ld", "unsigned d[2]; ld(space_shared, d, offset); *p = d[1];"),
    "a vector that an adapter passes on": ("st", "st(space_shared, offset, p2);"),
    "a format": ("atom", "*p = atom_noftz_f16x2(space_shared, op_add, offset, *p);"),
    "a barrier": ("mbarrier_try_wait", "*p = mbarrier_try_wait_parity(offset, 0);"),
    "a signed integer": ("mbarrier_arrive", "mbarrier_arrive(int(offset));"),
    "an address of any type": ("cp_async", "cp_async_cg(offset, p, n32_t<16>{});"),
    "one of several": ("cp_async_bulk", "cp_async_bulk(space_cluster, space_global, p, p, 16, offset);"),
    "64 bits": ("red", "red(space_global, op_add, 0x1000ull, 1);"),
    "a guarded call": ("guarded/ld", "*p = guarded::ld(offset < 9, space_shared, offset);"),
    "no number at all": ("cp_async", "cp_async_cg(p2, p, n32_t<16>{});"),
}


@pytest.mark.parametrize("case", CALLS)
def test_the_first_error_says_what_to_write(case):
    header, statement = CALLS[case]
    outcome = compile_statement(header, "unsigned* p, uint2 p2, unsigned offset", statement, "sm_90")
    outcome.assert_refused(ADVICE)
    assert ADVICE in re.search("error.*", outcome.log)[0]


def test_clang_says_the_same():
    statement = "*p = ld(space_shared, *p);"
    compile_statement("ld", "unsigned* p", statement, "sm_90", "clang++-19").assert_refused(ADVICE)
