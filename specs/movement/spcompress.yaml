# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: spcompress
summary: Keeps two of every four packed values, and reports their positions.
manual: data-movement-and-conversion-instructions-spcompress
description: |
  The name has the width of a value and of a position. In `descriptor`, bits 0 and 1 choose what to keep: 0 the greatest,
  1 the greatest in magnitude, 2 the least, 3 the least in magnitude. Bits 2 to 4 give the format: 0 for `f16` or `u8`,
  1 for `bf16` or `s8`, then `e5m2`, `e4m3`, `e3m2` and `e2m3`.
effect: pure
requires: sm_107a ptx 9.4
modifiers:
  element: b8 b16
  index: b2 b4
  num: x1 x2 x4 x8 x16 x32 x64
operands:
  indices: out u32[max(num * index, element) / element] -- Each kept value's position in its group, packed.
  kept: out b32[num] -- The kept values, packed.
  dense: b32[2 * num] -- The values, packed.
  descriptor: u32 -- The criterion and the format, whose width must be that of the values. Its other bits are 0.
expects:
  - descriptor < 24 if element=b8
  - descriptor < 8 if element=b16
variants:
  - syntax: spcompress.<element>.<index>.sp::2:4.<num> indices, kept, dense, descriptor
    call: spcompress_<element>_<index>_sp_2_4(...)
pitfalls:
  - A NaN is kept before any number, whatever the criterion. Which of several equal values is kept is unspecified.
  - The manual leaves the result undefined if a register appears twice, as it may when elements of `dense` are copies
    of one variable.
example: |
  __device__ void prune(unsigned (&indices)[1], unsigned (&kept)[4], const unsigned (&halves)[8]) {
    ptxgen::spcompress_b16_b2_sp_2_4(indices, kept, halves, 1);
  }
