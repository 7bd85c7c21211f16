__device__ __forceinline__ void test(int c) { asm volatile("setp.ne.u32 q, %0, 0;" :: "r"(c)); }
__device__ __forceinline__ void inc(unsigned& x) { asm volatile("@q add.u32 %0, %0, 1;" : "+r"(x)); }
__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned x = 4;
  asm volatile(".reg .pred q;");
  test(c);
  inc(x);
  o[0] = x;
}
