# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mul24
summary: Multiplies the low 24 bits of two values.
manual: integer-arithmetic-instructions-mul24
effect: pure
modifiers:
  half: lo hi
  type: u32 s32
operands:
  d: out <type> -- Bits 0 to 31 (`.lo`) or 16 to 47 (`.hi`) of the product.
  a: <type> -- The first factor.
  b: <type> -- The second factor.
variants:
  - syntax: mul24.<half>.<type> d, a, b
reference: |
  product = extend(a, 24, type) * extend(b, 24, type)
  d = product >> 16 if half == "hi" else product
cases:
  - {if: half=lo, in: {a: 0x7F000003, b: 5}, out: {d: 15}}
pitfalls:
  - The two halves overlap. `.hi` starts at bit 16 of the product, not at bit 24 or 32.
example: |
  __device__ int row_start(int row, int pitch) {
    return ptxgen::mul24_lo(row, pitch);
  }
