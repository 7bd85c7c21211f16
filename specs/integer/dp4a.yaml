# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: dp4a
summary: Adds the dot product of two vectors of four bytes to a 32-bit sum.
manual: integer-arithmetic-instructions-dp4a
effect: pure
requires: sm_61 ptx 5.0
modifiers:
  atype: u32 s32
  btype: u32 s32
let:
  sum: {atype=u32 and btype=u32: u32, else: s32}
operands:
  d: out <sum> -- The new sum, wrapped.
  a: b32 -- Four bytes, signed if the first type is.
  b: b32 -- Four bytes, signed if the second type is.
  c: <sum> -- The running sum.
variants:
  - syntax: dp4a.<atype>.<btype> d, a, b, c
reference: d = c + sum(extend(split(a, 8, 4), 8, atype) * extend(split(b, 8, 4), 8, btype))
cases:
  - {if: atype=s32 and btype=u32, in: {a: 0x000002FF, b: 0x000003FF, c: 10}, out: {d: -239}}
example: |
  __device__ int dot(char4 weights, uchar4 pixels, int sum) {
    return ptxgen::dp4a_s32_u32(weights, pixels, sum);
  }
