format: 1
instruction: dequantise
summary: Takes one signed byte of a word, and scales it.
effect: pure
operands:
  d: out f32
  word: u32
  place: u32
  scale: f32
  n: local s32
  t: local f32
variants:
  - syntax: |
      bfe.s32 n, word, place, 8;
      cvt.rn.f32.s32 t, n;
      mul.rn.f32 d, t, scale;
inputs: place = 8 * draw(0, 3)
reference: d = extend(word >> place, 8, "s32") * scale
