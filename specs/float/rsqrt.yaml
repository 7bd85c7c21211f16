# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: rsqrt
summary: Approximates the reciprocal of the square root.
manual:
  - floating-point-instructions-rsqrt
  - floating-point-instructions-rsqrt-approx-ftz-f64
description: |
  For a float, the relative error is at most 2^-22.9. A zero gives the infinity of its sign, and a negative value NaN.
effect: pure
modifiers:
  type: f32 f64
operands:
  d: out <type> -- `1 / sqrt(a)`.
  a: <type> -- The value; with `.ftz`, a subnormal counts as zero.
requires:
  ftz and type=f64: ptx 4.0
variants:
  - syntax: rsqrt.approx{.ftz}.<type> d, a
reference: |
  if ftz: a = flush(a, type)
  d = 1 / sqrt(a)
  tolerance = d * 2 ** (-19 if ftz and type == "f64" else -22.9)
cases:
  - {in: {a: 0}, out: {d: inf}}
pitfalls:
  - For a double, `.ftz` changes more than subnormals. That form reads and writes the upper 32 bits alone, so only about
    20 bits are right, while the form without it is a slower routine in software.
example: |
  __device__ float norm_scale(float variance) {
    return ptxgen::rsqrt_approx_ftz(variance + 1e-5f);
  }
