enum State : unsigned { Idle, Busy };
__global__ void k(unsigned* o, unsigned* in, int c) {
  State s;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(s) : "l"(in) : "memory");
  o[0] = s;
}
