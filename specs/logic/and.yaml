# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: and
summary: Keeps the bits that are set in both values.
manual: logic-and-shift-instructions-and
effect: pure
modifiers:
  type: pred b16 b32 b64
operands:
  d: out <type> -- The result.
  a: <type> -- The first value.
  b: <type> -- The second value.
variants:
  - syntax: and.<type> d, a, b
reference: d = a & b
cases:
  - {if: type!=pred, in: {a: 12, b: 10}, out: {d: 8}}
example: |
  __device__ float magnitude(float x) {
    return ptxgen::and_(x, __uint_as_float(0x7fffffff));
  }
