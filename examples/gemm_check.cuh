// Runs a GEMM on small whole numbers, whose sums are exact, and checks every element on the host.
#pragma once

#include <random>
#include <vector>

#include "check.cuh"
#include "tensor_map.cuh"

namespace gemm {

inline bf16* upload(const std::vector<int>& values) {
  const std::vector<bf16> rounded(values.begin(), values.end());
  bf16* device;
  CHECK(cudaMalloc(&device, rounded.size() * sizeof(bf16)));
  CHECK(cudaMemcpy(device, rounded.data(), rounded.size() * sizeof(bf16), cudaMemcpyHostToDevice));
  return device;
}

using Multiply = void(const bf16* a, const bf16* b, bf16* c, int m, int n, int k);

/// Prints how many elements are wrong, and returns the program's exit status.
inline int check(Multiply multiply, int m, int n, int k) {
  std::mt19937 random;
  std::vector<int> a(m * k), b(n * k);
  for (int& value : a) value = int(random() % 7) - 3;
  for (int& value : b) value = int(random() % 7) - 3;

  bf16* product = upload(std::vector<int>(m * n, 9999));
  multiply(upload(a), upload(b), product, m, n, k);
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

} // namespace gemm
