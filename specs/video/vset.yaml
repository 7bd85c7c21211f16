# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: vset
summary: Compares two bytes, halves or words, and gives 1 or 0.
manual: scalar-video-instructions-vset
description: |
  The types are those of `a` and `b`; the result and `c` are unsigned. The second operation, merging and selectors are
  as for `vadd`, and the modifiers are tags here too: `vset.s32.u32.lt.add d, a.b2, b, c` is
  `vset(types_s32_u32, a, part_b, n32_t<2>{}, b, c, cmp_lt, video_add)`.
effect: pure
header: alone
modifiers:
  types: {tag: video_types, values: u32.u32 u32.s32 s32.u32 s32.s32}
  cmp: {tag: comparison, values: eq ne lt le gt ge}
  op2: {tag: video_op, values: add min max}
  dsel: {tag: video_part, values: b h}
  asel: {tag: video_part, values: b h}
  bsel: {tag: video_part, values: b h}
let:
  dlast: {dsel=h: 1, else: 3}
  alast: {asel=h: 1, else: 3}
  blast: {bsel=h: 1, else: 3}
  akind: {types=s32.u32|s32.s32: signed, else: unsigned}
rules:
  op2 and dsel: never
operands:
  d: out b32 -- The result, as a value of the type of `a`.
  a: b32 -- The left side.
  b: i32 -- The right side.
  c: i32 if op2 or dsel -- The second operation's operand, or the word that the result is merged into.
  dpart: imm 0..<dlast> -- Which byte or half of `c` the result replaces.
  apart: imm 0..<alast> -- Which byte or half of `a`.
  bpart: imm 0..<blast> -- Which byte or half of `b`.
  lower: local b32
  position: local u32
variants:
  - syntax: vset.<types>.<cmp>{.<op2>} d{.<dsel><dpart>}, a{.<asel><apart>}, b{.<bsel><bpart>}{, c}
    call: vset(types, dsel, dpart, a, asel, apart, b, bsel, bpart, c, cmp, op2)
reference: |
  # What this assumes keeps clear of the hazard video_emulation.
  atype, btype = words(types)
  awidth, bwidth, dwidth = [{"b": 8, "h": 16, "": 32}[part] for part in (asel, bsel, dsel)]
  x = extend(a >> awidth * (apart or 0), awidth, atype)
  y = extend(b >> bwidth * (bpart or 0), bwidth, btype)
  d = {"eq": x == y, "ne": x != y, "lt": x < y, "le": x <= y, "gt": x > y, "ge": x >= y}[cmp]
  if op2:
    assume(op2 == "add" or atype == "u32" or c < 2 ** 31)
    d = {"add": d + c, "min": min(d, c), "max": max(d, c)}[op2]
  if dsel:
    mask = 2 ** dwidth - 1 << dwidth * dpart
    d = c & ~mask | d << dwidth * dpart & mask
cases:
  - {if: types=s32.u32 and cmp=lt and not op2 and not dsel and not asel and not bsel, in: {a: -1, b: 0}, out: {d: 1}}
hazards:
  video_emulation:
    harm: miscompiled
    if: op2=min|max and akind=signed
    targets: sm_70
    problem: ptxas emulates this instruction, and gets some inputs wrong. `.min` and `.max` take `c` as signed if `a`
      is.
    instead: Compute it with ordinary integers of 64 bits.
  video_upper_half:
    harm: miscompiled
    if: dsel=h
    targets: sm_70
    releases: ..13.2
    problem: ptxas always gives 0 for a result that is merged into `.h1`.
    instead: Merge into `.h0` and move that half, or build with CUDA 13.3 or later.
workarounds:
  video_upper_half: |
    vset.<types>.<cmp> lower.h0, a{.<asel><apart>}, b{.<bsel><bpart>}, c;
    mul.lo.u32 position, dpart, 16;
    bfi.b32 d, lower, c, position, 16;
example: |
  __device__ bool less(int a, unsigned b) {
    return ptxgen::vset(ptxgen::types_s32_u32, a, b, ptxgen::cmp_lt);
  }
