// A warp sums its values with shuffles, and finds the negative ones with a ballot.
//
//   nvcc -std=c++17 -I"$(ptxgen --include-dir)" -arch=sm_80 warp_reduce.cu
#include <ptxgen/get_sreg.cuh>
#include <ptxgen/shfl_sync.cuh>
#include <ptxgen/vote_sync.cuh>

#include "check.cuh"

namespace ptx = ptxgen;

struct Lane {
  float value, sum;
  unsigned negative;
};

__global__ void reduce(Lane* lanes) {
  constexpr unsigned everyone = 0xffffffff;
  Lane& lane = lanes[ptx::get_sreg_laneid()];
  float sum = lane.value;
  for (unsigned step = 16; step > 0; step /= 2) sum += ptx::shfl_sync_bfly(sum, step, 31, everyone);
  lane.sum = sum;
  lane.negative = ptx::vote_sync_ballot(lane.value < 0, everyone);
}

int main() {
  Lane *device, host[32] = {};
  float sum = 0;
  unsigned negative = 0;
  for (int i = 0; i < 32; ++i) {
    host[i].value = (i % 3 ? 0.25f : -0.5f) * (i + 1); // quarters add up exactly in any order
    sum += host[i].value;
    negative |= unsigned(i % 3 == 0) << i;
  }
  CHECK(cudaMalloc(&device, sizeof host));
  CHECK(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
  reduce<<<1, 32>>>(device);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (const Lane& lane : host) wrong += lane.sum != sum || lane.negative != negative;
  std::printf("%d of 32 lanes wrong\n", wrong);
  return wrong != 0;
}
