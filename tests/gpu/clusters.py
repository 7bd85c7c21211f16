"""CUDA that the tests of barriers and asynchronous copies share."""

_HEADERS = """
    barrier_cluster createpolicy fence get_sreg mapa mbarrier_arrive mbarrier_init mbarrier_test_wait
"""

_HELPERS = """
using namespace ptxgen;
using u32 = unsigned;
using u64 = unsigned long long;

#define PAIR extern "C" __global__ void __cluster_dims__(2, 1, 1)

__device__ u32 rank() { return get_sreg_cluster_ctarank(); }
__device__ u64 policy() { return createpolicy_fractional_L2_evict_first(); }

// The object's twin in the other block of a pair.
template <class Type>
__device__ cluster_address<Type> other(Type* object) { return mapa(space_cluster, object, rank() ^ 1); }

// Also orders ordinary accesses before later bulk copies.
__device__ void meet() {
  fence_proxy_async();
  barrier_cluster_arrive();
  barrier_cluster_wait();
}

// The first phase of each block's barrier will complete when `bytes` have arrived there.
__device__ void expect(u64* barrier, u32 bytes) {
  if (threadIdx.x == 0) {
    mbarrier_init(barrier, 1);
    mbarrier_arrive_expect_tx(barrier, bytes);
  }
  meet();
}

// Traps where a wrong byte count would otherwise hang the GPU.
__device__ void await(u64* barrier) {
  for (int tries = 0; !mbarrier_test_wait_parity(sem_acquire, scope_cluster, barrier, 0); ++tries)
    if (tries > 1 << 22) __trap();
}

template <class Type>
__device__ void copy(Type* to, const Type* from, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i];
}
"""


def source(headers, kernels):
    includes = "".join(f"#include <ptxgen/{name}.cuh>\n" for name in (_HEADERS + headers).split())
    return includes + _HELPERS + kernels


def hinted(function, arguments, hint):
    """A call, with or without an eviction policy."""
    return f"{function}_L2_cache_hint({arguments}, policy())" if hint else f"{function}({arguments})"
