# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: vshl
summary: Shifts a byte, half or word left.
manual: scalar-video-instructions-vshl-vshr
description: |
  The first two types are those of the result and `a`. `.clamp` limits the amount to 32, and `.wrap` takes it modulo 32;
  one of them must be given. Saturation, the second operation, merging and selectors are as for `vadd`, and the
  modifiers are tags here too: `vshl.s32.s32.u32.wrap d, a.h1, b` is
  `vshl(types_s32_s32_u32, a, part_h, n32_t<1>{}, b, video_wrap)`.
effect: pure
header: alone
modifiers:
  types: {tag: video_types, values: u32.u32.u32 u32.s32.u32 s32.u32.u32 s32.s32.u32}
  sat: {tag: video_saturation, values: sat}
  mode: {tag: video_mode, values: clamp wrap}
  op2: {tag: video_op, values: add min max}
  dsel: {tag: video_part, values: b h}
  asel: {tag: video_part, values: b h}
  bsel: {tag: video_part, values: b h}
let:
  dlast: {dsel=h: 1, else: 3}
  alast: {asel=h: 1, else: 3}
  blast: {bsel=h: 1, else: 3}
  dkind: {types=s32.u32.u32|s32.s32.u32: signed, else: unsigned}
  akind: {types=u32.s32.u32|s32.s32.u32: signed, else: unsigned}
rules:
  op2 and dsel: never
operands:
  d: out b32 -- The result, as a value of the type of `a`.
  a: b32 -- The value to shift.
  b: i32 -- How many bits.
  c: i32 if op2 or dsel -- The second operation's operand, or the word that the result is merged into.
  dpart: imm 0..<dlast> -- Which byte or half of `c` the result replaces.
  apart: imm 0..<alast> -- Which byte or half of `a`.
  bpart: imm 0..<blast> -- Which byte or half of `b`.
  lower: local b32
  position: local u32
variants:
  - syntax: vshl.<types>{.<sat>}.<mode>{.<op2>} d{.<dsel><dpart>}, a{.<asel><apart>}, b{.<bsel><bpart>}{, c}
    call: vshl(types, dsel, dpart, a, asel, apart, b, bsel, bpart, c, sat, mode, op2)
inputs: |
  if draw(0, 1): a, b = a & 0x07070707 >> 8 * draw(0, 3), b & 0x03030303 >> 8 * draw(0, 3)
reference: |
  # What this assumes keeps clear of the hazard video_emulation.
  dtype, atype, btype = words(types)
  awidth, bwidth, dwidth = [{"b": 8, "h": 16, "": 32}[part] for part in (asel, bsel, dsel)]
  x = extend(a >> awidth * (apart or 0), awidth, atype)
  y = extend(b >> bwidth * (bpart or 0), bwidth, btype)
  d = x << (min(y, 32) if mode == "clamp" else y % 32)
  if sat:
    lowest = -2 ** (dwidth - 1) if dtype == "s32" else 0
    assume(lowest <= d < lowest + 2 ** dwidth if dsel else abs(d) < 2 ** 33)
    d = clamp(d, lowest, lowest + 2 ** dwidth - 1)
  if op2:
    assume(op2 == "add" or (0 if dtype == "u32" else -2 ** 63) <= d < 2 ** (31 if sat else 63))
    z = extend(c, 32, dtype)
    d = {"add": d + z, "min": min(d, z), "max": max(d, z)}[op2]
  if dsel:
    mask = 2 ** dwidth - 1 << dwidth * dpart
    d = c & ~mask | d << dwidth * dpart & mask
cases:
  - if: types=s32.s32.u32 and not sat and not op2 and not dsel and asel=b and not bsel
    in: {a: 0xFE00, apart: 1, b: 2}
    out: {d: -8}
hazards:
  video_emulation:
    harm: miscompiled
    if: sat
      or op2=min|max and dkind=unsigned and akind=signed
      or op2=min|max and dkind=signed and akind=unsigned and not asel
    targets: sm_70
    problem: ptxas emulates this instruction, and gets some inputs wrong. `.sat` looks at the low 34 bits of the
      outcome alone, and clamps to 32 bits even where a byte or half is merged. `.min` and `.max` may take the outcome
      with the wrong sign.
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
    vshl.<types>{.<sat>}.<mode> lower.h0, a{.<asel><apart>}, b{.<bsel><bpart>}, c;
    mul.lo.u32 position, dpart, 16;
    bfi.b32 d, lower, c, position, 16;
example: |
  __device__ unsigned shift_add(unsigned a, unsigned n, unsigned c) {
    return ptxgen::vshl(ptxgen::types_u32_u32_u32, a, n, c, ptxgen::video_clamp, ptxgen::video_add);
  }
