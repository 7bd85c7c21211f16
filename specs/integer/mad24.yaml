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
reference: |
  product = extend(a, 24, type) * extend(b, 24, type)
  d = (product >> 16 if half == "hi" else product) + c
  if sat: d = saturate(d, type)
cases:
  - {if: half=hi, in: {a: 0x10000, b: 5, c: 2}, out: {d: 7}}
example: |
  __device__ int offset(int row, int pitch, int column) {
    return ptxgen::mad24_lo(row, pitch, column);
  }
