format: 1
instruction: subtract_wide
summary: Subtracts numbers of two words.
effect: pure
operands:
  d: out u32[2]
  a: u32[2]
  b: u32[2]
variants:
  - syntax: |
      sub.cc.u32 d[0], a[0], b[0];
      subc.u32 d[1], a[1], b[1];
reference: d = split(join(a, 32) - join(b, 32), 32, 2)
