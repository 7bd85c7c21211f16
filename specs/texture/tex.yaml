# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: tex
summary: Samples a texture.
manual: texture-instructions-tex
description: |
  The arrays tell both types, which keeps the names few: `tex.level.2d.v4.f32.f32` is `tex_level_2d` with `float`
  arrays. Four 2-byte elements select `.f16`, and two 4-byte elements `.f16x2`. Without `.level` or `.grad`, the base
  level is sampled.

  The layer and the sample, which PTX puts in the coordinate vector, are arguments of their own. As in PTX, the vectors
  of `.3d` and `.cube`, and the gradients of `.acube`, have a fourth element that is ignored.

  CUDA C++ compiles in unified texturing mode, where the texture holds its sampler, so no form takes a separate one.
effect: memory
header: alone
modifiers:
  mip: level grad
  dtype: u32 s32 f32 f16 f16x2
  ctype: s32 f32
let:
  vec: {dtype=f16x2: v2, else: v4}
  rank: {geom=acube: 3, else: <axes>}
  axes: {geom=1d|a1d: 1, geom=3d|cube|acube: 4, else: 2}
rules:
  geom=cube|acube: ctype=f32 and not offset
  geom=2dms|a2dms: ctype=s32
  depth: ctype=f32 and geom!=3d
requires:
  geom=2dms|a2dms: ptx 3.2
  dtype=f16|f16x2: sm_53 ptx 4.2
  offset or depth or mip=grad and geom=cube|acube: ptx 4.3
  resident: sm_60 ptx 7.1
operands:
  d: out <dtype>[vec] -- The components, from red on.
  resident: out pred -- Whether the texels are in memory.
  texture: u64 -- A `cudaTextureObject_t`.
  layer: u32 -- The layer.
  sample: u32 -- Which of the texel's samples.
  coords: <ctype>[rank] -- Where to sample.
  lod: <ctype> if mip=level -- The mipmap level.
  dx: f32[axes] if mip=grad -- The coordinates' gradient along x.
  dy: f32[axes] -- Their gradient along y.
  offset: s32[axes] -- Texels to add, from -8 to 7.
  depth: f32 -- What to compare each texel with.
expects:
  - -8 <= offset[0] <= 7
  - -8 <= offset[1] <= 7 if geom!=1d|a1d
  - -8 <= offset[2] <= 7 if geom=3d
call: tex_<mip>_<geom>(d, resident, texture, layer, sample, coords, lod, dx, dy, offset, depth)
variants:
  - syntax: tex{.<mip>}.<geom>.<vec>.<dtype>.<ctype> d{|resident}, [texture, coords]{, lod}{, dx, dy}{, offset}{, depth}
    modifiers: {geom: 1d 2d 3d cube}
  - syntax: tex{.<mip>}.<geom>.<vec>.<dtype>.<ctype> d{|resident}, [texture, {layer, coords[0]}]
      {, lod}{, dx, dy}{, offset}{, depth}
    summary: Samples one layer of a texture.
    modifiers: {geom: a1d}
  - syntax: tex{.<mip>}.<geom>.<vec>.<dtype>.<ctype> d{|resident},
      [texture, {layer, coords[0], coords[1], coords[rank-1]}]
      {, lod}{, dx, dy}{, offset}{, depth}
    summary: Samples one layer of a texture.
    modifiers: {geom: a2d acube}
  - syntax: tex.<geom>.<vec>.<dtype>.<ctype> d{|resident},
      [texture, {sample, coords[0], coords[1], coords[1]}]{, offset}
    summary: Reads one sample of a multi-sample texture.
    modifiers: {geom: 2dms}
  - syntax: tex.<geom>.<vec>.<dtype>.<ctype> d{|resident}, [texture, {layer, sample, coords[0], coords[1]}]{, offset}
    summary: Reads one sample from one layer of a multi-sample texture.
    modifiers: {geom: a2dms}
pitfalls:
  - "`tex_1d` with an integer coordinate is for textures over linear memory. Over a CUDA array, an H100 returns zeros."
  - With `float` coordinates, the centre of texel `i` is at `i + 0.5`.
example: |
  __device__ float red(cudaTextureObject_t image, float x, float y) {
    float texel[4];
    ptxgen::tex_2d(texel, image, {x, y});
    return texel[0];
  }
