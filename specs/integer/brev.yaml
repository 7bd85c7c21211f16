# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: brev
summary: Reverses the order of the bits.
manual: integer-arithmetic-instructions-brev
effect: pure
modifiers:
  type: b32 b64
operands:
  d: out <type> -- The reversed value.
  a: <type> -- The value.
variants:
  - syntax: brev.<type> d, a
reference: d = join(split(a, 1, bits(a))[::-1], 1)
cases:
  - {if: type=b32, in: {a: 6}, out: {d: 0x60000000}}
example: |
  __device__ unsigned fft_index(unsigned i, unsigned log_n) {
    return ptxgen::brev(i) >> (32 - log_n);
  }
