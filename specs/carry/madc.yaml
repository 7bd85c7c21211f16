# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: madc
summary: Adds a value and the carry flag to one half of a product; with `.cc`, writes the flag anew.
manual: extended-precision-arithmetic-instructions-madc
header: alone
effect: stateful
carry_flag: {cc: inout, always: in}
requires:
  type=u64|s64: ptx 4.3
modifiers:
  half: lo hi
  type: u32 s32 u64 s64
operands:
  d: out <type> -- The sum, wrapped.
  a: <type> -- The first factor.
  b: <type> -- The second factor.
  c: <type> -- The value to add.
variants:
  - syntax: madc.<half>{.cc}.<type> d, a, b, c
exceptions:
  - ptxas: allows-older-ptx
    if: type=u64|s64 and not cc
    releases: ..12.9
    reason: ptxas checks the version of the 64-bit forms only where they write the flag.
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `mad_cc_chain`.
example: |
  // Follows `mad_lo_cc(a, b, low)`.
  __device__ __forceinline__ unsigned high_limb(unsigned a, unsigned b, unsigned high) {
    return ptxgen::madc_hi(a, b, high);
  }
