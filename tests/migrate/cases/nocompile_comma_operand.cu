__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned n = 0, x;
  asm("add.u32 %0, %1, 1;" : "=r"(x) : "r"(n++, n));
  o[0] = x;
}
