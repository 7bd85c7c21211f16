# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mad.cc
summary: Adds a value to one half of a product, and writes the carry flag.
manual: extended-precision-arithmetic-instructions-mad-cc
header: alone
requires:
  type=u64|s64: ptx 4.3
variants:
  - syntax: mad.<half>.cc.<type> d, a, b, c
    effect: stateful
    carry_flag: out
    modifiers: {half: lo hi, type: u32 s32 u64 s64}
    signless: half=lo
    call: mad_<half>_cc(...)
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
    reference: d = (a * b >> bits(a) if half == "hi" else a * b) + c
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
        add.cc.<type> d, high, c;
  - syntax: |
      mad.lo.cc.<type> d[0], a[0], b, d[0];
      for i in 1..n-1: madc.lo.cc.<type> d[i], a[i], b, d[i];
      addc.<type> top, 0, 0;
      mad.hi.cc.<type> d[1], a[0], b, d[1];
      for i in 2..n-1: madc.hi.cc.<type> d[i], a[i-1], b, d[i];
      madc.hi.<type> top, a[n-1], b, top;
    summary: Adds `a * b` to `d` in one asm statement, which is one row of a long multiplication.
    effect: pure
    modifiers: {type: u32 u64, n: 2 3 4 5 6 8 12}
    call: mad_cc_chain(d, a, b)
    operands:
      d: inout <type>[n] -- The accumulator, least significant limb first.
      a: <type>[n] -- The long factor.
      b: <type> -- The factor of one limb.
      top: out <type> -- The limb of the result above those of `d`.
      x: local u32[2 * n]
      y: local u32[2]
      s: local u32[2 * n + 2]
    reference: |
      total = join(d, bits(a)) + join(a, bits(a)) * b
      d = split(total, bits(a), count(a))
      top = total >> bits(a) * count(a)
    workarounds:
      # The same in limbs of 32 bits, as one row for each half of `b`.
      wide_carry_chain: |
        mov.b64 {y[0], y[1]}, b;
        for i in 0..n-1: mov.b64 {x[2*i], x[2*i+1]}, a[i];
        for i in 0..n-1: mov.b64 {s[2*i], s[2*i+1]}, d[i];
        mad.lo.cc.u32 s[0], x[0], y[0], s[0];
        for i in 1..2*n-1: madc.lo.cc.u32 s[i], x[i], y[0], s[i];
        addc.u32 s[2*n], 0, 0;
        mad.hi.cc.u32 s[1], x[0], y[0], s[1];
        for i in 1..2*n-1: madc.hi.cc.u32 s[i+1], x[i], y[0], s[i+1];
        mad.lo.cc.u32 s[1], x[0], y[1], s[1];
        for i in 1..2*n-1: madc.lo.cc.u32 s[i+1], x[i], y[1], s[i+1];
        addc.u32 s[2*n+1], 0, 0;
        mad.hi.cc.u32 s[2], x[0], y[1], s[2];
        for i in 1..2*n-1: madc.hi.cc.u32 s[i+2], x[i], y[1], s[i+2];
        for i in 0..n-1: mov.b64 d[i], {s[2*i], s[2*i+1]};
        mov.b64 top, {s[2*n], s[2*n+1]};
  - syntax: |
      mad.lo.cc.u32 d[0], a[0], b, c[0];
      madc.hi.cc.u32 d[1], a[0], b, c[1];
      for i in 1..n/2-1: madc.lo.cc.u32 d[2*i], a[i], b, c[2*i];
      then: madc.hi.cc.u32 d[2*i+1], a[i], b, c[2*i+1];
      addc.u32 new_top, top, 0;
    summary: Adds each whole product `a[i] * b` to limbs `2i` and `2i + 1` of `c`, in one asm statement. Each product
      with its carries is one `IMAD.WIDE`.
    label: wide
    effect: pure
    modifiers: {n: 2 4 6 8 10 12 16}
    call: mad_wide_cc_chain(d, a, b, c, top)
    operands:
      d: out u32[n] -- The sum, least significant limb first. It may be `c`.
      a: u32[n / 2] -- Every second limb of the long factor.
      b: u32 -- The factor of one limb.
      c: u32[n] -- The number to add.
      top: u32 = 0 -- The limb above those of `c`.
      new_top: out u32 -- `top` plus the carry out of the last limb.
    reference: |
      total = join([c, top], 32) + join(a, 64) * b
      d = split(total, 32, count(c))
      new_top = total >> 32 * count(c)
cases:
  - {if: type=u32 and n=2, in: {d: [1, 0], a: [2, 0x80000000], b: 4}, out: {d: [9, 0], top: 2}}
hazards:
  wide_carry_chain:
    harm: miscompiled
    if: type=u64|s64 and half!=lo
    releases: ..12.8
    problem: Where ptxas saves registers by computing a 64-bit product twice, it may take the wrong half of it, so that one
      limb of a long multiplication is wrong.
    instead: Use limbs of 32 bits, or build with CUDA 12.9 or later.
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `mad_cc_chain`.
example: |
  __device__ unsigned add_multiple(unsigned (&sum)[8], const unsigned (&modulus)[8], unsigned factor) {
    return ptxgen::mad_cc_chain(sum, modulus, factor);
  }
