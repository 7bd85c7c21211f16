format: 1
instruction: rotate
summary: Rotates a pair of words to the left.
effect: pure
operands:
  upper: out u32
  lower: out u32
  high: u32
  low: u32
  amount: u32
variants:
  - syntax: |
      shf.l.wrap.b32 upper, low, high, amount;
      shf.l.wrap.b32 lower, high, low, amount;
reference: |
  both = join([low, high], 32) << amount % 32
  lower, upper = split(both | both >> 64, 32, 2)
