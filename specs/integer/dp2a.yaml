# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: dp2a
summary: Adds the dot product of two 16-bit values and two bytes to a 32-bit sum.
manual: integer-arithmetic-instructions-dp2a
effect: pure
requires: sm_61 ptx 5.0
modifiers:
  half: lo hi
  atype: u32 s32
  btype: u32 s32
let:
  sum: {atype=u32 and btype=u32: u32, else: s32}
operands:
  d: out <sum> -- The new sum, wrapped.
  a: b32 -- Two 16-bit values, signed if the first type is.
  b: b32 -- Four bytes, signed if the second type is. `.lo` uses the lower two and `.hi` the upper two.
  c: <sum> -- The running sum.
variants:
  - syntax: dp2a.<half>.<atype>.<btype> d, a, b, c
reference: |
  chosen = split(b >> 16 if half == "hi" else b, 8, 2)
  d = c + sum(extend(split(a, 16, 2), 16, atype) * extend(chosen, 8, btype))
cases:
  - {if: half=hi, in: {a: 0x00020100, b: 0x03040000, c: 1}, out: {d: 1031}}
example: |
  __device__ int dot(short2 first, short2 second, char4 weights) {
    return ptxgen::dp2a_hi_s32_s32(second, weights, ptxgen::dp2a_lo_s32_s32(first, weights, 0));
  }
