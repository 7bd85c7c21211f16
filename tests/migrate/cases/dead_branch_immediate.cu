template <int Bytes> __device__ void fetch(unsigned to, const void* from) {
  if (Bytes == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" :: "r"(to), "l"(from), "n"(Bytes) : "memory");
  else asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" :: "r"(to), "l"(from), "n"(Bytes) : "memory");
}
__global__ void k(const void* g) { __shared__ uint4 s; fetch<8>(__cvta_generic_to_shared(&s), g); }
