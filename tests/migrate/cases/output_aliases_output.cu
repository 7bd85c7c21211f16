__device__ void bump(unsigned& a, unsigned& b) { asm("add.u32 %0, %0, 1; add.u32 %1, %1, 10;" : "+r"(a), "+r"(b)); }
__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned x = 6;
  bump(x, x);
  o[0] = x;
}
