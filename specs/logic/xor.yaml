# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: xor
summary: Keeps the bits in which two values differ.
manual: logic-and-shift-instructions-xor
effect: pure
modifiers:
  type: pred b16 b32 b64
operands:
  d: out <type> -- The result.
  a: <type> -- The first value.
  b: <type> -- The second value.
protocol: cancels
variants:
  - syntax: xor.<type> d, a, b
reference: d = a ^ b
cases:
  - {if: type!=pred, in: {a: 12, b: 10}, out: {d: 6}}
example: |
  __device__ float flip_sign(float x) {
    return ptxgen::xor_(x, -0.0f);
  }
