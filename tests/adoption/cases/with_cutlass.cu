// CUTLASS, CuTe and every ptxgen header in one file. Each pair of kernels does the same through the two libraries.
#include <cute/tensor.hpp>
#include <cute/arch/copy_sm75.hpp>
#include <cute/arch/copy_sm90_tma.hpp>
#include <cute/arch/mma_sm80.hpp>
#include <cutlass/arch/barrier.h>
#include <cutlass/arch/memory_sm80.h>
#include <cutlass/arch/mma_sm80.h>
#include <cutlass/gemm/device/gemm.h>

#include <ptxgen/all.cuh>

using namespace cute;
using Sums = cutlass::Array<float, 4>;
template <int Count> using Halves = cutlass::Array<half_t, Count>;

extern "C" __global__ void arrays_cutlass(Sums* sums, const Halves<8>* a, const Halves<4>* b) {
  using namespace cutlass;
  using Mma = arch::Mma<gemm::GemmShape<16, 8, 16>, 32, half_t, cutlass::layout::RowMajor, half_t,
                        cutlass::layout::ColumnMajor, float, cutlass::layout::RowMajor, arch::OpMultiplyAdd>;
  Sums d = *sums;
  const Halves<8> a_held = *a;
  const Halves<4> b_held = *b;
  arch::cp_async_wait<2>();
  Mma{}(d, a_held, b_held, d);
  *sums = d;
}

extern "C" __global__ void arrays_ptxgen(Sums* sums, const Halves<8>* a, const Halves<4>* b) {
  Sums d = *sums;
  const Halves<8> a_held = *a;
  const Halves<4> b_held = *b;
  ptxgen::cp_async_wait_group(Int<2>{});
  ptxgen::mma_m16n8k16_row_col_f32_f16_f16_f32(d, a_held, b_held, d);
  *sums = d;
}

// Fragments out of CuTe tensors in registers.
template <class Step>
__device__ void steps(float* out, uint2 b, Step step) {
  extern __shared__ uint4 rows[][32];
  auto a = make_tensor<half_t>(Shape<_8, _2>{});
  auto d = make_tensor<float>(Shape<_4, _2>{});
  clear(d);
  CUTE_UNROLL
  for (int k = 0; k < 2; ++k) step(&d(0, k), &a(0, k), b, reinterpret_cast<const uint128_t&>(rows[k][threadIdx.x]));
  CUTE_UNROLL
  for (int i = 0; i < 8; ++i) out[i] = d(i);
}

extern "C" __global__ void tensors_cutlass(float* out, uint2 b) {
  steps(out, b, [](float* d, half_t* halves, uint2 b, const uint128_t& row) {
    auto* a = reinterpret_cast<uint32_t*>(halves);
    SM75_U32x4_LDSM_N::copy(row, a[0], a[1], a[2], a[3]);
    SM80_16x8x16_F32F16F16F32_TN::fma(d[0], d[1], d[2], d[3], a[0], a[1], a[2], a[3], b.x, b.y, d[0], d[1], d[2], d[3]);
  });
}

extern "C" __global__ void tensors_ptxgen(float* out, uint2 b) {
  steps(out, b, [](float* d, half_t* a, uint2 b, const uint128_t& row) {
    ptxgen::ldmatrix_m8n8(ptxgen::space_shared, ptxgen::slice<8>(a), &row);
    ptxgen::mma_m16n8k16_row_col_f32_f16_f16_f32(d, ptxgen::slice<8>(a), b, d);
  });
}

// CUTLASS's barriers and cache hints are operands as they are.
using Barrier = cutlass::arch::ClusterTransactionBarrier;

extern "C" __global__ void copies_cutlass(const void* map, int column, Barrier* barrier) {
  __shared__ alignas(128) char tile[128];
  barrier->arrive_and_expect_tx(sizeof tile);
  SM90_TMA_LOAD_1D::copy(map, reinterpret_cast<uint64_t*>(barrier), uint64_t(TMA::CacheHintSm90::EVICT_FIRST), tile, column);
}

extern "C" __global__ void copies_ptxgen(const void* map, int column, Barrier* barrier) {
  __shared__ alignas(128) char tile[128];
  ptxgen::mbarrier_arrive_expect_tx(barrier, sizeof tile);
  ptxgen::cp_async_bulk_tensor_L2_cache_hint(
    ptxgen::space_cluster, ptxgen::space_global, tile, map, {column}, barrier, TMA::CacheHintSm90::EVICT_FIRST);
}
