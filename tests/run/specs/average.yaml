format: 1
instruction: average
summary: The mean of two words, rounded down, without overflow.
effect: pure
operands:
  d: out u32
  a: u32
  b: u32
  t: local u32
  u: local u32
variants:
  - syntax: |
      xor.b32 t, a, b;
      shr.u32 t, t, 1;
      and.b32 u, a, b;
      add.u32 d, u, t;
reference: d = (a + b) // 2
