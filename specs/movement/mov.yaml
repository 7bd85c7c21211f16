# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mov
summary: Copies a register.
manual: [data-movement-and-conversion-instructions-mov, data-movement-and-conversion-instructions-mov-2]
description: |
  Packing and unpacking put element 0 in the lowest bits. Special registers have wrappers of their own, and the address
  of a variable or function is C++'s `&`.
effect: pure
requires:
  type=b128: sm_70 ptx 8.3
modifiers:
  type: b16 b32 b64 b128
  count: 2 4
let:
  width: = bits(type) / count
rules:
  type=b16: count!=4
variants:
  - syntax: mov.<type> d, a
    modifiers: {type: pred b16 b32 b64 b128}
    operands:
      d: out <type> -- The copy.
      a: <type> -- The value.
    reference: d = a
  - syntax: mov.<vec>.b32 d, a
    summary: Copies a vector of registers.
    modifiers: {vec: v2 v4}
    operands:
      d: out b32[vec] -- The copies.
      a: b32[vec] -- The values.
    reference: d = a
  - syntax: mov.<type> d, parts
    label: pack
    summary: Packs two or four values into one register.
    operands:
      d: out <type> -- The packed value.
      parts: b<width>[count] -- Its parts, the lowest first.
    reference: d = join(parts, bits(parts))
  - syntax: mov.<type> parts, a
    label: unpack
    summary: Unpacks one register into two or four values.
    operands:
      parts: out b<width>[count] -- The parts, the lowest first.
      a: <type> -- The packed value.
    reference: parts = split(a, bits(parts), count(parts))
cases:
  - {if: type=b64 and count=2, in: {parts: [1, 2]}, out: {d: 0x200000001}}
example: |
  __device__ double swap_words(double x) {
    unsigned words[2];
    ptxgen::mov(words, x);
    return ptxgen::mov_b64<double>({words[1], words[0]});
  }
