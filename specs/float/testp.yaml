# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: testp
summary: Tests which class a float belongs to.
manual: floating-point-instructions-testp
effect: pure
modifiers:
  property: finite infinite number notanumber normal subnormal
  type: f32 f64
operands:
  p: out pred -- Whether the value has the property.
  a: <type> -- The value.
variants:
  - syntax: testp.<property>.<type> p, a
reference: |
  finite, subnormal = not (isinf(a) or isnan(a)), 0 < abs(a) < tiny(type)
  p = {"finite": finite, "infinite": isinf(a), "number": not isnan(a), "notanumber": isnan(a),
       "normal": finite and not subnormal, "subnormal": subnormal}[property]
cases:
  - {if: property=normal, in: {a: 0}, out: {p: true}}
pitfalls:
  - Both zeros count as `.normal`, unlike with `std::isnormal`.
example: |
  __device__ float finite_or_zero(float x) {
    return ptxgen::testp_finite(x) ? x : 0.0f;
  }
