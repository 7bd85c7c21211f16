# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: not
summary: Inverts every bit.
manual: logic-and-shift-instructions-not
effect: pure
modifiers:
  type: pred b16 b32 b64
operands:
  d: out <type> -- The inverted value.
  a: <type> -- The value.
variants:
  - syntax: not.<type> d, a
reference: d = not a if type == "pred" else ~a
cases:
  - {if: type=b16, in: {a: 0x00F0}, out: {d: 0xFF0F}}
example: |
  __device__ unsigned other_lanes(unsigned lanes) {
    return ptxgen::not_(lanes);
  }
