__device__ __forceinline__ uint4 maybe(const uint4* p, bool on) {
  uint4 v;
  asm volatile("{ .reg .pred q; setp.ne.b32 q, %5, 0; @q ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4]; }"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(p), "r"((int)on));
  return v;
}
__global__ void k(const uint4* in, unsigned* out, int n) {
  uint4 t[8];
#pragma unroll
  for (int j = 0; j < 8; ++j) t[j] = maybe(in + j * 32 + threadIdx.x, n > 0);
  unsigned sum = 0;
#pragma unroll
  for (int j = 0; j < 8; ++j) sum += t[j].x * t[j].y + t[j].z * t[j].w;
  if (n > 0) out[threadIdx.x] = sum;
}
