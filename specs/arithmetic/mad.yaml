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
pitfalls:
  - The `.hi` forms add `c` after dropping the low half, which is not the high half of `a * b + c`.
example: |
  __device__ long long offset(int row, int pitch, long long base) {
    return ptxgen::mad_wide(row, pitch, base);
  }
