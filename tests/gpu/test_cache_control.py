"""Prefetches and cache policies, which must leave data as it is."""

import numpy as np
import pytest


@pytest.mark.executes("prefetch", "prefetchu", "applypriority", "discard", "createpolicy")
def test_cache_control_changes_no_data_but_the_discarded_lines(gpu):
    module = gpu.compile("""
        #include <ptxgen/applypriority.cuh>
        #include <ptxgen/createpolicy.cuh>
        #include <ptxgen/discard.cuh>
        #include <ptxgen/ld.cuh>
        #include <ptxgen/prefetch.cuh>
        #include <ptxgen/prefetchu.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(int (*lines)[2][32], int (*out)[3]) {
          int* kept = lines[threadIdx.x][0];
          prefetch_L1(kept);
          prefetch_L2(space_generic, kept);
          prefetch_L2_evict_last(kept);
          prefetchu_L1(kept);
          const auto streaming = createpolicy_fractional_L2_evict_first();
          const auto ranged = createpolicy_range_L2_evict_last_L2_evict_first(space_global, lines, 4096, 8192);
          out[threadIdx.x][0] = ld_L2_cache_hint(space_global, kept, streaming);
          out[threadIdx.x][1] = ld_L2_cache_hint(space_global, kept + 1, ranged);
          out[threadIdx.x][2] = streaming != createpolicy_fractional_L2_evict_last();
          kept[31] = -1;
          applypriority_L2_evict_normal(space_global, kept);
          discard_L2(space_global, lines[threadIdx.x][1]);
          lines[threadIdx.x][1][0] = -2;
        }""")
    before = np.arange(32 * 64, dtype=np.int32).reshape(32, 2, 32)
    lines, out = before.copy(), np.zeros((32, 3), np.int32)
    module.launch("run", lines, out)
    np.testing.assert_array_equal(out, np.c_[before[:, 0, :2], np.ones(32)])
    np.testing.assert_array_equal(lines[:, 0], np.c_[before[:, 0, :31], np.full(32, -1)])
    assert (lines[:, 1, 0] == -2).all()
