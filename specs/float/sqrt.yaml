# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: sqrt
summary: Takes the square root.
manual: floating-point-instructions-sqrt
description: |
  With a rounding modifier the result is exactly rounded. `.approx` has a relative error of at most 2^-23. The root of
  -0 is -0, and that of any other negative value is NaN.
effect: pure
modifiers:
  rnd: approx rn rz rm rp
  type: f32 f64
operands:
  d: out <type> -- The root.
  a: <type> -- The value; with `.ftz`, a subnormal counts as zero.
rules:
  ftz or rnd=approx: type=f32
variants:
  - syntax: sqrt.<rnd>{.ftz}.<type> d, a
reference: |
  if ftz: a = flush(a, type)
  if rnd == "approx":
    d = sqrt(a)
    tolerance = d * 2 ** -23
  else:
    d = rounded(sqrt(a), type, rnd, ftz)
cases:
  - {if: rnd!=approx, in: {a: 2.25}, out: {d: 1.5}}
  - {in: {a: -1}, out: {d: nan}}
example: |
  __device__ float length(float x, float y) {
    return ptxgen::sqrt_approx_ftz(x * x + y * y);
  }
