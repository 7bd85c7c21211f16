# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mad24
summary: Multiplies the low 24 bits of two values, and adds a third value.
manual: integer-arithmetic-instructions-mad24
effect: pure
modifiers:
  half: lo hi
  type: u32 s32
rules:
  sat: half=hi and type=s32
operands:
  d: out <type> -- Bits 0 to 31 (`.lo`) or 16 to 47 (`.hi`) of the product, plus `c`. `.sat` clamps the sum.
  a: <type> -- The first factor.
  b: <type> -- The second factor.
  c: <type> -- The value to add, all 32 bits of it.
variants:
  - syntax: mad24.<half>{.sat}.<type> d, a, b, c
example: |
  __device__ int offset(int row, int pitch, int column) {
    return ptxgen::mad24_lo(row, pitch, column);
  }
