#include <stdint.h>
inline uint32_t round_up(uint32_t x) { return (x + 31) & ~31u; }
#ifdef __CUDACC__
__device__ inline uint32_t lane() { uint32_t r; asm("mov.u32 %0, %%laneid;" : "=r"(r)); return r; }
#endif
