// Each kernel has a twin of the same name in Python. One block of 128 threads reads words 0 to 4095 of `memory`, and
// writes from word 4096 on.
#include <ptxgen/atom.cuh>
#include <ptxgen/cp_async_bulk.cuh>
#include <ptxgen/fence.cuh>
#include <ptxgen/fma.cuh>
#include <ptxgen/guarded/ld.cuh>
#include <ptxgen/ldmatrix.cuh>
#include <ptxgen/matrix_descriptor.cuh>
#include <ptxgen/mbarrier_arrive.cuh>
#include <ptxgen/mbarrier_init.cuh>
#include <ptxgen/mbarrier_try_wait.cuh>
#include <ptxgen/mma.cuh>
#include <ptxgen/red.cuh>
#include <ptxgen/st.cuh>
#include <ptxgen/wgmma_commit_group.cuh>
#include <ptxgen/wgmma_fence.cuh>
#include <ptxgen/wgmma_mma_async/wgmma_mma_async_f32_f16_f16.cuh>
#include <ptxgen/wgmma_wait_group.cuh>

namespace ptx = ptxgen;

extern "C" __global__ void atomics(int* memory) {
  const int thread = threadIdx.x, value = memory[thread];
  int* out = memory + 4096;
  ptx::red(ptx::sem_relaxed, ptx::scope_gpu, ptx::space_global, ptx::op_add, out + (value & 3), value);
  ptx::red(ptx::sem_relaxed, ptx::scope_gpu, ptx::space_global, ptx::op_min, out + 4, value);
  if (value > 0) ptx::red(ptx::sem_release, ptx::scope_cta, ptx::space_global, ptx::op_xor_op, out + 5, value);
  out[256 + thread] = ptx::atom(ptx::space_global, ptx::op_exch, out + 128 + thread, value);
  out[384 + thread] = ptx::atom(ptx::space_global, ptx::op_cas, out + 128 + thread, value | 1, thread);
}

extern "C" __global__ void guarded_loads(int* memory) {
  const int thread = threadIdx.x, value = memory[thread];
  memory[4096 + thread] = ptx::guarded::ld(value > 0, ptx::space_global, memory + 128 + thread);
  memory[4224 + thread] = ptx::guarded::ld(ptx::guarded::or_else(value < 0, 7), ptx::space_global, memory + thread);
}

extern "C" __global__ void pairs(int* memory) {
  for (int word = threadIdx.x; word < 512; word += 128) {
    const unsigned halves = memory[word], twos = 0x40004000;
    memory[4096 + word] = ptx::fma_rn_relu_f16x2(halves, twos, unsigned(memory[512 + word]));
  }
}

// Copies 16 KiB to the tile, and waits for them.
__device__ void fetch(int* tile, unsigned long long* barrier, const int* memory) {
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(barrier, 1);
    ptx::fence_proxy_async();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, barrier, 16384);
    ptx::cp_async_bulk(ptx::space_shared, ptx::space_global, tile, memory, 16384, barrier);
  }
  __syncthreads();
  ptx::mbarrier_wait_parity(barrier, 0);
}

extern "C" __global__ void bulk_copy(int* memory) {
  __shared__ __align__(1024) int tile[4096];
  __shared__ unsigned long long barrier;
  fetch(tile, &barrier, memory);
  memory[4096 + threadIdx.x] = tile[4095 - 31 * threadIdx.x];
}

extern "C" __global__ void mma(int* memory) {
  __shared__ __align__(1024) int tile[4096];
  __shared__ unsigned long long barrier;
  fetch(tile, &barrier, memory);
  unsigned a[4], b[2];
  ptx::ldmatrix_m8n8(ptx::space_shared, a, tile + 4 * threadIdx.x);
  ptx::ldmatrix_m8n8_trans(ptx::space_shared, b, tile + 512 + 4 * threadIdx.x);
  float sums[4], start[4] = {1, 2, 3, 4};
  ptx::mma_m16n8k16_row_col_f32_f16_f16_f32(sums, a, b, start);
  ptx::st(ptx::space_global, reinterpret_cast<float*>(memory) + 4096 + 4 * threadIdx.x, sums);
}

extern "C" __global__ void wgmma(int* memory) {
  __shared__ __align__(1024) int tile[4096];
  __shared__ unsigned long long barrier;
  fetch(tile, &barrier, memory);
  auto a = ptx::matrix_descriptor::k_major<ptx::swizzle::bytes128>(ptx::to_shared(tile));
  auto b = ptx::matrix_descriptor::k_major<ptx::swizzle::bytes128>(ptx::to_shared(tile + 2048));
  float sums[4] = {};
  ptx::wgmma_fence(sums);
  for (int step = 0; step < 4; ++step) {
    ptx::wgmma_mma_async_f32_f16_f16(sums, a, b, true);
    a = a.advanced(32), b = b.advanced(32);
  }
  ptx::wgmma_commit_group();
  ptx::wgmma_wait_group<0>(sums);
  ptx::st(ptx::space_global, reinterpret_cast<float*>(memory) + 4096 + 4 * threadIdx.x, sums);
}
