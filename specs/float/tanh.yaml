# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: tanh
summary: Approximates the hyperbolic tangent.
manual:
  - floating-point-instructions-tanh
  - half-precision-floating-point-instructions-tanh
description: |
  For a float, the relative error is at most 2^-11. The absolute error is at most 2^-10.987 for `.f16` and 2^-8 for
  `.bf16`.
effect: pure
modifiers:
  type: f32 f16 f16x2 bf16 bf16x2
operands:
  d: out <type> -- The hyperbolic tangent.
  a: <type> -- The value.
requires:
  always: sm_75 ptx 7.0
  type=bf16|bf16x2: sm_90 ptx 7.8
variants:
  - syntax: tanh.approx.<type> d, a
reference: |
  d = tanh(a)
  if type == "f32": tolerance = max(abs(d) * 2 ** -11, ulp(0, type))
  elif type in ("f16", "f16x2"): tolerance = 2 ** -10.987
  else: tolerance = 2 ** -8 * 1.0001  # see the pitfall
cases:
  - {if: type=f32|f16|bf16, in: {a: -inf}, out: {d: -1}}
pitfalls:
  - The float form promises about 11 bits, no more than a half has.
  - On an H100, the `.bf16` error at 0.74609375 in magnitude is above the manual's bound, by less than 0.01%.
example: |
  __device__ float sigmoid(float x) {
    return 0.5f * ptxgen::tanh_approx(0.5f * x) + 0.5f;
  }
