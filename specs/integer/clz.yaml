# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: clz
summary: Counts the zeros above the highest set bit.
manual: integer-arithmetic-instructions-clz
effect: pure
modifiers:
  type: b32 b64
operands:
  d: out u32 -- The count, which is the type's width for 0.
  a: <type> -- The value.
variants:
  - syntax: clz.<type> d, a
reference: d = bits(a) - bit_length(a)
cases:
  - {if: type=b32, in: {a: 0xFF}, out: {d: 24}}
example: |
  __device__ unsigned bit_width(unsigned x) {
    return 32 - ptxgen::clz(x);
  }
