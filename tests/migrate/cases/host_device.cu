#define BOTH __host__ __device__ inline
BOTH float quick_inverse(float x) {
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}
__global__ void k(float* p) { *p = quick_inverse(*p); }
