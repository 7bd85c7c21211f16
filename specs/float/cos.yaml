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
pitfalls:
  - Beyond 100 pi there is no error bound. Reduce a large angle first, such as that of a rotary position embedding.
example: |
  __device__ float width(float radius, float angle) {
    return radius * ptxgen::cos_approx_ftz(angle);
  }
