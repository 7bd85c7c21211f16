# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: or
summary: Keeps the bits that are set in either value.
manual: logic-and-shift-instructions-or
effect: pure
modifiers:
  type: pred b16 b32 b64
operands:
  d: out <type> -- The result.
  a: <type> -- The first value.
  b: <type> -- The second value.
variants:
  - syntax: or.<type> d, a, b
reference: d = a | b
cases:
  - {if: type!=pred, in: {a: 12, b: 10}, out: {d: 14}}
example: |
  __device__ float negative(float x) {
    return ptxgen::or_(x, -0.0f);
  }
