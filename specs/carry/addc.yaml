# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: addc
summary: Adds two values and the carry flag; with `.cc`, writes the flag anew.
manual: extended-precision-arithmetic-instructions-addc
effect: stateful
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
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `add_cc_chain`.
example: |
  // Follows `add_cc` on the lowest limb.
  __device__ __forceinline__ void carry_into(unsigned& middle, unsigned& top) {
    middle = ptxgen::addc_cc(middle, 0u);
    top = ptxgen::addc(top, 0u);
  }
