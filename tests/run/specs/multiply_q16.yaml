format: 1
instruction: multiply_q16
summary: Multiplies two numbers with 16 fraction bits.
effect: pure
operands:
  d: out s32
  a: s32
  b: s32
  low: local u32
  high: local u32
variants:
  - syntax: |
      mul.lo.s32 low, a, b;
      mul.hi.s32 high, a, b;
      shf.r.clamp.b32 d, low, high, 16;
reference: d = a * b >> 16
