#include <stdint.h>
#define FIRST(r, a, b) asm volatile("add.cc.u64 %0, %1, %2;" : "=l"(r) : "l"(a), "l"(b) : "memory")
#define LAST(r, a, b) asm volatile("addc.u64 %0, %1, %2;" : "=l"(r) : "l"(a), "l"(b))
__global__ void k(uint64_t* p) { FIRST(p[0], p[2], p[4]); LAST(p[1], p[3], p[5]); }
