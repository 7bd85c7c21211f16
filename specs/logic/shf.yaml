# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: shf
summary: Shifts two words as one 64-bit value, and keeps the word that the bits move into.
manual: logic-and-shift-instructions-shf
description: |
  `.l` shifts left and keeps the high word; `.r` shifts right and keeps the low word. `.clamp` treats an amount above 32
  as 32, and `.wrap` takes it modulo 32.
effect: pure
modifiers:
  direction: l r
  mode: clamp wrap
operands:
  d: out b32 -- One word of the shifted value.
  low: b32 -- Bits 0 to 31.
  high: b32 -- Bits 32 to 63.
  amount: u32 -- How many bits.
variants:
  - syntax: shf.<direction>.<mode>.b32 d, low, high, amount
reference: |
  amount = min(amount, 32) if mode == "clamp" else amount % 32
  both = high << 32 | low
  d = both << amount >> 32 if direction == "l" else both >> amount
cases:
  - {if: direction=l, in: {low: 0xAB000000, high: 0x12, amount: 8}, out: {d: 0x12AB}}
pitfalls:
  - The low word comes first in both directions.
example: |
  __device__ unsigned rotate_left(unsigned x, unsigned n) {
    return ptxgen::shf_l_wrap(x, x, n);
  }
