# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: vmad
summary: Multiplies two bytes, halves or words, and adds a third value.
manual: scalar-video-instructions-vmad
description: |
  The sum is exact. `.shr7` and `.shr15` shift it right, and `.sat` then clamps it to 32 bits. It counts as signed if
  a source is signed or anything is negated, whatever the first type says. `vmad_po` adds one more, `vmad_neg_a` negates
  the product, and `vmad_neg_c` subtracts `c`. PTX's `-b` is the same as `-a`.

  Selectors are as for `vadd`, and the modifiers are tags here too: `vmad.s32.s32.u32.sat.shr7 d, a.h1, b, c` is
  `vmad(types_s32_s32_u32, a, part_h, n32_t<1>{}, b, c, video_sat, video_shr7)`.
effect: pure
header: alone
modifiers:
  types:
    tag: video_types
    values: u32.u32.u32 u32.u32.s32 u32.s32.u32 u32.s32.s32 s32.u32.u32 s32.u32.s32 s32.s32.u32 s32.s32.s32
  sat: {tag: video_saturation, values: sat}
  scale: {tag: video_mode, values: shr7 shr15}
  asel: {tag: video_part, values: b h}
  bsel: {tag: video_part, values: b h}
let:
  alast: {asel=h: 1, else: 3}
  blast: {bsel=h: 1, else: 3}
  asign: {negate=neg_a: "-"}
  csign: {negate=neg_c: "-"}
  akind: {types=u32.s32.u32|u32.s32.s32|s32.s32.u32|s32.s32.s32: signed, else: unsigned}
  bkind: {types=u32.u32.s32|u32.s32.s32|s32.u32.s32|s32.s32.s32: signed, else: unsigned}
rules:
  po: not negate
operands:
  d: out b32 -- The result, as a value of the type of `a`.
  a: b32 -- The first factor.
  b: i32 -- The second factor.
  c: i32 -- The value to add.
  apart: imm 0..<alast> -- Which byte or half of `a`.
  bpart: imm 0..<blast> -- Which byte or half of `b`.
variants:
  - syntax: vmad.<types>{.po}{.<sat>}{.<scale>} d, <asign>a{.<asel><apart>}, b{.<bsel><bpart>}, <csign>c
    modifiers: {negate: none neg_a neg_c}
    call: vmad_<po>_<negate>(types, a, asel, apart, b, bsel, bpart, c, sat, scale)
reference: |
  dtype, atype, btype = words(types)
  awidth, bwidth = [{"b": 8, "h": 16, "": 32}[part] for part in (asel, bsel)]
  x = extend(a >> awidth * (apart or 0), awidth, atype)
  y = extend(b >> bwidth * (bpart or 0), bwidth, btype)
  total = "s32" if negate or "s32" in (atype, btype) else "u32"
  z = extend(c, 32, total)
  if sat or scale: assume(max(x, y, z) < 2 ** 31)  # see the hazard
  d = (-x * y if negate == "neg_a" else x * y) + (-z if negate == "neg_c" else z) + (1 if po else 0)
  if scale: d = d >> number(scale)
  if sat: d = saturate(d, total)
cases:
  - {if: types=u32.u32.u32 and po and scale=shr7 and not asel and not bsel, in: {a: 100, b: 5, c: 11}, out: {d: 4}}
hazards:
  video_emulation:
    harm: miscompiled
    if: sat and akind=unsigned and not asel
      or sat and bkind=unsigned and not bsel
      or sat and akind=unsigned and bkind=unsigned and not negate
      or scale and akind=unsigned and not asel
      or scale and bkind=unsigned and not bsel
      or scale and akind=unsigned and bkind=unsigned and not negate
    targets: sm_70
    problem: ptxas emulates this instruction, and gets some inputs wrong. `c` and every whole-word factor count as
      signed, so `.sat` and the shifts go wrong for unsigned words from 2^31 on.
    instead: Compute it with ordinary integers of 64 bits.
example: |
  __device__ int multiply_q15(int a, int b) {
    return ptxgen::vmad(ptxgen::types_s32_s32_s32, a, b, 1 << 14, ptxgen::video_shr15);
  }
