// Times the portable grid barrier beside cooperative_groups' grid sync. grid_barrier.py builds and runs it.
#include <ptxgen/portable/grid_barrier_owner.cuh>

#include <cooperative_groups.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

using ptxgen::portable::grid_barrier;
using ptxgen::portable::grid_barrier_owner;

constexpr int threads = 256, rounds = 5000, samples = 9;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(2);
}

// With Exchange, each block also writes a word before every barrier and reads a neighbour's after it.
template <bool Ours, bool Exchange>
__global__ void __launch_bounds__(threads) kernel(grid_barrier barrier, unsigned* board, int count) {
  const auto grid = cooperative_groups::this_grid();
  const unsigned neighbour = (blockIdx.x + 1) % gridDim.x;
  for (int round = 0; round < count; ++round) {
    unsigned* const half = board + round % 2 * gridDim.x;
    if (Exchange && threadIdx.x == 0) half[blockIdx.x] = round;
    if constexpr (Ours) barrier.sync();
    else grid.sync();
    if (Exchange && half[neighbour] != round) __trap();
  }
}

using Kernel = void (*)(grid_barrier, unsigned*, int);

double nanoseconds(Kernel function, int blocks, grid_barrier barrier, unsigned* board) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  int count = rounds;
  void* arguments[] = {&barrier, &board, &count};
  check(cudaEventRecord(start));
  check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(function), blocks, threads, arguments));
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return 1e6 * milliseconds / rounds;
}

/// Prints one row, and tells whether ptxgen's median is at most the peer's.
bool compare(const char* work, Kernel ours, Kernel peer, int blocks, unsigned* board) {
  // The counter's address picks its L2 slice, and that changes the time. So each sample has a counter of its own.
  std::vector<grid_barrier_owner> owners(samples);
  std::vector<double> our_times, peer_times;
  for (auto& owner : owners) {
    const cudaError_t error = owner.setup(ours, blocks, threads);
    if (error == grid_barrier_owner::too_large) {
      std::printf("%-9s %6d  more blocks than this GPU holds\n", work, blocks);
      return true;
    }
    check(error);
    our_times.push_back(nanoseconds(ours, blocks, owner.handle(), board));
    peer_times.push_back(nanoseconds(peer, blocks, owner.handle(), board));
  }
  std::sort(our_times.begin(), our_times.end());
  std::sort(peer_times.begin(), peer_times.end());
  const double ratio = our_times[samples / 2] / peer_times[samples / 2];
  std::printf("%-9s %6d", work, blocks);
  for (const auto& times : {our_times, peer_times}) {
    std::printf("  %5.0f (%5.0f to %5.0f)", times[samples / 2], times.front(), times.back());
  }
  std::printf("  %5.2f\n", ratio);
  return ratio <= 1;
}

int main() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s, nvcc %d.%d, %d threads a block; ns per barrier, median (and range) of %d launches of %d\n", device.name,
              __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, threads, samples, rounds);
  std::printf("%-9s %6s  %-22s  %-22s  ratio\n", "work", "blocks", "ptxgen", "cooperative_groups");
  unsigned* board = nullptr;
  check(cudaMalloc(&board, 2 * 1056 * sizeof(unsigned)));
  bool met = true;
  for (int blocks : {132, 264, 528, 1056}) met &= compare("none", kernel<true, false>, kernel<false, false>, blocks, board);
  for (int blocks : {132, 264, 528, 1056}) met &= compare("exchange", kernel<true, true>, kernel<false, true>, blocks, board);
  check(cudaFree(board));
  return met ? 0 : 1;
}
