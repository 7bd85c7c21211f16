// Kernels with one mistake each, and some that only look as if they had one. launch.py runs them.
// Every bad value comes from `zero`, which the compiler does not know.
#include <ptxgen/atom.cuh>
#include <ptxgen/bar.cuh>
#include <ptxgen/barrier_cluster.cuh>
#include <ptxgen/cp_async_bulk.cuh>
#include <ptxgen/cp_async_bulk_tensor.cuh>
#include <ptxgen/createpolicy.cuh>
#include <ptxgen/generic/ldmatrix.cuh>
#include <ptxgen/get_sreg.cuh>
#include <ptxgen/guarded/ld.cuh>
#include <ptxgen/mapa.cuh>
#include <ptxgen/mbarrier_arrive.cuh>
#include <ptxgen/mbarrier_init.cuh>
#include <ptxgen/mbarrier_test_wait.cuh>
#include <ptxgen/mbarrier_try_wait.cuh>
#include <ptxgen/movmatrix.cuh>
#include <ptxgen/nanosleep.cuh>
#include <ptxgen/portable/grid_barrier.cuh>
#include <ptxgen/shfl_sync.cuh>

using namespace ptxgen;

#define KERNEL(name) extern "C" __global__ void name(unsigned* data, unsigned zero)

__shared__ uint64_t gate;
alignas(128) __shared__ unsigned tile[256];

__device__ void open_gate(unsigned arrivals) {
  if (threadIdx.x == 0) mbarrier_init(&gate, arrivals);
  __syncthreads();
}

__device__ void spin(uint64_t cycles) {
  for (const uint64_t start = get_sreg_clock64(); get_sreg_clock64() - start < cycles;) {}
}

KERNEL(range) { bar_sync(zero + 17, 64); }
KERNEL(multiple) { cp_async_bulk(space_shared, space_global, tile, data, zero + 100, &gate); }
KERNEL(one_of) { data[0] = mbarrier_try_wait_parity(&gate, zero + 2); }
KERNEL(fraction) { data[0] = unsigned(createpolicy_fractional_L2_evict_last(zero + 1.5f)); }
KERNEL(more_than_the_block) { bar_sync(1, zero + 128); }
KERNEL(space) { mbarrier_init(reinterpret_cast<uint64_t*>(data), 1); }
KERNEL(member) { data[threadIdx.x] = shfl_sync_idx(zero, 0, 31, zero + 0xFFFFFFDF); }
KERNEL(guarded_call) { data[0] = guarded::ld(threadIdx.x == 7, space_global, reinterpret_cast<uint64_t*>(data + 1)); }

KERNEL(alignment) {
  const int at[2] = {0, 0};
  cp_async_bulk_tensor(space_shared, space_global, tile + 16, data, at, &gate);
}

KERNEL(element) {
  const int at[2] = {0, int(zero) - 8};
  cp_async_bulk_tensor(space_global, space_shared, data, at, tile);
}

KERNEL(generic_call) {
  unsigned d[4];
  generic::ldmatrix<generic::shape<8, 8>>(space_shared, d, tile + 4 * threadIdx.x + (threadIdx.x == 9));
  data[0] = d[0];
}

KERNEL(part_of_a_warp) {
  if (threadIdx.x == 3) data[0] = movmatrix_m8n8_trans(zero);
  __syncthreads();
}

extern "C" __global__ void __cluster_dims__(2) remote_atomic(unsigned* data, unsigned zero) {
  barrier_cluster_arrive();
  barrier_cluster_wait();
  data[0] = unsigned(atom(op_max, mapa(&gate, 1 - blockIdx.x % 2), uint64_t(zero)));
  barrier_cluster_arrive();
  barrier_cluster_wait();
}

KERNEL(wrong_bytes) {
  open_gate(1);
  if (threadIdx.x == 0) {
    mbarrier_arrive_expect_tx(&gate, 1024);
    cp_async_bulk(space_shared, space_global, tile, data, 512, &gate);
  }
  mbarrier_wait_parity(&gate, 0);
}

KERNEL(wrong_parity) {
  open_gate(64);
  mbarrier_arrive(&gate);
  mbarrier_wait_parity(&gate, 0);
  while (!mbarrier_try_wait_parity(&gate, 1)) {}
}

KERNEL(missing_arrival) {
  open_gate(65);
  const auto state = mbarrier_arrive(&gate);
  while (!mbarrier_test_wait(&gate, state)) {}
}

KERNEL(long_tries) {
  open_gate(1);
  mbarrier_wait_parity(&gate, 0, 4000000000);
}

KERNEL(missing_block) {
  if (blockIdx.x != 2) portable::grid_barrier(data).sync();
}

// Each round has a try that fails, and together they last longer than the limit.
KERNEL(many_short_waits) {
  open_gate(64);
  for (int round = 0; round < 200; ++round) {
    data[0] = mbarrier_test_wait_parity(&gate, round % 2);
    spin(3000000);
    mbarrier_arrive(&gate);
    mbarrier_wait_parity(&gate, round % 2);
    __syncthreads();
  }
}

// A graph replays this for longer than the limit, and no launch waits.
KERNEL(peek) {
  open_gate(1);
  data[0] = mbarrier_test_wait_parity(&gate, 0);
}

KERNEL(late_lanes) {
  for (int round = 0; round < 100; ++round) {
    if (threadIdx.x % 3 == round % 3) nanosleep(10000);
    data[threadIdx.x] = movmatrix_m8n8_trans(threadIdx.x);
  }
}

KERNEL(guard_is_false) { data[0] = guarded::ld(zero != 0, space_global, reinterpret_cast<uint64_t*>(data + 1)); }

KERNEL(unused_rows) {
  unsigned d[1];
  ldmatrix_m8n8(space_shared, d, threadIdx.x % 32 < 8 ? tile + 4 * threadIdx.x : data + 1);
  data[0] = d[0];
}
