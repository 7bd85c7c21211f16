#define BFLY(d, s, a, b) asm("sub.u32 %0, %2, %3; add.u32 %1, %2, %3;" : "=&r"(d), "=r"(s) : "r"(a), "r"(b))
__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned in2 = 3, in3 = 10, x, y;
  BFLY(x, y, in3, in2);
  o[0] = x; o[1] = y;
}
