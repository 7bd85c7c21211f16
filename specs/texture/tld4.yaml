# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: tld4
summary: Fetches one component of the four texels that bilinear filtering would blend.
manual: texture-instructions-tld4
description: |
  The component is a tag and the array tells the type, which keeps the names few: `tld4.g.2d.v4.u32.f32` is
  `tld4_2d(component_g, ...)` with an `unsigned` array. Coordinates are as for `tex`.
effect: memory
header: alone
modifiers:
  component: {tag: texture_component, values: r g b a}
  dtype: u32 s32 f32
let:
  rank: {geom=cube: 4, geom=acube: 3, else: 2}
rules:
  offset: geom=2d|a2d
requires:
  geom!=2d or offset or depth: ptx 4.3
  resident: sm_60 ptx 7.1
operands:
  d: out <dtype>[4] -- The texels at (x, y + 1), (x + 1, y + 1), (x + 1, y) and (x, y).
  resident: out pred -- Whether the texels are in memory.
  texture: u64 -- A `cudaTextureObject_t`.
  layer: u32 -- The layer.
  coords: f32[rank] -- Where to sample.
  offset: s32[2] -- Texels to add, from -8 to 7.
  depth: f32 -- What to compare each texel with.
expects: -8 <= offset[i] <= 7
call: tld4_<geom>(component, d, resident, texture, layer, coords, offset, depth)
variants:
  - syntax: tld4.<component>.<geom>.v4.<dtype>.f32 d{|resident}, [texture, coords]{, offset}{, depth}
    modifiers: {geom: 2d cube}
  - syntax: tld4.<component>.<geom>.v4.<dtype>.f32 d{|resident},
      [texture, {layer, coords[0], coords[1], coords[rank-1]}]
      {, offset}{, depth}
    modifiers: {geom: a2d acube}
example: |
  __device__ float brightest_red(cudaTextureObject_t image, float x, float y) {
    float red[4];
    ptxgen::tld4_2d(ptxgen::component_r, red, image, {x, y});
    return fmaxf(fmaxf(red[0], red[1]), fmaxf(red[2], red[3]));
  }
