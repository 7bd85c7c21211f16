# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: vsub4
summary: Subtracts two sets of four bytes, lane by lane.
manual: simd-video-instructions-vadd4-vsub4-vavrg4-vabsdiff4-vmin4-vmax4
description: |
  The types are those of the result's lanes and of the two sides. `.sat` clamps each lane, which otherwise wraps.
  Lanes outside the mask come from `c`. With `.add`, the lanes inside it are added to `c` instead.

  The types are a tag, since names would run into hundreds. The mask and the digits of the selectors are immediates with
  PTX's defaults: `vsub4.u32.u32.u32.sat d.b20, a.b0123, b.b7654, c` is
  `vsub4_sat<20, 0, 1, 2, 3>(types_u32_u32_u32, a, b, c)`.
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
  a: b32 -- Bytes 0 to 3.
  b: b32 -- Bytes 4 to 7.
  c: b32 -- The lanes outside the mask, or the running sum.
  mask: imm 0..3|10|20..21|30..32|210|310|320..321|3210 = 3210 -- The lanes that count, as the digits of the PTX mask.
  a3: imm 0..7 = 3 -- Which byte is the left side in lane 3.
  a2: imm 0..7 = 2 -- Which byte is the left side in lane 2.
  a1: imm 0..7 = 1 -- Which byte is the left side in lane 1.
  a0: imm 0..7 = 0 -- Which byte is the left side in lane 0.
  b3: imm 0..7 = 7 -- Which byte is the right side in lane 3.
  b2: imm 0..7 = 6 -- Which byte is the right side in lane 2.
  b1: imm 0..7 = 5 -- Which byte is the right side in lane 1.
  b0: imm 0..7 = 4 -- Which byte is the right side in lane 0.
variants:
  - syntax: vsub4.<types>{.sat}{.add} d.b<mask>, a.b<a3><a2><a1><a0>, b.b<b3><b2><b1><b0>, c
reference: |
  assume(0x1024 not in (join([a0, a1, a2, a3], 4), join([b0, b1, b2, b3], 4)))  # see the pitfall
  dtype, atype, btype = words(types)
  parts = split(b << 32 | a, 8, 8)
  x, y = extend(parts[a0, a1, a2, a3], 8, atype), extend(parts[b0, b1, b2, b3], 8, btype)
  results = x - y
  if sat: results = saturate(results, "s8" if dtype == "s32" else "u8")
  chosen = range(4) in [mask // 10 ** n % 10 for n in range(4) if n == 0 or mask >= 10 ** n]
  d = c + sum(results if chosen else 0) if add else join(results if chosen else split(c, 8, 4), 8)
cases:
  - {if: types=u32.u32.u32 and not add, in: {a: 7, b: 3, c: 0xABCD0000, mask: 0}, out: {d: 0xABCD0004}}
pitfalls:
  - The selector 1, 0, 2, 4 does not assemble with ptxas 12.4 to 13.5, which take `.b1024` for a type. Let `a` and `b`
    change places, and add or subtract 4 in every digit of both selectors.
example: |
  __device__ unsigned darken(unsigned a, unsigned b) {
    return ptxgen::vsub4_sat(ptxgen::types_u32_u32_u32, a, b, 0u);
  }
