# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: lg2
summary: Approximates the base-2 logarithm.
manual: floating-point-instructions-lg2
description: |
  The error is at most 2^-22: absolute for inputs between 0.5 and 2, and relative elsewhere. A zero gives negative
  infinity, and a negative value NaN.
effect: pure
operands:
  d: out f32 -- The logarithm.
  a: f32 -- The value; with `.ftz`, a subnormal counts as zero.
variants:
  - syntax: lg2.approx{.ftz}.f32 d, a
reference: |
  if ftz: a = flush(a, "f32")
  d = log2(a)
  tolerance = max(abs(d), 1) * 2 ** -22
cases:
  - {in: {a: 0}, out: {d: -inf}}
pitfalls:
  - Close to 1 the result is small and the error is not, so this is no way to compute `log1p`.
example: |
  __device__ float natural_log(float x) {
    return ptxgen::lg2_approx_ftz(x) * 0.69314718f;
  }
