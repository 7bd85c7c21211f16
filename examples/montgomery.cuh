// Montgomery multiplication of 256-bit numbers, for any odd modulus, with no asm of its own.
#pragma once

#include <ptxgen/add_cc.cuh>
#include <ptxgen/mad_cc.cuh>
#include <ptxgen/madc.cuh>
#include <ptxgen/sub_cc.cuh>

namespace montgomery {

constexpr int limbs = 8;

/// The least significant limb comes first.
struct alignas(16) Number {
  unsigned limb[limbs];
};

struct Modulus {
  Number value;
  unsigned factor; // -1 / value, modulo 2^32
};

/// Every second limb of a number. The 64-bit products of these with one limb lie side by side, so one carry chain adds
/// them all.
struct Half {
  unsigned limb[limbs / 2];

  __device__ Half(const Number& number, int first) {
    for (int i = 0; i < limbs / 2; ++i) limb[i] = number.limb[first + 2 * i];
  }
};

/// A sum of such products, with a limb for the carries out of it.
struct Sum {
  unsigned limb[limbs], top;

  __device__ void add(const Half& half, unsigned factor) {
    top = ptxgen::mad_wide_cc_chain(limb, half.limb, factor, limb, top);
  }
};

/// `a * b / 2^256` modulo the modulus, which both factors must be less than.
__device__ inline Number multiply(const Number& a, const Number& b, const Modulus& modulus) {
  const Half a_even(a, 0), a_odd(a, 1), modulus_even(modulus.value, 0), modulus_odd(modulus.value, 1);

  // The running total is `even + odd * 2^32`.
  Sum even = {}, odd = {};
#pragma unroll
  for (int row = 0; row < limbs; ++row) {
    if (row == 0) {
      // A chain that cannot carry out has its result dropped, which saves an instruction.
      ptxgen::mad_wide_cc_chain(odd.limb, a_odd.limb, b.limb[0], odd.limb);
      ptxgen::mad_wide_cc_chain(even.limb, a_even.limb, b.limb[0], even.limb);
    } else {
      // The lowest limb is now 0. Dropping it makes the odd sum the even one, and the even one from its third limb on
      // the odd one. Its second limb is left over, and goes into the lowest limb of the new even sum.
      const Sum before = even;
      even = odd;
      odd = {};
      for (int i = 2; i < limbs; ++i) odd.limb[i - 2] = before.limb[i];
      odd.limb[limbs - 2] = before.top;
      ptxgen::add_madc_wide_cc_chain(even.limb[0], before.limb[1], odd.limb, a_odd.limb, b.limb[row], odd.limb);
      even.add(a_even, b.limb[row]);
    }
    // Adds the multiple of the modulus that makes the lowest limb 0.
    const unsigned multiple = even.limb[0] * modulus.factor;
    odd.add(modulus_odd, multiple);
    even.add(modulus_even, multiple);
  }

  // Without its lowest limb, the total is less than twice the modulus. It may need a ninth limb.
  unsigned total[limbs + 1] = {}, term[limbs + 1] = {}, reduced[limbs + 1] = {};
  for (int i = 0; i < limbs; ++i) {
    total[i] = i + 1 < limbs ? even.limb[i + 1] : even.top;
    term[i] = odd.limb[i];
    reduced[i] = modulus.value.limb[i];
  }
  term[limbs] = odd.top;
  ptxgen::add_cc_chain(total, total, term);
  const bool too_small = ptxgen::sub_cc_chain(reduced, total, reduced) != 0;
  Number result;
  for (int i = 0; i < limbs; ++i) result.limb[i] = too_small ? total[i] : reduced[i];
  return result;
}

} // namespace montgomery
