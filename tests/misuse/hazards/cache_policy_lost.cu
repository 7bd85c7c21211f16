#include <ptxgen/cp_async.cuh>
#include <ptxgen/cp_async_wait_all.cuh>
#include <ptxgen/createpolicy.cuh>
__global__ void stream_in(const float4* from, float4* to, int rounds) {
  extern __shared__ float4 ring[];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int part = 0; part < 2; ++part)
      ptxgen::cp_async_cg_L2_cache_hint(ring + round % 3 * 256 + part * 128 + threadIdx.x,
                                        from + round * 256 + part * 128 + threadIdx.x, ptxgen::n32_t<16>{},
                                        ptxgen::createpolicy_fractional_L2_evict_first());
  }
  ptxgen::cp_async_wait_all();
  to[threadIdx.x] = ring[threadIdx.x ^ 1];
}
