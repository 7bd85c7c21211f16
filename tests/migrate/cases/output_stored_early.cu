__global__ void k(unsigned* o, unsigned* in, int c) {
  asm volatile("ld.global.u32 %0, [%2+4]; ld.global.u32 %1, [%2];" : "=&r"(o[0]), "=r"(o[1]) : "l"(o) : "memory");
}
