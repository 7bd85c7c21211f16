format: 1
instruction: pack_halves
summary: Rounds two floats toward zero and packs them.
effect: pure
requires: sm_80 ptx 7.0
operands:
  d: out f16x2
  first: f32
  second: f32
variants:
  - syntax: |
      cvt.rz.f16x2.f32 d, second, first;
reference: d = rounded([first, second], "f16", "rz")
