# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: slct
summary: Chooses one of two values by the sign of a third.
manual: comparison-and-selection-instructions-slct
effect: pure
modifiers:
  dtype: b16 b32 b64
  ctype: s32 f32
rules:
  ftz: ctype=f32
operands:
  d: out <dtype> -- The chosen value.
  a: exact <dtype> -- The value for `c >= 0`, which holds for -0.0 and, with `.ftz`, for every subnormal.
  b: exact <dtype> -- The value for a negative `c` or NaN.
  c: <ctype> -- The value whose sign decides.
variants:
  - syntax: slct{.ftz}.<dtype>.<ctype> d, a, b, c
reference: d = a if (flush(c, ctype) if ftz else c) >= 0 else b
cases:
  - {if: ctype=f32, in: {a: 1, b: 2, c: -0.0}, out: {d: 1}}
  - {if: ctype=f32, in: {a: 1, b: 2, c: nan}, out: {d: 2}}
example: |
  __device__ float leaky_relu(float x) {
    return ptxgen::slct_b32_f32(x, 0.01f * x, x);
  }
