format: 1
instruction: quantise
summary: Scales a float and rounds it to a signed byte.
effect: pure
operands:
  d: out s32
  x: f32
  scale: f32
  t: local f32
  n: local s32
variants:
  - syntax: |
      mul.rn.f32 t, x, scale;
      cvt.rni.s32.f32 n, t;
      max.s32 n, n, -128;
      min.s32 d, n, 127;
reference: |
  scaled = rounded(x * scale, "f32")
  assume(not isnan(scaled))
  d = saturate(whole(scaled, "rn"), "s8")
