__device__ unsigned next(unsigned& s) { return s = s * 3 + 1; }
__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned s = 1, x;
  asm("sub.u32 %0, %2, %1;" : "=r"(x) : "r"(next(s)), "r"(next(s)));
  o[0] = x;
}
