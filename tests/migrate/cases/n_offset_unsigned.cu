__global__ void k(unsigned* o, unsigned* in, int c) {
  constexpr unsigned STRIDE = 16;
  unsigned x;
  asm volatile("ld.global.u32 %0, [%1+%2];" : "=r"(x) : "l"(in), "n"(-1 * STRIDE) : "memory");
  o[0] = x;
}
