__global__ void k(unsigned* o, unsigned* in, int c) {
  float x = *(float*)in, y = 0;
  unsigned t0, t1;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(t0));
  for (int i = 0; i < c; i++) asm volatile("fma.rn.f32 %0, %1, %1, %1;" : "=f"(y) : "f"(x));
  asm volatile("mov.u32 %0, %%clock;" : "=r"(t1));
  o[0] = t1 - t0; o[1] = __float_as_uint(y);
}
