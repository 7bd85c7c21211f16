// Runs the GEMM of gemm.cuh on small whole numbers, whose sums are exact, and checks every element on the host.
//
//   nvcc -std=c++17 -O2 -I"$(ptxgen --include-dir)" -gencode arch=compute_90a,code=sm_90a gemm.cu
#include <random>
#include <vector>

#include "gemm.cuh"

using gemm::bf16;

bf16* upload(const std::vector<int>& values) {
  const std::vector<bf16> rounded(values.begin(), values.end());
  bf16* device;
  CHECK(cudaMalloc(&device, rounded.size() * sizeof(bf16)));
  CHECK(cudaMemcpy(device, rounded.data(), rounded.size() * sizeof(bf16), cudaMemcpyHostToDevice));
  return device;
}

int main() {
  constexpr int m = 2304, n = 2048, k = 320; // more tiles than SMs, a short last band, and a ring that wraps
  std::mt19937 random;
  std::vector<int> a(m * k), b(n * k);
  for (int& value : a) value = int(random() % 7) - 3;
  for (int& value : b) value = int(random() % 7) - 3;

  bf16* product = upload(std::vector<int>(m * n, 9999));
  gemm::multiply(upload(a), upload(b), product, m, n, k);
  std::vector<bf16> c(m * n);
  CHECK(cudaMemcpy(c.data(), product, c.size() * sizeof(bf16), cudaMemcpyDeviceToHost));

  int wrong = 0;
  for (int row = 0; row < m; ++row)
    for (int column = 0; column < n; ++column) {
      int sum = 0;
      for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[column * k + i];
      wrong += float(c[row * n + column]) != float(bf16(float(sum)));
    }
  std::printf("%d of %d elements wrong\n", wrong, m * n);
  return wrong != 0;
}
