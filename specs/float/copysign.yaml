# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: copysign
summary: Joins the sign of one float to the magnitude of another.
manual: floating-point-instructions-copysign
effect: pure
modifiers:
  type: f32 f64
operands:
  d: out <type> -- The magnitude of `magnitude` with the sign of `sign`.
  sign: <type> -- The value that gives the sign.
  magnitude: <type> -- The value that gives all other bits.
variants:
  - syntax: copysign.<type> d, sign, magnitude
reference: d = copysign(magnitude, sign)
cases:
  - {in: {sign: -0.0, magnitude: 2.5}, out: {d: -2.5}}
pitfalls:
  - The sign comes first. `std::copysign` takes its arguments the other way round.
example: |
  __device__ float unit(float x) {
    return ptxgen::copysign(x, 1.0f);
  }
