"""A guarded call does its work where the guard is true, and changes nothing where it is false."""

import numpy as np

SOURCE = """
#include <ptxgen/guarded/add_cc.cuh>
#include <ptxgen/guarded/atom.cuh>
#include <ptxgen/guarded/ld.cuh>
#include <ptxgen/guarded/setp.cuh>
#include <ptxgen/guarded/st.cuh>
using namespace ptxgen;
using guarded::or_else;

extern "C" __global__ void k(unsigned (*out)[12], const unsigned* in, unsigned* counter) {
  unsigned lane = threadIdx.x, *own = out[lane];
  bool is_odd = lane & 1;
  // The address is null where the guard is false, so a load that ran would fault.
  const unsigned* source = is_odd ? in + 4 * lane : nullptr;
  unsigned vector[4] = {10, 11, 12, 13};
  guarded::ld(is_odd, space_global, vector, source);
  for (int i = 0; i < 4; ++i) own[i] = vector[i];
  own[4] = guarded::ld(or_else(is_odd, 14), space_global, source);
  own[5] = guarded::ld(or_else(is_odd, 15), space_global, (const unsigned char*)source);
  guarded::st(is_odd, space_global, own + 6, 1u);
  own[7] = guarded::atom(or_else(is_odd, 17), space_global, op_add, counter + lane, 5u);
  own[8] = guarded::setp_lt(or_else(is_odd, true), lane, 0u);
  unsigned sum[2] = {20, 21};
  const unsigned a[2] = {~0u, lane}, b[2] = {2, 0};
  guarded::add_cc_chain(is_odd, sum, a, b);
  own[9] = sum[0], own[10] = sum[1];
  own[11] = guarded::ld(is_odd, space_global, source);
}
"""


def test_outputs_keep_their_values_where_the_guard_is_false(gpu):
    given, counter = np.arange(1000, 1128, dtype=np.uint32), np.full(32, 7, np.uint32)
    out = np.zeros((32, 12), np.uint32)
    gpu.compile(SOURCE).launch("k", out, given, counter, block=32)
    for lane, own in enumerate(out.tolist()):
        first = 1000 + 4 * lane
        ran = [*range(first, first + 4), first, first % 256, 1, 7, 0, 1, lane + 1, first]
        assert own == (ran if lane % 2 else [10, 11, 12, 13, 14, 15, 0, 17, 1, 20, 21, 0])
    assert counter.tolist() == [7, 12] * 16
