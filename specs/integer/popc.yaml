# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: popc
summary: Counts the bits that are set.
manual: integer-arithmetic-instructions-popc
effect: pure
modifiers:
  type: b32 b64
operands:
  d: out u32 -- The count.
  a: <type> -- The value.
variants:
  - syntax: popc.<type> d, a
reference: d = popcount(a)
cases:
  - {in: {a: 0xF0F1}, out: {d: 9}}
example: |
  __device__ unsigned votes(unsigned ballot) {
    return ptxgen::popc(ballot);
  }
