__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned x = 1, y = 2;
  if (c)
    asm volatile("mov.b32 %0, %0; mov.b32 %1, %1;" : "+r"(x), "+r"(y));
  o[0] = x + y;
}
