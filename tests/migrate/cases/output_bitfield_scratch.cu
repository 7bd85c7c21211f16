__global__ void k(unsigned* o, unsigned* in, int c) {
  struct { unsigned u : 4; } b{1};
  asm("add.u32 %0, %1, 30; shr.u32 %0, %0, 2;" : "=r"(b.u) : "r"(10));
  o[0] = b.u;
}
