# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: vsub
summary: Subtracts two bytes, halves or words.
manual: scalar-video-instructions-vadd-vsub-vabsdiff-vmin-vmax
description: |
  The types are those of the result, `a` and `b`. Each source is widened by its type, so the operation is exact. `.sat`
  clamps the outcome to the result's type and width. It is then combined with `c`, or merged into a part of `c`.

  The modifiers are tags, since names would run into hundreds. A selector follows its operand, and the result's follows
  the types: `vsub.s32.u32.s32.sat d.h1, a.b2, b, c` is
  `vsub(types_s32_u32_s32, part_h, n32_t<1>{}, a, part_b, n32_t<2>{}, b, c, video_sat)`.
effect: pure
header: alone
modifiers:
  types:
    tag: video_types
    values: u32.u32.u32 u32.u32.s32 u32.s32.u32 u32.s32.s32 s32.u32.u32 s32.u32.s32 s32.s32.u32 s32.s32.s32
  sat: {tag: video_saturation, values: sat}
  op2: {tag: video_op, values: add min max}
  dsel: {tag: video_part, values: b h}
  asel: {tag: video_part, values: b h}
  bsel: {tag: video_part, values: b h}
let:
  dlast: {dsel=h: 1, else: 3}
  alast: {asel=h: 1, else: 3}
  blast: {bsel=h: 1, else: 3}
  dkind: {types=s32.u32.u32|s32.u32.s32|s32.s32.u32|s32.s32.s32: signed, else: unsigned}
  akind: {types=u32.s32.u32|u32.s32.s32|s32.s32.u32|s32.s32.s32: signed, else: unsigned}
  bkind: {types=u32.u32.s32|u32.s32.s32|s32.u32.s32|s32.s32.s32: signed, else: unsigned}
rules:
  op2 and dsel: never
operands:
  d: out b32 -- The result, as a value of the type of `a`.
  a: b32 -- The first source.
  b: i32 -- The second source.
  c: i32 if op2 or dsel -- The second operation's operand, or the word that the result is merged into.
  dpart: imm 0..<dlast> -- Which byte or half of `c` the result replaces.
  apart: imm 0..<alast> -- Which byte or half of `a`.
  bpart: imm 0..<blast> -- Which byte or half of `b`.
  lower: local b32
  position: local u32
variants:
  - syntax: vsub.<types>{.<sat>}{.<op2>} d{.<dsel><dpart>}, a{.<asel><apart>}, b{.<bsel><bpart>}{, c}
    call: vsub(types, dsel, dpart, a, asel, apart, b, bsel, bpart, c, sat, op2)
reference: |
  # What this assumes keeps clear of the hazard video_emulation.
  dtype, atype, btype = words(types)
  awidth, bwidth, dwidth = [{"b": 8, "h": 16, "": 32}[part] for part in (asel, bsel, dsel)]
  x = extend(a >> awidth * (apart or 0), awidth, atype)
  y = extend(b >> bwidth * (bpart or 0), bwidth, btype)
  d = x - y
  if sat:
    lowest = -2 ** (dwidth - 1) if dtype == "s32" else 0
    assume(d >= 0 if dsel else d < 2 ** 32 or dtype == "s32")
    d = clamp(d, lowest, lowest + 2 ** dwidth - 1)
  if op2:
    assume(op2 == "add" or (0 if dtype == "u32" else -2 ** 31) <= d < 2 ** 31)
    z = extend(c, 32, dtype)
    d = {"add": d + z, "min": min(d, z), "max": max(d, z)}[op2]
  if dsel:
    mask = 2 ** dwidth - 1 << dwidth * dpart
    d = c & ~mask | d << dwidth * dpart & mask
cases:
  - if: types=s32.s32.s32 and not sat and not op2 and not dsel and asel=b and not bsel
    in: {a: 0xFE00, apart: 1, b: 5}
    out: {d: -7}
hazards:
  video_emulation:
    harm: miscompiled
    if: sat and dsel
      or sat and dkind=unsigned and akind=unsigned and bkind=signed and not asel
      or op2=min|max and not sat and not asel
      or op2=min|max and not sat and not bsel
      or op2=min|max and not sat and dkind=unsigned
      or op2=min|max and dkind=unsigned and akind=unsigned and not asel
      or op2=min|max and dkind=unsigned and bkind=signed and not asel
      or op2=min|max and dkind=unsigned and bkind=signed and not bsel
    targets: sm_70
    problem: ptxas emulates this instruction, and gets some inputs wrong. `.sat` lets an unsigned word wrap at the
      top. A negative outcome that `.sat` merges into a byte or half becomes the largest value. The outcome wraps to a
      signed word before `.min` or `.max`. With an unsigned result type, `.min` and `.max` take a negative outcome as
      larger than any `c`.
    instead: Compute it with ordinary integers of 64 bits.
  video_upper_half:
    harm: miscompiled
    if: dsel=h
    targets: sm_70
    releases: ..13.2
    problem: ptxas merges bits 16 to 31 of the outcome into `.h1`, where it should take bits 0 to 15.
    instead: Merge into `.h0` and move that half, or build with CUDA 13.3 or later.
workarounds:
  video_upper_half: |
    vsub.<types>{.<sat>} lower.h0, a{.<asel><apart>}, b{.<bsel><bpart>}, c;
    mul.lo.u32 position, dpart, 16;
    bfi.b32 d, lower, c, position, 16;
example: |
  __device__ unsigned excess(unsigned a, unsigned b) {
    return ptxgen::vsub(ptxgen::types_u32_u32_u32, a, b, ptxgen::video_sat); // 0 where b is larger
  }
