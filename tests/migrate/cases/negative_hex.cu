__global__ void k(unsigned* o, unsigned* in, int c) {
  long long x;
  asm("add.s64 %0, %1, -0x80000000;" : "=l"(x) : "l"(5ll));
  *(long long*)o = x;
}
