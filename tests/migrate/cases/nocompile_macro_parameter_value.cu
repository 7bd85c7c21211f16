#define LD64(value, p) asm volatile("ld.global.u64 %0, [%1];" : "=l"(value) : "l"(p) : "memory")
__global__ void k(unsigned* o, unsigned* in, int c) {
  unsigned long long x;
  LD64(x, in);
  o[0] = x;
}
