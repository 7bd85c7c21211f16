format: 1
instruction: interpolate
summary: Goes part of the way from one value to another.
effect: pure
operands:
  d: out f32
  a: f32
  b: f32
  part: f32
  way: local f32
variants:
  - syntax: |
      sub.rn.f32 way, b, a;
      fma.rn.f32 d, part, way, a;
reference: d = part * rounded(b - a, "f32") + a
