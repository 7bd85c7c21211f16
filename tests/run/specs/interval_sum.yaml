format: 1
instruction: interval_sum
summary: Adds two intervals, rounding outwards.
effect: pure
operands:
  low: out f32
  high: out f32
  a: f32[2]
  b: f32[2]
variants:
  - syntax: |
      add.rm.f32 low, a[0], b[0];
      add.rp.f32 high, a[1], b[1];
reference: |
  low = rounded(a[0] + b[0], "f32", "rm")
  high = rounded(a[1] + b[1], "f32", "rp")
