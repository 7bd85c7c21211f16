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
pitfalls:
  - Both zeros count as `.normal`, unlike with `std::isnormal`.
example: |
  __device__ float finite_or_zero(float x) {
    return ptxgen::testp_finite(x) ? x : 0.0f;
  }
