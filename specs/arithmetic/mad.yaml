# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mad
summary: Multiplies two values and adds a third.
manual:
  - integer-arithmetic-instructions-mad
  - floating-point-instructions-mad
description: |
  For integers, `c` is added to the low half of the product (`.lo`), to its high half (`.hi`) or to all of it
  (`.wide`). For floats, `mad` is another name for `fma`.
header: alone
effect: pure
operands:
  d: out <dtype> -- The result.
  a: <type> -- One factor.
  b: <type> -- The other factor.
  c: <dtype> -- What is added to the product.
variants:
  - syntax: mad.<mode>{.sat}.<type> d, a, b, c
    group: integer
    signless: mode=lo
    modifiers: {mode: lo hi wide, type: u16 u32 u64 s16 s32 s64}
    let:
      dtype: {mode!=wide: <type>, type=u16: u32, type=s16: s32, type=u32: u64, type=s32: s64, else: <type>}
    rules:
      mode=wide: type<64
      sat: mode=hi and type=s32
    reference: |
      d = (a * b >> bits(a) if mode == "hi" else a * b) + c
      if sat: d = saturate(d, type)
    operands:
      x: local b32[2]
      y: local b32[2]
      middle: local b64
      other: local b64
      high: local b64
      negative: local pred
      widened: local b32
    workarounds:
      # ptxas does not see through this `prmt`, which changes no bit.
      widened_upper_half: |
        mad.<mode>.<type> widened, a, b, c;
        prmt.b32 d, widened, 0, 0x3210;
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
        add.<type> d, high, c;
  - syntax: mad.<rnd>{.ftz}{.sat}.<type> d, a, b, c
    group: float
    modifiers: {rnd: rn rz rm rp, type: f32 f64}
    let: {dtype: <type>}
    rules:
      ftz or sat: type=f32
    inputs: |
      if draw(0, 7) == 0: c = -a * b  # leaves only the error of the rounded product
    reference: |
      if ftz: a, b, c = flush(a, type), flush(b, type), flush(c, type)
      d = rounded(a * b + c, type, rnd, ftz)
      if sat: d = min(d, 1) if d > 0 else 0
cases:
  - {if: type=s32 and mode=lo, in: {a: -3, b: 4, c: 5}, out: {d: -7}}
hazards:
  widened_upper_half:
    harm: miscompiled
    rare: true
    if: mode=wide and type=u16|s16
    problem: Where a short is loaded and multiplied by a constant 1, and the upper half of that word is taken, ptxas
      gives the lower half.
    instead: Compute the upper half from the narrow value.
  wide_carry_chain:
    harm: miscompiled
    rare: true
    if: type=u64|s64 and mode=hi
    releases: ..12.8
    problem: Where ptxas saves registers by computing a 64-bit product twice, it may take the wrong half of it, so that one
      limb of a long multiplication is wrong.
    instead: Use limbs of 32 bits, or build with CUDA 12.9 or later.
pitfalls:
  - The `.hi` forms add `c` after dropping the low half, which is not the high half of `a * b + c`.
example: |
  __device__ long long offset(int row, int pitch, long long base) {
    return ptxgen::mad_wide(row, pitch, base);
  }
