// A whole program for CUDA or HIP that uses the grid barrier through both of its host owners.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define RUNTIME(name) hip##name
#else
#define RUNTIME(name) cuda##name
#endif

#include <ptxgen/compat/cub.cuh>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define EXPECT(condition) ((condition) ? void() : (std::printf("line %d: %s\n", __LINE__, #condition), std::exit(1)))

namespace portable = ptxgen::portable;
using Owner = portable::grid_barrier_owner;

// Each round moves every block's number one block down.
template <class Sync>
__device__ void rotate(Sync sync, unsigned* ring, unsigned rounds) {
  const unsigned blocks = gridDim.x * gridDim.y * gridDim.z, block = portable::row_major_block_id();
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned next = ring[(block + 1) % blocks];
    sync();
    if (threadIdx.x == blockDim.x - 1) ring[block] = next;
    sync();
  }
}

__global__ void plain(portable::grid_barrier barrier, unsigned* ring, unsigned rounds) {
  rotate([=] { barrier.sync(); }, ring, rounds);
}

__global__ void as_in_cub(ptxgen::cub::GridBarrier barrier, unsigned* ring, unsigned rounds) {
  rotate([=] { barrier.Sync(); }, ring, rounds);
}

#ifndef __HIP__
__global__ void __cluster_dims__(8) clustered(portable::grid_barrier barrier, unsigned* ring, unsigned rounds) {
  rotate([=] { barrier.sync(); }, ring, rounds);
}
#endif

template <class Barrier>
void check(void (*kernel)(Barrier, unsigned*, unsigned), Barrier barrier, dim3 grid, unsigned threads, size_t shared = 0) {
  const unsigned blocks = grid.x * grid.y * grid.z, rounds = 101;
  std::vector<unsigned> ring(blocks);
  for (unsigned n = 0; n < blocks; ++n) ring[n] = n;
  unsigned* copy = nullptr;
  EXPECT(RUNTIME(Malloc)(&copy, 4 * blocks) == Owner::success);
  EXPECT(RUNTIME(Memcpy)(copy, ring.data(), 4 * blocks, RUNTIME(MemcpyHostToDevice)) == Owner::success);
  kernel<<<grid, threads, shared>>>(barrier, copy, rounds);
  EXPECT(RUNTIME(Memcpy)(ring.data(), copy, 4 * blocks, RUNTIME(MemcpyDeviceToHost)) == Owner::success);
  EXPECT(RUNTIME(Free)(copy) == Owner::success);
  for (unsigned n = 0; n < blocks; ++n) EXPECT(ring[n] == (n + rounds) % blocks);
}

// The largest grid that the owner accepts must run, and one more block must be refused.
void check_limit(void (*kernel)(portable::grid_barrier, unsigned*, unsigned), unsigned threads, size_t shared) {
  Owner owner;
  int most = 0;
  EXPECT(Owner::max_blocks(most, kernel, threads, shared) == Owner::success && most > 0);
  EXPECT(owner.setup(kernel, most + 1, threads, shared) == RUNTIME(ErrorCooperativeLaunchTooLarge));
  EXPECT(owner.setup(kernel, most, threads, shared) == Owner::success);
  check(kernel, owner.handle(), most, threads, shared);
  EXPECT(owner.reset() == Owner::success);
  check(kernel, owner.handle(), dim3(8, 2, 3), threads, shared);
}

int main() {
  check_limit(plain, 256, 0);
  check_limit(plain, 32, 0);
  check_limit(plain, 64, 40000);
#ifndef __HIP__
  check_limit(clustered, 1024, 0);
#endif
  ptxgen::cub::GridBarrierLifetime lifetime;
  EXPECT(lifetime.Setup(24) == Owner::success);
  check<ptxgen::cub::GridBarrier>(as_in_cub, lifetime, 24, 128);
  EXPECT(lifetime.HostReset() == Owner::success);
  EXPECT(lifetime.Setup(as_in_cub, dim3(1000, 1000), 128) == Owner::too_large);
  EXPECT(lifetime.Setup(as_in_cub, 1, 2048) == Owner::invalid_shape);
  EXPECT(lifetime.Setup(as_in_cub, dim3(2, 3, 4), 128) == Owner::success);
  check<ptxgen::cub::GridBarrier>(as_in_cub, lifetime, dim3(2, 3, 4), 128);
  std::puts("passed");
}
