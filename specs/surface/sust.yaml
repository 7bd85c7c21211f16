# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: sust
summary: Stores raw bytes to a surface.
manual: surface-instructions-sust
description: |
  The coordinates are `{x}`, `{x, y}` or `{x, y, z, 0}`, and for layered surfaces `{layer, x}` or `{layer, x, y, 0}`.

  One more tag, which comes last and keeps the names few, says what an access outside the surface does: `bounds_trap`
  stops the kernel, `bounds_clamp` writes the nearest place, and `bounds_zero` drops the store.
effect: memory
header: alone
modifiers:
  vec: v2 v4
  bounds: {tag: surface_bounds, values: trap clamp zero}
let:
  rank: {geom=1d: 1, geom=2d|a1d: 2, else: 4}
operands:
  surface: u64 -- A `cudaSurfaceObject_t`.
variants:
  - syntax: sust.b.<geom>{.<cop>}{.<vec>}.<type>.<bounds> [surface, coords], value
    modifiers: {geom: 1d 2d 3d a1d a2d, cop: wb cg cs wt, type: b8 b16 b32 b64}
    rules: {vec=v4: type!=b64}
    operands:
      coords: s32[rank] -- Where to write, with `x` in bytes.
      value: <type>[vec] -- The data.
  - syntax: sust.p.<geom>{.<vec>}.b32.<bounds> [surface, coords], value
    summary: Stores one sample to a surface, converting it to the surface's format.
    modifiers: {geom: 1d 2d 3d}
    operands:
      coords: s32[rank] -- Where to write, with `x` in samples.
      value: b32[vec] -- The components from red on, as integers for an integer format and as floats for any other.
pitfalls:
  - In `sust_b`, the `x` coordinate counts bytes and must be a multiple of the access's size.
  - A texture fetch in the same kernel may not see the store.
example: |
  __device__ void set_pixel(cudaSurfaceObject_t image, int x, int y, float value) {
    ptxgen::sust_b_2d(image, {4 * x, y}, value, ptxgen::bounds_zero);
  }
