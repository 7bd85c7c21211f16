// Runs the Hopper GEMM of gemm.cuh, and checks every element on the host.
//
//   nvcc -std=c++17 -O2 -I"$(ptxgen --include-dir)" -gencode arch=compute_90a,code=sm_90a gemm.cu
#include "gemm.cuh"
#include "gemm_check.cuh"

int main() {
  return gemm::check(gemm::multiply, 2304, 2048, 320); // more tiles than SMs, a short last band, and a ring that wraps
}
