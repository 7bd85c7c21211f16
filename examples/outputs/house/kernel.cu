#include <acme/ptx.h>

// Launch with one block. Each thread mixes in its neighbour's value, once all of them have arrived.
__global__ void mix(uint32_t* values, uint32_t key)
{
  __shared__ uint32_t staged[1024];
  __shared__ uint64_t barrier;
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(&barrier));
  if (threadIdx.x == 0) acme::ptx::mbarrier_init_shared_b64(address, blockDim.x);
  __syncthreads();

  staged[threadIdx.x] = values[threadIdx.x];
  uint64_t state;
  acme::ptx::mbarrier_arrive_shared_b64(state, address);
  for (uint32_t done = 0; !done;) acme::ptx::mbarrier_try_wait_shared_cta_b64(done, address, state);

  const uint32_t neighbour = staged[(threadIdx.x + 1) % blockDim.x];
  acme::ptx::lop3_b32<0x96>(values[threadIdx.x], staged[threadIdx.x], neighbour, key); // 0x96 is a ^ b ^ c
}
