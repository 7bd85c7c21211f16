__global__ void k(unsigned* o, unsigned* in, int c) {
  float r;
  asm("{ .reg .b32 t; mov.f32 t, 1.5; add.f32 %0, t, t; }" : "=f"(r));
  *(float*)o = r;
}
