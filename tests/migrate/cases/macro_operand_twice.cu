#define NEXT (n++)
__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned n = 3, x;
  asm("mul.lo.u32 %0, %1, %1;" : "=r"(x) : "r"(NEXT));
  o[0] = x; o[1] = n;
}
