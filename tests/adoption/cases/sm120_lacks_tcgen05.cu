// No sm_120 target has this instruction, so no -gencode flag can help.
#include <ptxgen/tcgen05_fence.cuh>
__global__ void order_tensor_memory() { ptxgen::tcgen05_fence_before_thread_sync(); }
