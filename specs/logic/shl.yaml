# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: shl
summary: Shifts left, filling with zeros.
manual: logic-and-shift-instructions-shl
effect: pure
modifiers:
  type: b16 b32 b64
operands:
  d: out <type> -- The shifted value.
  a: <type> -- The value to shift.
  amount: u32 -- How many bits. Unlike in C++, the type's width or more is legal, and gives 0.
variants:
  - syntax: shl.<type> d, a, amount
reference: d = a << min(amount, 64)
cases:
  - {in: {a: 3, amount: 4}, out: {d: 48}}
  - {in: {a: 3, amount: 64}, out: {d: 0}}
example: |
  __device__ unsigned low_bits(unsigned count) {
    return ptxgen::shl(1u, count) - 1; // right for 32 too
  }
