# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: spdecompress
summary: Spreads packed sparse values to their positions, with zeros between them.
manual: data-movement-and-conversion-instructions-spdecompress
description: |
  The name has the width of a value, the width of a position, and how many values go into a group of what size. The
  length of `dense` gives the number of groups.
effect: pure
requires: sm_107a ptx 9.4
modifiers:
  element: b8 b16
  index: b2 b4
  num: x1 x2 x4 x8 x16 x32 x64
let:
  factor: sp::<count>:<group>
  group_bits: = count * element
  dense_bits: = group * element * num
operands:
  dense: out b32[dense_bits / 32] -- The groups, packed.
  indices: u32[max(count * index * num, 32) / 32] -- Each value's position in its group, packed.
  kept: b32[max(group_bits * num, 32) / 32] -- The values, packed.
rules:
  always: group_bits<=32 and dense_bits>=32 and dense_bits<=4096
  index=b2: group<=4
  count=2: group>=4
  count=4: group>=8
variants:
  - syntax: spdecompress.<element>.<index>.<factor>.<num> dense, indices, kept
    modifiers: {count: 1 2 4, group: 2 4 8 16}
    call: spdecompress_<element>_<index>_<factor>(...)
pitfalls:
  - A position outside its group gives an unspecified result.
  - The manual leaves the result undefined if a register appears twice, as it may when elements of the inputs are
    copies of one variable.
example: |
  __device__ void expand(unsigned (&halves)[8], const unsigned (&indices)[1], const unsigned (&kept)[4]) {
    ptxgen::spdecompress_b16_b2_sp_2_4(halves, indices, kept);
  }
