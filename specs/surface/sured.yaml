# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: sured
summary: Combines a value into a place of a surface, addressed in bytes.
manual: surface-instructions-sured
description: |
  The coordinates are `{x}`, `{x, y}` or `{x, y, z, 0}`. As in `sust`, a last tag says what an access outside the
  surface does: `bounds_trap`, `bounds_clamp` or `bounds_zero`.
effect: memory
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
  coords: s32[rank] -- The place.
  value: <type> -- What to combine into it.
variants:
  - syntax: sured.b.<op>.<geom>.<type>.<bounds> [surface, coords], value
    modifiers: {type: u32 s32 u64 s64 b32}
    rules:
      op=and|or: type=b32
      type=b32: op=and|or
      type=s64: op=min|max
  - syntax: sured.p.<op>.<geom>.<type>.<bounds> [surface, coords], value
    summary: Combines a value into a sample of a surface, whose format says whether it is signed.
    modifiers: {type: b32 b64}
    rules: {type=b64: op=min|max}
example: |
  __device__ void count(cudaSurfaceObject_t histogram, int x, int y) {
    ptxgen::sured_b_2d(ptxgen::op_add, histogram, {4 * x, y}, 1u, ptxgen::bounds_zero);
  }
