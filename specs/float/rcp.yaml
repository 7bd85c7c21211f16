# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: rcp
summary: Takes the reciprocal.
manual:
  - floating-point-instructions-rcp
  - floating-point-instructions-rcp-approx-ftz-f64
description: |
  With a rounding modifier the result is exactly rounded. `rcp.approx.f32` is within 1 ulp. `.ftz` turns subnormal
  inputs and results into zeros of the same sign.
effect: pure
modifiers:
  rnd: approx rn rz rm rp
  type: f32 f64
operands:
  d: out <type> -- `1 / a`.
  a: <type> -- The value.
rules:
  type=f64 and rnd=approx: ftz
  type=f64 and ftz: rnd=approx
variants:
  - syntax: rcp.<rnd>{.ftz}.<type> d, a
reference: |
  if ftz: a = flush(a, type)
  if rnd == "approx":
    d = 1 / a
    tolerance = ulp(d, type) if type == "f32" else abs(d) * 2 ** -19
    assume(not (ftz and tiny(type) / 2 < abs(d) < tiny(type) * 2))
    if ftz: d = flush(d, type)
  else:
    d = rounded(1 / a, type, rnd, ftz)
cases:
  - {in: {a: -0.0}, out: {d: -inf}}
  - {if: rnd=rz and type=f32, in: {a: 3}, out: {d: 0x3EAAAAAA}}
exceptions:
  - ptxas: allows-excluded
    if: type=f64 and ftz
    reason: ptxas takes `.ftz` on the exactly rounded double forms, for which the manual defines none.
pitfalls:
  - For a double, `rcp_approx_ftz` reads and writes the upper 32 bits alone, so only about 20 bits are right.
example: |
  __device__ float softmax_scale(float sum) {
    return ptxgen::rcp_approx_ftz(sum);
  }
