# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: neg
summary: Negates a value.
manual:
  - integer-arithmetic-instructions-neg
  - floating-point-instructions-neg
  - half-precision-floating-point-instructions-neg
effect: pure
operands:
  d: out <type> -- The value with the opposite sign.
  a: <type> -- The value; with `.ftz`, a subnormal counts as zero.
variants:
  - syntax: neg.<type> d, a
    group: integer
    modifiers: {type: s16 s32 s64 s8x4}
    requires:
      type=s8x4: packed_bytes
  - syntax: neg{.ftz}.<type> d, a
    group: float
    modifiers: {type: f32 f64}
    rules:
      ftz: type=f32
  - syntax: neg{.ftz}.<type> d, a
    group: half
    modifiers: {type: f16 f16x2 bf16 bf16x2}
    rules:
      ftz: type=f16|f16x2
    requires:
      always: sm_53 ptx 6.0
      type=bf16|bf16x2: sm_80 ptx 7.0
reference: d = -(flush(a, type) if ftz else a)
cases:
  - {if: type=f32|f64|f16|bf16, in: {a: 0}, out: {d: -0.0}}
pitfalls:
  - The most negative integer comes back unchanged.
  - A NaN stays a NaN, but its sign and payload are unspecified. Use a bit operation to keep them.
example: |
  __device__ unsigned negated(unsigned two_halves) {
    return ptxgen::neg_f16x2(two_halves);
  }
