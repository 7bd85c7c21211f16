__device__ __forceinline__ void tile(void* acc, const unsigned* a, const unsigned* b) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
      : "+r"(((unsigned*)acc)[0]), "+r"(((unsigned*)acc)[1])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
constexpr int N = 96;
__global__ void sweep(const uint4* in, unsigned* out, int rounds) {
  unsigned acc[N][2] = {};
  for (int r = 0; r < rounds; ++r) {
    uint4 v = in[r * 32 + threadIdx.x % 32];
    unsigned a[4] = {v.x, v.y, v.z, v.w};
    for (int i = 0; i < N; ++i) {
      unsigned b[2] = {v.x + i, v.y};
      tile(acc[i], a, b); tile(acc[i], a, a); tile(acc[i], a, a + 2); tile(acc[i], a, a + 1);
    }
  }
#pragma unroll
  for (int i = 0; i < N; ++i) out[threadIdx.x * N + i] = acc[i][0] ^ acc[i][1];
}
