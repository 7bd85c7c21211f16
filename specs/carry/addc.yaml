# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: addc
summary: Adds two values and the carry flag; with `.cc`, writes the flag anew.
manual: extended-precision-arithmetic-instructions-addc
header: alone
effect: stateful
carry_flag: {cc: inout, always: in}
requires:
  type=u64|s64: ptx 4.3
modifiers:
  type: u32 s32 u64 s64
operands:
  d: out <type> -- The sum, wrapped.
  a: <type> -- The first term.
  b: <type> -- The second term.
variants:
  - syntax: addc{.cc}.<type> d, a, b
exceptions:
  - ptxas: allows-older-ptx
    if: type=u64|s64 and not cc
    releases: ..12.9
    reason: ptxas checks the version of the 64-bit forms only where they write the flag.
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `add_cc_chain`.
example: |
  // Follows `add_cc` on the lowest limb.
  __device__ __forceinline__ void carry_into(unsigned& middle, unsigned& top) {
    middle = ptxgen::addc_cc(middle, 0u);
    top = ptxgen::addc(top, 0u);
  }
