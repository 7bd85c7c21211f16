// The word uint32_t in this comment declares nothing.
__global__ void k(unsigned* o, int c) { asm("max.u32 %0, %1, 5;" : "=r"(o[0]) : "r"(c)); }
