# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cvt.pack
summary: Clamps two integers to a narrow type and packs them.
manual: data-movement-and-conversion-instructions-cvt-pack
effect: pure
operands:
  d: out u32 -- From bit 0 up, `b`, then `a`, then as many low bits of `c` as there is room for.
  a: s32 -- The value for the upper field.
  b: s32 -- The value for the lowest field.
  c: b32 -- Fields that are packed already.
requires:
  always: sm_72 ptx 6.5
  type<8: sm_75
variants:
  - syntax: cvt.pack.sat.<type>.s32 d, a, b
    modifiers: {type: u16 s16}
  - syntax: cvt.pack.sat.<type>.s32.b32 d, a, b, c
    modifiers: {type: u8 s8 u4 s4 u2 s2}
reference: |
  low = saturate(b, type) % 2 ** bits(type)
  high = saturate(a, type) % 2 ** bits(type)
  d = ((c or 0) << bits(type) | high) << bits(type) | low
cases:
  - {if: type=u8, in: {a: 300, b: -5, c: 0xABCD}, out: {d: 0xABCDFF00}}
pitfalls:
  - The second argument lands in the lowest bits. To fill a word, start with the last two elements.
example: |
  __device__ unsigned pack_bytes(int4 v) {
    return ptxgen::cvt_pack_sat_s8_s32_b32(v.y, v.x, ptxgen::cvt_pack_sat_s8_s32_b32(v.w, v.z, 0));
  }
