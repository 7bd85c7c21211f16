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
    expects:
      - coords[0] % (bits(value) * count(value) // 8) == 0 if geom=1d|2d|3d
      - coords[1] % (bits(value) * count(value) // 8) == 0 if geom=a1d|a2d
  - syntax: sust.p.<geom>{.<vec>}.b32.<bounds> [surface, coords], value
    summary: Stores one sample to a surface, converting it to the surface's format.
    modifiers: {geom: 1d 2d 3d}
    operands:
      coords: s32[rank] -- Where to write, with `x` in samples.
      value: b32[vec] -- The components from red on, as integers for an integer format and as floats for any other.
inputs: |
  surface = image(geom, type or "b32", count(value))
  x, y, z = [draw(0, 3) if bounds == "trap" else draw(-1, 4) for axis in range(3)]
  x = x * (bits(value) * count(value) // 8 if b else 1)
  coords = {"1d": x, "2d": [x, y], "3d": [x, y, z, 0], "a1d": [z % 4, x], "a2d": [z % 4, x, y, 0]}[geom]
reference: |
  x, y, z = {"1d": [coords, 0, 0], "2d": [coords, 0], "3d": coords[:3],
             "a1d": [coords[1], 0, coords[0]], "a2d": [coords[1:3], coords[0]]}[geom]
  place = [x // (bits(value) * count(value) // 8 if b else 1), y, z]
  dropped = bounds == "zero" and not all(0 <= place < 4)
  if not dropped: surface[clamp(place, 0, 3)] = value
pitfalls:
  - In `sust_b`, the `x` coordinate counts bytes and must be a multiple of the access's size.
  - A texture fetch in the same kernel may not see the store.
example: |
  __device__ void set_pixel(cudaSurfaceObject_t image, int x, int y, float value) {
    ptxgen::sust_b_2d(image, {4 * x, y}, value, ptxgen::bounds_zero);
  }
