# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: vmax2
summary: Gives the maxima of two pairs of halves, lane by lane.
manual: simd-video-instructions-vadd2-vsub2-vavrg2-vabsdiff2-vmin2-vmax2
description: |
  The types are those of the result's lanes and of the two sides. `.sat` clamps each lane, which otherwise wraps.
  Lanes outside the mask come from `c`. With `.add`, the lanes inside it are added to `c` instead.

  The types are a tag, since names would run into hundreds. The mask and the digits of the selectors are immediates with
  PTX's defaults: `vmax2.u32.u32.u32.sat d.h1, a.h01, b.h32, c` is
  `vmax2_sat<1, 0, 1, 3, 2>(types_u32_u32_u32, a, b, c)`.
effect: pure
header: alone
modifiers:
  types:
    tag: video_types
    values: u32.u32.u32 u32.u32.s32 u32.s32.u32 u32.s32.s32 s32.u32.u32 s32.u32.s32 s32.s32.u32 s32.s32.s32
rules:
  sat and add: never
operands:
  d: out b32 -- The merged lanes, or their sum with `c`.
  a: b32 -- Halves 0 and 1.
  b: b32 -- Halves 2 and 3.
  c: b32 -- The lanes outside the mask, or the running sum.
  mask: imm 0|1|10 = 10 -- The lanes that count, as the digits of the PTX mask.
  a1: imm 0..3 = 1 -- Which half is the left side in lane 1.
  a0: imm 0..3 = 0 -- Which half is the left side in lane 0.
  b1: imm 0..3 = 3 -- Which half is the right side in lane 1.
  b0: imm 0..3 = 2 -- Which half is the right side in lane 0.
variants:
  - syntax: vmax2.<types>{.sat}{.add} d.h<mask>, a.h<a1><a0>, b.h<b1><b0>, c
reference: |
  dtype, atype, btype = words(types)
  parts = split(b << 32 | a, 16, 4)
  x, y = extend(parts[a0, a1], 16, atype), extend(parts[b0, b1], 16, btype)
  results = max(x, y)
  if sat: results = saturate(results, "s16" if dtype == "s32" else "u16")
  chosen = range(2) in [mask // 10 ** n % 10 for n in range(2) if n == 0 or mask >= 10 ** n]
  d = c + sum(results if chosen else 0) if add else join(results if chosen else split(c, 16, 2), 16)
cases:
  - {if: types=u32.u32.u32 and not add, in: {a: 7, b: 3, c: 0xABCD0000, mask: 0}, out: {d: 0xABCD0007}}
example: |
  __device__ unsigned brightest(unsigned a, unsigned b) {
    return ptxgen::vmax2(ptxgen::types_u32_u32_u32, a, b, 0u);
  }
