# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: div
summary: Divides one value by another.
manual:
  - integer-arithmetic-instructions-div
  - floating-point-instructions-div
description: |
  Integer quotients round toward zero. With a rounding modifier, a float quotient is exactly rounded. `.approx` and
  `.full` are faster and within 2 ulp, `.full` for every divisor.
effect: pure
operands:
  d: out <type> -- The quotient.
  a: <type> -- The dividend.
  b: <type> -- The divisor.
variants:
  - syntax: div.<type> d, a, b
    group: integer
    modifiers: {type: u16 u32 u64 s16 s32 s64}
    reference: |
      assume(b != 0)
      d = whole(a / b, "rz")
  - syntax: div.<rnd>{.ftz}.<type> d, a, b
    group: float
    modifiers: {rnd: approx full rn rz rm rp, type: f32 f64}
    rules:
      ftz or rnd=approx|full: type=f32
    reference: |
      if ftz: a, b = flush(a, type), flush(b, type)
      if rnd in ("approx", "full"):
        if rnd == "approx":
          assume(not 0 < abs(b) < tiny(type))
          if abs(b) > 2 ** 126: b = b * inf
        d = a / b
        tolerance = 2 * ulp(d, type)
        assume(not (ftz and tiny(type) / 2 < abs(d) < tiny(type) * 2))
        if ftz: d = flush(d, type)
      else:
        d = rounded(a / b, type, rnd, ftz)
cases:
  - {if: type=s16|s32|s64, in: {a: -7, b: 2}, out: {d: -3}}
  - {if: type=f32|f64, in: {a: -1, b: 0}, out: {d: -inf}}
pitfalls:
  - An integer division by zero does not trap. Its result is unspecified.
  - For a divisor above 2^126 in magnitude, `.approx` gives zero, or NaN if the dividend is infinite.
  - On an H100, `.ftz` also flushes some results just below the normal range that, without it, round up to the least
    normal value.
example: |
  __device__ float normalize(float weight, float total) {
    return ptxgen::div_approx_ftz(weight, total);
  }
