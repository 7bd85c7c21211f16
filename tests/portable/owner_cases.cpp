// The barrier's host owners against a fake CUDA runtime, in which any one call can be made to fail.
#include <cuda_runtime_api.h>

#include <ptxgen/compat/cub.cuh>

#include <cassert>
#include <cstdlib>
#include <cstring>
#include <set>
#include <utility>

using Owner = ptxgen::portable::grid_barrier_owner;

static int calls_until_failure = -1, current_device = 0, cluster_width = 0;
static std::set<void*> live;
static cudaStream_t cleared_on;

#define MAY_FAIL if (calls_until_failure-- == 0) return cudaErrorUnknown

extern "C" {
cudaError_t cudaGetDevice(int* device) { MAY_FAIL; *device = current_device; return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { MAY_FAIL; return cudaSuccess; }
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  MAY_FAIL;
  assert(which == cudaDevAttrMultiProcessorCount);
  *value = 10;
  return cudaSuccess;
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  MAY_FAIL;
  attributes->maxThreadsPerBlock = 512;
  attributes->requiredClusterWidth = cluster_width;
  attributes->requiredClusterHeight = attributes->requiredClusterDepth = cluster_width > 0;
  return cudaSuccess;
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void*, int threads, size_t shared) {
  MAY_FAIL;
  *blocks = shared ? static_cast<int>(1000 / shared) : 1024 / threads;
  return cudaSuccess;
}
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void*, const cudaLaunchConfig_t*) {
  MAY_FAIL;
  *clusters = 9;
  return cudaSuccess;
}
cudaError_t cudaMalloc(void** storage, size_t size) {
  MAY_FAIL;
  live.insert(*storage = std::memset(std::malloc(size), 0xff, size));
  return cudaSuccess;
}
cudaError_t cudaFree(void* storage) {
  assert(live.erase(storage) == 1);
  std::free(storage);
  MAY_FAIL;
  return cudaSuccess;
}
cudaError_t cudaMemsetAsync(void* storage, int value, size_t size, cudaStream_t stream) {
  MAY_FAIL;
  std::memset(storage, value, size);
  cleared_on = stream;
  return cudaSuccess;
}
}

static void kernel(int) {}

static void refuses_what_does_not_fit() {
  Owner owner;
  assert(owner.setup(kernel, 41, 256) == cudaErrorCooperativeLaunchTooLarge && live.empty());
  assert(owner.setup(kernel, dim3(2, 3, 7), dim3(8, 8, 4)) == Owner::too_large);
  assert(owner.setup(kernel, dim3(1u << 31, 1u << 31, 4), 1) == Owner::too_large);
  assert(owner.setup(kernel, 21, 32, 500) == Owner::too_large && owner.setup(kernel, 1, 32, 2000) == Owner::too_large);
  assert(owner.setup(kernel, dim3(4, 0, 1), 32) == cudaErrorInvalidConfiguration);
  assert(owner.setup(kernel, 1, 0) == Owner::invalid_shape && owner.setup(kernel, 1, 513) == Owner::invalid_shape);
  assert(owner.setup(kernel, dim3(2, 4, 5), dim3(8, 8, 4)) == cudaSuccess && owner.setup(kernel, 20, 32, 500) == cudaSuccess);
  cluster_width = 4;
  assert(owner.setup(kernel, 40, 256) == Owner::too_large && owner.setup(kernel, 36, 256) == cudaSuccess);
}

static void passes_on_each_error() {
  for (int failing = 0; failing < 9; ++failing) {
    Owner owner;
    cluster_width = 4;
    calls_until_failure = failing;
    assert(owner.setup(kernel, 4, 32) == cudaErrorUnknown && live.empty() && !owner.handle().storage());
    assert(owner.setup(kernel, 4, 32) == cudaSuccess);
    calls_until_failure = 0;
    assert(owner.reset() == cudaErrorUnknown);
    calls_until_failure = 0;
    assert(owner.release() == cudaErrorUnknown);
  }
}

static void owns_one_zeroed_allocation() {
  Owner first, second;
  assert(first.reset() == cudaSuccess && first.release() == cudaSuccess);
  assert(first.allocate() == cudaSuccess && second.allocate() == cudaSuccess);
  const auto bytes = static_cast<unsigned char*>(first.handle().storage());
  for (size_t n = 0; n < ptxgen::portable::grid_barrier::storage_bytes; ++n) assert(bytes[n] == 0);
  bytes[0] = 1;
  assert(first.allocate() == cudaSuccess && first.handle().storage() == bytes && bytes[0] == 1);
  assert(first.reset(cudaStreamPerThread) == cudaSuccess && bytes[0] == 0 && cleared_on == cudaStreamPerThread);
  second = std::move(first);
  Owner third(std::move(second));
  assert(live.size() == 1 && third.handle().storage() == bytes && !first.handle().storage() && !second.handle().storage());
  current_device = 1;
  cleared_on = cudaStreamPerThread;
  assert(third.allocate() == cudaSuccess && live.size() == 1 && cleared_on == nullptr);
}

static void keeps_cubs_names() {
  ptxgen::cub::GridBarrierLifetime lifetime;
  assert(lifetime.Setup(-1) == Owner::invalid_shape && lifetime.Setup(kernel, 41, 256) == Owner::too_large);
  assert(lifetime.Setup(8) == cudaSuccess && lifetime.Setup(30) == cudaSuccess && live.size() == 1);
  assert(lifetime.HostReset() == cudaSuccess && live.empty() && lifetime.Setup(kernel, 40, 256) == cudaSuccess);
}

int main() {
  for (auto test : {refuses_what_does_not_fit, passes_on_each_error, owns_one_zeroed_allocation, keeps_cubs_names}) {
    calls_until_failure = -1, cluster_width = 0;
    test();
    assert(live.empty());
  }
}
