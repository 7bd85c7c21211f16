// The shortest asm that we found for the multiplication of examples/montgomery.cuh. The carry stays in the flag from
// one statement to the next, and no carry is computed that cannot occur.
#pragma once

#include "montgomery.cuh"

namespace by_hand {

using montgomery::limbs, montgomery::Modulus, montgomery::Number;

// sum[0..7] = products of x[0], x[2], x[4] and x[6] with y
__device__ __forceinline__ void products(unsigned* sum, const unsigned* x, unsigned y) {
#pragma unroll
  for (int i = 0; i < limbs; i += 2)
    asm("mul.lo.u32 %0, %2, %3; mul.hi.u32 %1, %2, %3;" : "=r"(sum[i]), "=r"(sum[i + 1]) : "r"(x[i]), "r"(y));
  sum[limbs] = 0;
}

// sum[0..8] += the same
__device__ __forceinline__ void add_products(unsigned* sum, const unsigned* x, unsigned y) {
  asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
               : "+r"(sum[0]), "+r"(sum[1]) : "r"(x[0]), "r"(y));
#pragma unroll
  for (int i = 2; i < limbs; i += 2)
    asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                 : "+r"(sum[i]), "+r"(sum[i + 1]) : "r"(x[i]), "r"(y));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(sum[limbs]));
}

// On entry, `odd` holds the even sum of the row before.
__device__ __forceinline__ void row(unsigned* even, unsigned* odd, const unsigned* x, unsigned y) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(even[0]) : "r"(odd[1]));
#pragma unroll
  for (int i = 0; i < limbs - 2; i += 2)
    asm volatile("madc.lo.cc.u32 %0, %2, %3, %4; madc.hi.cc.u32 %1, %2, %3, %5;"
                 : "=r"(odd[i]), "=r"(odd[i + 1]) : "r"(x[i + 1]), "r"(y), "r"(odd[i + 2]), "r"(odd[i + 3]));
  asm volatile("madc.lo.cc.u32 %0, %2, %3, %4; madc.hi.u32 %1, %2, %3, 0;"
               : "=r"(odd[limbs - 2]), "=r"(odd[limbs - 1]) : "r"(x[limbs - 1]), "r"(y), "r"(odd[limbs]));
  odd[limbs] = 0;
  add_products(even, x, y);
}

__device__ __forceinline__ void reduce(unsigned* even, unsigned* odd, const Modulus& modulus) {
  const unsigned multiple = even[0] * modulus.factor;
  add_products(odd, modulus.value.limb + 1, multiple);
  add_products(even, modulus.value.limb, multiple);
}

__device__ __forceinline__ Number multiply(const Number& a, const Number& b, const Modulus& modulus) {
  unsigned sums[2][limbs + 1];
  products(sums[0], a.limb, b.limb[0]);
  products(sums[1], a.limb + 1, b.limb[0]);
  reduce(sums[0], sums[1], modulus);
#pragma unroll
  for (int i = 1; i < limbs; ++i) {
    row(sums[i % 2], sums[1 - i % 2], a.limb, b.limb[i]);
    reduce(sums[i % 2], sums[1 - i % 2], modulus);
  }

  unsigned *total = sums[0], *rest = sums[1] + 1, reduced[limbs], too_small;
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(total[0]) : "r"(rest[0]));
#pragma unroll
  for (int i = 1; i < limbs; ++i) asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(total[i]) : "r"(rest[i]));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(total[limbs]));
  asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(reduced[0]) : "r"(total[0]), "r"(modulus.value.limb[0]));
#pragma unroll
  for (int i = 1; i < limbs; ++i)
    asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(reduced[i]) : "r"(total[i]), "r"(modulus.value.limb[i]));
  asm volatile("subc.u32 %0, %1, 0;" : "=r"(too_small) : "r"(total[limbs]));
  Number result;
  for (int i = 0; i < limbs; ++i) result.limb[i] = too_small ? total[i] : reduced[i];
  return result;
}

} // namespace by_hand
