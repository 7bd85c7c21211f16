# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: suld
summary: Loads raw bytes from a surface.
manual: surface-instructions-suld
description: |
  The coordinates are `{x}`, `{x, y}` or `{x, y, z, 0}`, and for layered surfaces `{layer, x}` or `{layer, x, y, 0}`.

  One more tag, which comes last and keeps the names few, says what an access outside the surface does: `bounds_trap`
  stops the kernel, `bounds_clamp` reads the nearest place, and `bounds_zero` gives zeros.
effect: memory
header: alone
modifiers:
  geom: 1d 2d 3d a1d a2d
  cop: ca cg cs cv
  vec: v2 v4
  type: b8 b16 b32 b64
  bounds: {tag: surface_bounds, values: trap clamp zero}
let:
  rank: {geom=1d: 1, geom=2d|a1d: 2, else: 4}
  lanes: {vec: <vec>, else: "1"}
  total_bits: = bits(type) * lanes
rules:
  vec=v4: type!=b64
operands:
  d: out <type>[vec] -- The data.
  surface: u64 -- A `cudaSurfaceObject_t`.
  coords: s32[rank] -- Where to read, with `x` in bytes.
  texel: local <type>[vec]
  processors: local u32
  never: local pred
expects:
  - coords[0] % (bits(d) * count(d) // 8) == 0 if geom=1d|2d|3d
  - coords[1] % (bits(d) * count(d) // 8) == 0 if geom=a1d|a2d
variants:
  - syntax: suld.b.<geom>{.<cop>}{.<vec>}.<type>.<bounds> d, [surface, coords]
    call: suld_b_<geom>(d, surface, coords, cop, bounds)
inputs: |
  surface = image(geom, type, count(d))
  x, y, z = [draw(0, 3) if bounds == "trap" else draw(-1, 4) for axis in range(3)]
  x = x * (bits(d) * count(d) // 8)
  coords = {"1d": x, "2d": [x, y], "3d": [x, y, z, 0], "a1d": [z % 4, x], "a2d": [z % 4, x, y, 0]}[geom]
reference: |
  x, y, z = {"1d": [coords, 0, 0], "2d": [coords, 0], "3d": coords[:3],
             "a1d": [coords[1], 0, coords[0]], "a2d": [coords[1:3], coords[0]]}[geom]
  place = [x // (bits(d) * count(d) // 8), y, z]
  dropped = bounds == "zero" and not all(0 <= place < 4)
  d = 0 if dropped else surface[clamp(place, 0, 3)]
hazards:
  clamp_after_narrowing:
    harm: miscompiled
    rare: true
    if: bounds=clamp and vec and total_bits>32
    problem: Where only the first elements of a vector are used, ptxas loads only those. Past the right edge, `.clamp` then
      gives the last bytes of the row in their place.
    instead: Clamp `x` yourself.
workarounds:
  # Every GPU has a processor, but ptxas does not know that. So each element seems to need the last one.
  clamp_after_narrowing: |
    suld.b.<geom>{.<cop>}.<vec>.<type>.<bounds> texel, [surface, coords];
    mov.u32 processors, %nsmid;
    setp.eq.u32 never, processors, 0;
    for i in 0..vec-1: selp.<type> d[i], texel[vec-1], texel[i], never;
pitfalls:
  - The `x` coordinate counts bytes, not elements, and must be a multiple of the access's size.
example: |
  __device__ float pixel(cudaSurfaceObject_t image, int x, int y) {
    float value;
    ptxgen::suld_b_2d(value, image, {4 * x, y}, ptxgen::bounds_zero);
    return value;
  }
