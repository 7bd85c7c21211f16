// Builds for sm_80, as it does with asm by hand and with cuda::ptx: nothing calls `leader`.
#include <ptxgen/ptx.cuh>
__device__ __forceinline__ bool leader() { return ptxgen::elect_sync(0xffffffffu); }
__global__ void kernel(int* out) { *out = 1; }
