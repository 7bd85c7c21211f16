# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: sured
summary: Combines a value into a place of a surface, addressed in bytes.
manual: surface-instructions-sured
description: |
  The coordinates are `{x}`, `{x, y}` or `{x, y, z, 0}`. As in `sust`, a last tag says what an access outside the
  surface does: `bounds_trap`, `bounds_clamp` or `bounds_zero`.
effect: memory
signless: op=add
header: alone
modifiers:
  op: add min max and or
  geom: 1d 2d 3d
  bounds: {tag: surface_bounds, values: trap clamp zero}
let:
  rank: {geom=1d: 1, geom=2d: 2, else: 4}
requires:
  op=min|max and type=u64|s64|b64: sm_50 ptx 8.1
operands:
  surface: u64 -- A `cudaSurfaceObject_t`.
  coords: s32[rank] -- The place. In `sured_b`, its `x` counts bytes.
  value: <type> -- What to combine into it.
variants:
  - syntax: sured.b.<op>.<geom>.<type>.<bounds> [surface, coords], value
    modifiers: {type: u32 s32 u64 s64 b32}
    rules:
      op=and|or: type=b32
      type=b32: op=and|or
      type=s64: op=min|max
    expects: coords[0] % (bits(value) // 8) == 0
  - syntax: sured.p.<op>.<geom>.<type>.<bounds> [surface, coords], value
    summary: Combines a value into a sample of a surface, whose format says whether it is signed.
    modifiers: {type: b32 b64}
    rules: {type=b64: op=min|max}
inputs: |
  surface = image(geom, type, 1)
  x, y, z = [draw(0, 3) if bounds == "trap" else draw(-1, 4) for axis in range(3)]
  x = x * (bits(value) // 8 if b else 1)
  coords = {"1d": x, "2d": [x, y], "3d": [x, y, z, 0]}[geom]
reference: |
  x, y, z = {"1d": [coords, 0, 0], "2d": [coords, 0], "3d": coords[:3]}[geom]
  place = [x // (bits(value) // 8 if b else 1), y, z]
  dropped = bounds == "zero" and not all(0 <= place < 4)
  old = surface[clamp(place, 0, 3)]
  new = {"add": old + value, "min": min(old, value), "max": max(old, value), "and": old & value, "or": old | value}[op]
  if not dropped: surface[clamp(place, 0, 3)] = new
example: |
  __device__ void count(cudaSurfaceObject_t histogram, int x, int y) {
    ptxgen::sured_b_2d(ptxgen::op_add, histogram, {4 * x, y}, 1u, ptxgen::bounds_zero);
  }
