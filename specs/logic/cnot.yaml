# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cnot
summary: Gives 1 for a value with no bit set, and 0 for any other.
manual: logic-and-shift-instructions-cnot
effect: pure
modifiers:
  type: b16 b32 b64
operands:
  d: out <type> -- The bit pattern 1 or 0.
  a: <type> -- The value.
variants:
  - syntax: cnot.<type> d, a
reference: d = a == 0
cases:
  - {in: {a: 0}, out: {d: 1}}
example: |
  __device__ unsigned is_empty(unsigned lanes) {
    return ptxgen::cnot(lanes);
  }
