// Asm for Blackwell in a helper that no kernel calls. It has to build for sm_90 after `ptxgen migrate` too.
__device__ inline void four_rows(unsigned dst, const void* map, int col, int4 r, unsigned bar, unsigned long long hint) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.mbarrier::complete_tx::bytes.L2::cache_hint"
               " [%0], [%1, {%2, %3, %4, %5, %6}], [%7], %8;"
               :: "r"(dst), "l"(map), "r"(col), "r"(r.x), "r"(r.y), "r"(r.z), "r"(r.w), "r"(bar), "l"(hint) : "memory");
}
__global__ void unrelated(int* p) { *p = 1; }
