// Tests a prime with Fermat's little theorem: each thread raises its own base to the power p, and must get it back.
//
//   nvcc -std=c++17 -I"$(ptxgen --include-dir)" -arch=sm_80 montgomery.cu
#include <cstring>

#include "check.cuh"
#include "montgomery.cuh"

using montgomery::Modulus;
using montgomery::Number;

// Any number below p is the Montgomery form of some other, so the bases need no conversion.
__global__ void raise_to_modulus(Number* numbers, Modulus modulus) {
  const Number base = numbers[threadIdx.x];
  Number power = base; // for the exponent's highest bit
  for (int bit = 254; bit >= 0; --bit) {
    power = montgomery::multiply(power, power, modulus);
    if (modulus.value.limb[bit / 32] >> bit % 32 & 1) power = montgomery::multiply(power, base, modulus);
  }
  numbers[threadIdx.x] = power;
}

int main() {
  // 2^256 - 2^32 - 977, the prime of the curve secp256k1
  Modulus modulus = {{{0xfffffc2f, 0xfffffffe, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u}}, 1};
  // Each of Newton's steps doubles the number of correct bits.
  for (int step = 0; step < 5; ++step) modulus.factor *= 2 + modulus.value.limb[0] * modulus.factor;

  constexpr int count = 128;
  Number *device, bases[count], powers[count];
  unsigned seed = 1;
  for (Number& base : bases)
    for (unsigned& limb : base.limb) limb = seed = seed * 1664525 + 1013904223;
  CHECK(cudaMalloc(&device, sizeof bases));
  CHECK(cudaMemcpy(device, bases, sizeof bases, cudaMemcpyHostToDevice));
  raise_to_modulus<<<1, count>>>(device, modulus);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(powers, device, sizeof powers, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += std::memcmp(&powers[i], &bases[i], sizeof(Number)) != 0;
  std::printf("%d of %d powers wrong\n", wrong, count);
  return wrong != 0;
}
