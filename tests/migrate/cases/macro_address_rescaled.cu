#define AT(i) bytes + i
__global__ void k(unsigned* o, unsigned* in, int c) {
  const char* bytes = (const char*)in;
  unsigned x;
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(x) : "l"(AT(16)) : "memory");
  o[0] = x;
}
