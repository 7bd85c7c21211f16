format: 1
instruction: add_modulo
summary: Adds two residues.
effect: pure
operands:
  d: out u32
  a: u32
  b: u32
  m: u32
  gap: local u32
  wraps: local pred
  t: local u32
  u: local u32
variants:
  - syntax: |
      sub.u32 gap, m, b;
      setp.ge.u32 wraps, a, gap;
      sub.u32 t, a, gap;
      add.u32 u, a, b;
      selp.b32 d, t, u, wraps;
inputs: |
  m = max(m, 1)
  a, b = a % m, b % m
reference: d = (a + b) % m
