format: 1
instruction: multiply_accumulate
summary: Adds a product to a number of two words.
effect: pure
operands:
  low: inout u32
  high: inout u32
  a: u32
  b: u32
variants:
  - syntax: |
      mad.lo.cc.u32 low, a, b, low;
      madc.hi.u32 high, a, b, high;
reference: low, high = split(join([low, high], 32) + a * b, 32, 2)
