#include <ptxgen/cp_async_bulk_tensor.cuh>
#ifndef WHERE
#define WHERE space_cluster
#endif
__global__ void fetch(const void* map, int x, int y) {
  __shared__ alignas(128) float box[256];
  __shared__ ptxgen::uint64_t landed;
  const int at[2] = {x, y};
  ptxgen::cp_async_bulk_tensor(ptxgen::WHERE, ptxgen::space_global, box, map, at, &landed);
}
