# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: madc
summary: Adds a value and the carry flag to one half of a product; with `.cc`, writes the flag anew.
manual: extended-precision-arithmetic-instructions-madc
header: alone
requires:
  type=u64|s64: ptx 4.3
operands:
  d: out u32[n] -- The sum, least significant limb first. It may be `c`.
  a: u32[n / 2] -- Every second limb of the long factor.
  b: u32 -- The factor of one limb.
  c: u32[n] -- The number to add.
  top: u32 = 0 -- The limb above those of `c`.
  new_top: out u32 -- `top` plus the carry out of the last limb.
modifiers:
  n: 2 4 6 8 10 12 16
variants:
  - syntax: madc.<half>{.cc}.<type> d, a, b, c
    effect: stateful
    carry_flag: {cc: inout, always: in}
    modifiers: {half: lo hi, type: u32 s32 u64 s64}
    signless: half=lo
    operands:
      d: out <type> -- The sum, wrapped.
      a: <type> -- The first factor.
      b: <type> -- The second factor.
      c: <type> -- The value to add.
      x: local b32[2]
      y: local b32[2]
      middle: local b64
      other: local b64
      high: local b64
      negative: local pred
    workarounds:
      # The upper half of the product from four narrow ones. For a negative factor, the other one is then taken off.
      wide_carry_chain: |
        mov.b64 {x[0], x[1]}, a;
        mov.b64 {y[0], y[1]}, b;
        mul.wide.u32 middle, x[0], y[0];
        shr.u64 middle, middle, 32;
        mad.wide.u32 middle, x[1], y[0], middle;
        and.b64 other, middle, 0xFFFFFFFF;
        mad.wide.u32 other, x[0], y[1], other;
        shr.u64 middle, middle, 32;
        shr.u64 other, other, 32;
        add.u64 high, middle, other;
        mad.wide.u32 high, x[1], y[1], high;
        setp.lt.<type> negative, a, 0;
        @negative sub.u64 high, high, b;
        setp.lt.<type> negative, b, 0;
        @negative sub.u64 high, high, a;
        addc{.cc}.<type> d, high, c;
  - syntax: |
      add.cc.u32 unused, carry_in, -1;
      for i in 0..n/2-1: madc.lo.cc.u32 d[2*i], a[i], b, c[2*i];
      then: madc.hi.cc.u32 d[2*i+1], a[i], b, c[2*i+1];
      addc.u32 new_top, top, 0;
    summary: Is `mad_wide_cc_chain` with a carry into the lowest limb.
    label: carry
    effect: pure
    call: madc_wide_cc_chain(d, a, b, c, carry_in, top)
    operands:
      carry_in: u32 -- The carry into the lowest limb. Any value but 0 counts as 1.
      unused: local u32
    inputs: |
      if draw(0, 1): carry_in = 0
    reference: |
      total = join([c, top], 32) + join(a, 64) * b + (carry_in != 0)
      d = split(total, 32, count(c))
      new_top = total >> 32 * count(c)
  - syntax: |
      add.cc.u32 low, low, term;
      for i in 0..n/2-1: madc.lo.cc.u32 d[2*i], a[i], b, c[2*i];
      then: madc.hi.cc.u32 d[2*i+1], a[i], b, c[2*i+1];
      addc.u32 new_top, top, 0;
    summary: Is `mad_wide_cc_chain` after an addition in the limb below, whose carry goes into the lowest limb.
    label: low
    effect: pure
    call: add_madc_wide_cc_chain(low, term, d, a, b, c, top)
    operands:
      low: inout u32 -- The limb below those of `c`.
      term: u32 -- What to add to `low`.
    reference: |
      total = join([low, c, top], 32) + term + (join(a, 64) * b << 32)
      low = total
      d = split(total >> 32, 32, count(c))
      new_top = total >> 32 * (count(c) + 1)
exceptions:
  - ptxas: allows-older-ptx
    if: type=u64|s64 and not cc
    releases: ..12.9
    reason: ptxas checks the version of the 64-bit forms only where they write the flag.
hazards:
  wide_carry_chain:
    harm: miscompiled
    if: type=u64|s64 and half=hi
    releases: ..12.8
    problem: Where ptxas saves registers by computing a 64-bit product twice, it may take the wrong half of it, so that one
      limb of a long multiplication is wrong.
    instead: Use limbs of 32 bits, or build with CUDA 12.9 or later.
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `mad_cc_chain`.
example: |
  // Follows `mad_lo_cc(a, b, low)`.
  __device__ __forceinline__ unsigned high_limb(unsigned a, unsigned b, unsigned high) {
    return ptxgen::madc_hi(a, b, high);
  }
