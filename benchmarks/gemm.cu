// The example GEMM beside cuBLAS, on normally distributed bf16 data. Run it with benchmarks/gemm.sh.
#include <cublas_v2.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "../examples/gemm.cuh"

using gemm::bf16;

template <class Work>
float milliseconds(Work work) {
  constexpr int launches = 10;
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  work();
  CHECK(cudaEventRecord(start));
  for (int i = 0; i < launches; ++i) work();
  CHECK(cudaEventRecord(stop));
  CHECK(cudaEventSynchronize(stop));
  float elapsed;
  CHECK(cudaEventElapsedTime(&elapsed, start, stop));
  return elapsed / launches;
}

float median(std::vector<float> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

bool compare(cublasHandle_t cublas, int size) {
  const size_t count = size_t(size) * size, bytes = count * sizeof(bf16);
  std::mt19937 random;
  std::normal_distribution<float> normal;
  std::vector<bf16> host(2 * count);
  for (bf16& value : host) value = normal(random);
  bf16* a;
  CHECK(cudaMalloc(&a, 4 * bytes));
  CHECK(cudaMemcpy(a, host.data(), 2 * bytes, cudaMemcpyHostToDevice));
  bf16 *b = a + count, *ours = b + count, *theirs = ours + count;

  const float one = 1, zero = 0;
  std::vector<float> our_times, their_times;
  for (int round = 0; round < 15; ++round) { // in turns, so that both see the same clocks
    our_times.push_back(milliseconds([&] { gemm::multiply(a, b, ours, size, size, size); }));
    their_times.push_back(milliseconds([&] {
      CHECK(cublasGemmEx(cublas, CUBLAS_OP_T, CUBLAS_OP_N, size, size, size, &one, b, CUDA_R_16BF, size, a, CUDA_R_16BF,
                         size, &zero, theirs, CUDA_R_16BF, size, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    }));
  }

  CHECK(cudaMemcpy(host.data(), ours, 2 * bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(a));
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) { // another order of summation may round to the next bf16
    const float got = host[i], expected = host[count + i];
    wrong += !(std::fabs(got - expected) <= std::fabs(expected) / 128 + 0.01f);
  }
  const double tera = 2e-9 * size * size * size, our_speed = tera / median(our_times), their_speed = tera / median(their_times);
  std::printf("%d^3: ptxgen %.0f TFLOP/s, cuBLAS %.0f TFLOP/s, ratio %.2f, %zu elements differ\n", size, our_speed,
              their_speed, our_speed / their_speed, wrong);
  return wrong == 0;
}

int main() {
  cudaDeviceProp device;
  cublasHandle_t cublas;
  CHECK(cudaGetDeviceProperties(&device, 0));
  CHECK(cublasCreate(&cublas));
  std::printf("%s\n", device.name);
  const bool small = compare(cublas, 4096), large = compare(cublas, 8192);
  return !(small && large);
}
