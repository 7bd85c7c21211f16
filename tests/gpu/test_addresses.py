"""Address windows, conversions between them, and the stack."""

import numpy as np
import pytest


@pytest.mark.executes("isspacep", "cvta", "getctarank")
def test_address_windows(gpu):
    module = gpu.compile("""
        #include <ptxgen/barrier_cluster.cuh>
        #include <ptxgen/cvta.cuh>
        #include <ptxgen/getctarank.cuh>
        #include <ptxgen/isspacep.cuh>
        #include <ptxgen/mapa.cuh>
        using namespace ptxgen;
        __constant__ int fixed = 14;
        __device__ __noinline__ void windows(const void* p, bool* out) {
          out[0] = isspacep(space_global, p);
          out[1] = isspacep(space_shared, p);
          out[2] = isspacep(space_cluster, p);
          out[3] = isspacep(space_local, p);
          out[4] = isspacep(space_const, p);
        }
        template <class Space>
        __device__ int there_and_back(Space space, const int* p) {
          return *(const int*) cvta(space, cvta_to(space, p));
        }

        extern "C" __global__ void __cluster_dims__(4, 1, 1)
        run(const int* global, bool (*inside)[5][5], int (*out)[9]) {
          __shared__ int shared;
          int local = 13;
          const unsigned block = blockIdx.x, next = (block + 1) % 4;
          shared = 20 + block;
          barrier_cluster_arrive();
          barrier_cluster_wait();
          const int* remote = mapa(&shared, next);
          const int* pointers[] = {global, &shared, remote, &local, &fixed};
          for (int n = 0; n < 5; ++n) windows(pointers[n], inside[block][n]);
          out[block][0] = there_and_back(space_global, global);
          out[block][1] = there_and_back(space_shared, &shared);
          out[block][2] = there_and_back(space_cluster, remote);
          out[block][3] = there_and_back(space_local, &local);
          out[block][4] = there_and_back(space_const, &fixed);
          out[block][5] = getctarank(space_cluster, &shared);
          out[block][6] = getctarank(space_cluster, mapa(space_cluster, &shared, next));
          out[block][7] = getctarank(remote);
          out[block][8] = getctarank_u64(space_cluster, cvta_to(space_cluster, remote));
          barrier_cluster_arrive();
          barrier_cluster_wait();
        }""")
    inside, out = np.zeros((4, 5, 5), bool), np.zeros((4, 9), np.int32)
    module.launch("run", np.array([12], np.int32), inside, out, grid=4, block=1)
    expected = np.eye(5, dtype=bool)
    expected[1, 2] = True  # the block's own shared memory is part of the cluster's
    np.testing.assert_array_equal(inside, [expected] * 4)
    assert out.tolist() == [[12, 20 + n, 20 + (n + 1) % 4, 13, 14, n, *[(n + 1) % 4] * 3] for n in range(4)]


@pytest.mark.executes("alloca", "stacksave", "stackrestore")
def test_stack_memory_is_aligned_apart_and_reused(gpu):
    module = gpu.compile("""
        #include <ptxgen/alloca.cuh>
        #include <ptxgen/cvta.cuh>
        #include <ptxgen/stackrestore.cuh>
        #include <ptxgen/stacksave.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(int count, long long (*out)[4]) {
          const auto mark = stacksave();
          const auto first = alloca_u64<64>(4 * count), second = alloca_u64(4 * count);
          volatile int *a = (int*) cvta(space_local, first), *b = (int*) cvta(space_local, second);
          for (int i = 0; i < count; ++i) a[i] = i * threadIdx.x, b[i] = 1000;
          for (int i = 0; i < count; ++i) out[threadIdx.x][0] += a[i], out[threadIdx.x][1] += b[i];
          stackrestore(mark);
          out[threadIdx.x][2] = first % 64;
          out[threadIdx.x][3] = alloca_u64<64>(4 * count) - first;
        }""")
    out = np.zeros((32, 4), np.int64)
    module.launch("run", np.int32(10), out)
    assert out.tolist() == [[45 * thread, 10_000, 0, 0] for thread in range(32)]
