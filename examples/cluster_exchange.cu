// Each block of a cluster sends a number to its neighbour, and a barrier counts both the arrivals and the bytes.
//
//   nvcc -std=c++17 -I"$(ptxgen --include-dir)" -arch=sm_90 cluster_exchange.cu
#include <ptxgen/ptx.cuh>

#include "check.cuh"

namespace ptx = ptxgen;

constexpr unsigned blocks = 4;

__global__ void __cluster_dims__(blocks) exchange(unsigned* received) {
  __shared__ ptx::uint64_t barrier;
  __shared__ unsigned inbox[2]; // from this block, and from the one before it
  const unsigned rank = blockIdx.x, next = (rank + 1) % blocks;

  ptx::mbarrier_init(&barrier, 2);
  ptx::barrier_cluster_arrive(); // no block may use a barrier before its owner has set it up
  ptx::barrier_cluster_wait();

  // Arrive on this block's barrier and on the neighbour's, announcing four bytes to each.
  const auto own_barrier = ptx::mapa(ptx::space_cluster, &barrier, rank);
  const auto next_barrier = ptx::mapa(ptx::space_cluster, &barrier, next);
  ptx::mbarrier_arrive_expect_tx(&barrier, sizeof(unsigned));
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, next_barrier, sizeof(unsigned));
  ptx::st_async(ptx::mapa(ptx::space_cluster, &inbox[0], rank), 100 + rank, own_barrier);
  ptx::st_async(ptx::mapa(ptx::space_cluster, &inbox[1], next), 200 + rank, next_barrier);

  // The phase ends after two arrivals and eight bytes. A real kernel would wait without a bound.
  bool done = false;
  for (int tries = 0; tries < 100000 && !done; ++tries)
    done = ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &barrier, 0);
  received[2 * rank] = done ? inbox[0] : 0;
  received[2 * rank + 1] = done ? inbox[1] : 0;

  ptx::barrier_cluster_arrive(); // no block may exit while another still writes to it
  ptx::barrier_cluster_wait();
}

int main() {
  unsigned *device, host[2 * blocks];
  CHECK(cudaMalloc(&device, sizeof host));
  exchange<<<blocks, 1>>>(device);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (unsigned rank = 0; rank < blocks; ++rank)
    wrong += host[2 * rank] != 100 + rank || host[2 * rank + 1] != 200 + (rank + blocks - 1) % blocks;
  std::printf("%d of %u blocks wrong\n", wrong, blocks);
  return wrong != 0;
}
