# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: clmad
summary: Multiplies without carries, and xors a third value into one half of the product.
manual: integer-arithmetic-instructions-clmad
description: |
  The operands are polynomials over GF(2), as in a CRC or GHASH. `.lo` and `.hi` choose a half of the 128-bit product.
effect: pure
requires: sm_80 ptx 9.3
modifiers:
  half: lo hi
operands:
  d: out u64 -- The half of the product, xor `c`.
  a: u64 -- The first factor.
  b: u64 -- The second factor.
  c: u64 -- The value to add without carries.
variants:
  - syntax: clmad.<half>.u64 d, a, b, c
example: |
  __device__ unsigned long long prefix_xor(unsigned long long bits) {
    return ptxgen::clmad_lo(bits, ~0ull, 0);
  }
