# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: ex2
summary: Approximates 2 to the power of a value.
manual:
  - floating-point-instructions-ex2
  - half-precision-floating-point-instructions-ex2
description: |
  A float result is within 2 ulp of the rounded power. The relative error is at most 2^-9.9 for `.f16` and 2^-7 for
  `.bf16`. With `.ftz`, a subnormal result becomes 0.
effect: pure
modifiers:
  type: f32 f16 f16x2 bf16 bf16x2
operands:
  d: out <type> -- The power.
  a: <type> -- The exponent.
rules:
  type=f16|f16x2: not ftz
  type=bf16|bf16x2: ftz
requires:
  type=f16|f16x2: sm_75 ptx 7.0
  type=bf16|bf16x2: sm_90 ptx 7.8
variants:
  - syntax: ex2.approx{.ftz}.<type> d, a
reference: |
  if ftz: a = flush(a, type)
  d = exp2(a)
  tolerance = 2.5 * ulp(d, type) if type == "f32" else d * 2 ** (-9.9 if type in ("f16", "f16x2") else -7)
  tolerance = max(tolerance, ulp(0, type))
  if ftz:
    assume(not tiny(type) / 2 < abs(d) < tiny(type) * 2)
    d = flush(d, type)
cases:
  - {if: type=f32|f16|bf16, in: {a: -inf}, out: {d: 0}}
pitfalls:
  - For a float, the form without `.ftz` takes extra instructions to produce subnormal results.
example: |
  __device__ float softmax_term(float x, float top) {
    return ptxgen::ex2_approx_ftz((x - top) * 1.44269504f);
  }
