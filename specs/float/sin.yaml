# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: sin
summary: Approximates the sine.
manual: floating-point-instructions-sin
description: |
  The absolute error is at most 2^-20.5 for angles up to 2 pi in magnitude, and 2^-14.7 up to 100 pi.
effect: pure
operands:
  d: out f32 -- The sine.
  a: f32 -- The angle in radians; with `.ftz`, a subnormal counts as zero.
variants:
  - syntax: sin.approx{.ftz}.f32 d, a
reference: |
  assume(abs(a) <= 314 or isinf(a) or isnan(a))
  d = sin(a)
  tolerance = 2 ** (-20.5 if abs(a) <= 6.2831 else -14.7)
cases:
  - {in: {a: 0}, out: {d: 0}}
  - {in: {a: inf}, out: {d: nan}}
pitfalls:
  - Beyond 100 pi there is no error bound. Reduce a large angle first, such as that of a rotary position embedding.
example: |
  __device__ float height(float radius, float angle) {
    return radius * ptxgen::sin_approx_ftz(angle);
  }
