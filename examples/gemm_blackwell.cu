// C = A * transpose(B) in bf16 with f32 accumulation, for Blackwell. A is M x K, B is N x K and C is M x N, all
// row-major; M is a multiple of 128, N of 256 and K of 64. This program has been assembled, and has not been run.
//
// Each block computes one 128 x 256 tile of C. One thread keeps a ring of shared-memory stages filled with tensor
// copies. Another multiplies each stage into tensor memory. Then all four warps read the sums and write them to C.
//
//   nvcc -std=c++17 -O2 -I"$(ptxgen --include-dir)" -gencode arch=compute_100a,code=sm_100a gemm_blackwell.cu
#include <ptxgen/cvt.cuh>
#include <ptxgen/ptx.cuh>

#include "gemm_check.cuh"
#include "tensor_map.cuh"

namespace ptx = ptxgen;
using gemm::bf16;

constexpr int tile_m = 128, tile_n = 256, tile_k = 64; // a row of 64 elements is one 128-byte swizzle wide
constexpr int stages = 4, threads = 128;
constexpr unsigned whole_warp = 0xffffffff;

struct Shared {
  struct Stage {
    bf16 a[tile_m * tile_k], b[tile_n * tile_k];
  } stage[stages];
  ptx::uint64_t full[stages];  // the stage's bytes have landed
  ptx::uint64_t empty[stages]; // the multiplies have read the stage
  ptx::uint64_t finished;      // the sums are complete
  ptx::tmem_address sums;      // row r of the tile is lane r, and column c is column c
};

/// A barrier's parity flips each time the ring wraps.
__device__ unsigned parity_of(int step) { return step / stages % 2; }

__device__ void load_tiles(Shared& shared, const CUtensorMap& a, const CUtensorMap& b, int row, int column, int steps) {
  for (int step = 0; step < steps; ++step) {
    Shared::Stage& stage = shared.stage[step % stages];
    ptx::uint64_t* full = &shared.full[step % stages];
    ptx::mbarrier_wait_parity(&shared.empty[step % stages], parity_of(step) ^ 1); // passes at once on the first lap
    ptx::mbarrier_arrive_expect_tx(full, sizeof stage);
    ptx::cp_async_bulk_tensor(ptx::space_shared, ptx::space_global, stage.a, &a, {step * tile_k, row}, full);
    ptx::cp_async_bulk_tensor(ptx::space_shared, ptx::space_global, stage.b, &b, {step * tile_k, column}, full);
  }
}

__device__ void multiply_tiles(Shared& shared, ptx::tmem_address sums, int steps) {
  using D = ptx::tcgen05_instruction_descriptor;
  constexpr auto shape =
    D::make<D::m{tile_m}, D::n{tile_n}, D::d::f32, D::a::bf16, D::b::bf16>(ptx::kind_f16, ptx::cta_group_1);
  using Matrix = ptx::tcgen05_matrix_descriptor;
  constexpr auto swizzle = ptx::tcgen05_swizzle::bytes128; // as in the tensor maps

  for (int step = 0; step < steps; ++step) {
    Shared::Stage& stage = shared.stage[step % stages];
    const Matrix a = Matrix::k_major<swizzle>(ptx::to_shared(stage.a));
    const Matrix b = Matrix::k_major<swizzle>(ptx::to_shared(stage.b));
    ptx::mbarrier_wait_parity(&shared.full[step % stages], parity_of(step));
    ptx::tcgen05_fence_after_thread_sync();
#pragma unroll
    for (int bytes = 0; bytes < tile_k * 2; bytes += 32) { // one multiply takes 16 columns of A and B
      const bool accumulate = step > 0 || bytes > 0;
      ptx::tcgen05_mma(ptx::kind_f16, ptx::cta_group_1, sums, a.advanced(bytes), b.advanced(bytes), shape, accumulate);
    }
    ptx::tcgen05_commit(ptx::cta_group_1, &shared.empty[step % stages]); // arrives once those multiplies are done
  }
  ptx::tcgen05_commit(ptx::cta_group_1, &shared.finished);
}

/// Rounds this thread's row of sums to bf16. A warp can reach only its own quarter of the lanes.
__device__ void store_row(ptx::tmem_address sums, bf16* row) {
  const ptx::tmem_address own_lanes = sums.plus_lanes(threadIdx.x / 32 * 32);
  for (int column = 0; column < tile_n; column += 8) {
    float values[8];
    ptx::tcgen05_ld_32x32b(values, own_lanes.plus_columns(column));
    ptx::tcgen05_wait_ld(values);
    unsigned pairs[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) pairs[i] = ptx::cvt_rn_bf16x2_f32(values[2 * i + 1], values[2 * i]);
    ptx::st(ptx::space_global, reinterpret_cast<unsigned*>(row + column), pairs);
  }
}

/// `__syncthreads()`, for operations on tensor memory too.
__device__ void sync_block() {
  ptx::tcgen05_fence_before_thread_sync();
  __syncthreads();
  ptx::tcgen05_fence_after_thread_sync();
}

__global__ void __launch_bounds__(threads) kernel(
  const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, bf16* c, int n, int k) {
  extern __shared__ __align__(1024) unsigned char memory[]; // a swizzle pattern repeats every 1,024 bytes
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  const int warp = threadIdx.x / 32, row = blockIdx.y * tile_m, column = blockIdx.x * tile_n;

  if (warp == 1) {
    ptx::tcgen05_alloc(ptx::cta_group_1, &shared.sums, tile_n);
    ptx::tcgen05_relinquish_alloc_permit(ptx::cta_group_1);
  } else if (threadIdx.x == 0) {
    for (int stage = 0; stage < stages; ++stage) {
      ptx::mbarrier_init(&shared.full[stage], 1);
      ptx::mbarrier_init(&shared.empty[stage], 1);
    }
    ptx::mbarrier_init(&shared.finished, 1);
    ptx::fence_proxy_async(ptx::space_shared); // the copy engine must see the barriers as they are now
  }
  sync_block();

  const ptx::tmem_address sums = shared.sums;
  if (warp == 0 && ptx::elect_sync(whole_warp)) load_tiles(shared, a, b, row, column, k / tile_k);
  if (warp == 1 && ptx::elect_sync(whole_warp)) multiply_tiles(shared, sums, k / tile_k);
  __syncwarp(); // the other lanes of those warps wait here, and do not spin beside the elected one
  ptx::mbarrier_wait_parity(&shared.finished, 0);
  __syncwarp(); // the lanes of a warp load from tensor memory together
  ptx::tcgen05_fence_after_thread_sync();
  store_row(sums, c + size_t(row + threadIdx.x) * n + column);

  sync_block();
  if (warp == 1) ptx::tcgen05_dealloc(ptx::cta_group_1, sums, tile_n);
}

void multiply(const bf16* a, const bf16* b, bf16* c, int m, int n, int k) {
  CHECK(m % tile_m || n % tile_n || k % tile_k || k == 0 ? cudaErrorInvalidValue : cudaSuccess);
  CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
  kernel<<<dim3(n / tile_n, m / tile_m), threads, sizeof(Shared)>>>(
    gemm::tensor_map(a, m, k, tile_m), gemm::tensor_map(b, n, k, tile_n), c, n, k);
  CHECK(cudaGetLastError());
}

int main() {
  return gemm::check(multiply, 384, 512, 576); // several tiles each way, and a ring that wraps twice
}
