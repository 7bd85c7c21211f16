# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cos
summary: Approximates the cosine.
manual: floating-point-instructions-cos
description: |
  The absolute error is at most 2^-20.5 for angles up to 2 pi in magnitude, and 2^-14.7 up to 100 pi.
effect: pure
operands:
  d: out f32 -- The cosine.
  a: f32 -- The angle in radians; with `.ftz`, a subnormal counts as zero.
variants:
  - syntax: cos.approx{.ftz}.f32 d, a
reference: |
  assume(abs(a) <= 314 or isinf(a) or isnan(a))
  d = cos(a)
  tolerance = 2 ** (-20.5 if abs(a) <= 6.2831 else -14.7)
cases:
  - {in: {a: 0}, out: {d: 1}}
  - {in: {a: inf}, out: {d: nan}}
pitfalls:
  - Beyond 100 pi there is no error bound. Reduce a large angle first, such as that of a rotary position embedding.
example: |
  __device__ float width(float radius, float angle) {
    return radius * ptxgen::cos_approx_ftz(angle);
  }
