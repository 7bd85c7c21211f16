format: 1
instruction: clamped
summary: Limits a value to a range.
effect: pure
operands:
  d: out s32
  x: s32
  low: s32
  high: s32
  t: local s32
variants:
  - syntax: |
      max.s32 t, x, low;
      min.s32 d, t, high;
reference: d = min(max(x, low), high)
