// Eight rows of a long multiplication, with the even and the odd limbs' sums kept apart: 64 products in each kernel.
#include <ptxgen/mad_cc.cuh>
struct ByHand {
  static __device__ __forceinline__ void row(unsigned (&sum)[8], const unsigned* x, unsigned y) {
    asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                 : "+r"(sum[0]), "+r"(sum[1]) : "r"(x[0]), "r"(y));
    for (int i = 2; i < 8; i += 2)
      asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+r"(sum[i]), "+r"(sum[i + 1]) : "r"(x[i]), "r"(y));
  }
};
struct Wrapped {
  static __device__ __forceinline__ void row(unsigned (&sum)[8], const unsigned* x, unsigned y) {
    ptxgen::mad_wide_cc_chain(sum, {x[0], x[2], x[4], x[6]}, y, sum);
  }
};
template <class Way>
__device__ __forceinline__ void rows(unsigned* io, const unsigned* a) {
  unsigned even[8], odd[8], x[8];
  for (int i = 0; i < 8; ++i) even[i] = io[i], odd[i] = 0, x[i] = a[i];
#pragma unroll
  for (int row = 0; row < 8; ++row) Way::row(even, x, a[8 + row]), Way::row(odd, x + 1, a[8 + row]);
  for (int i = 0; i < 8; ++i) io[i] = even[i] ^ odd[i];
}
extern "C" __global__ void by_hand(unsigned* io, const unsigned* a) { rows<ByHand>(io, a); }
extern "C" __global__ void wrapped(unsigned* io, const unsigned* a) { rows<Wrapped>(io, a); }
