// With -DCASE=1 to 4: the ways in which kernels hold their registers.
#include <cuda/std/array>
#include <ptxgen/ld.cuh>
#include <ptxgen/mma.cuh>
#include <ptxgen/subc.cuh>
#include <ptxgen/sub_cc.cuh>
__global__ void kernel(float* out, const uint4* in) {
  [[maybe_unused]] unsigned a[4] = {1, 2, 3, 4}, b[2] = {5, 6};
#if CASE == 1  // a vector type
  uint4 v = ptxgen::ld(ptxgen::space_global, in);
  float4 d = {};
  ptxgen::mma_m16n8k16_row_col_f32_f16_f16_f32(d, v, b, d);
  *out = d.x;
#elif CASE == 2  // an array class
  cuda::std::array<float, 4> d = {};
  ptxgen::mma_m16n8k16_row_col_f32_f16_f16_f32(d, a, b, d);
  *out = d[0];
#elif CASE == 3  // four registers out of a larger tile; any spelling without a cast will do
  float tile[16] = {};
  ptxgen::mma_m16n8k16_row_col_f32_f16_f16_f32(tile + 4, a, b, tile + 4);
  *out = tile[4];
#elif CASE == 4  // a literal beside an unsigned value
  *out = ptxgen::sub_cc(in->x, in->y) + ptxgen::subc(in->z, 0);
#endif
}
