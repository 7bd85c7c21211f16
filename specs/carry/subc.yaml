# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: subc
summary: Subtracts a value and the borrow in the carry flag; with `.cc`, writes the flag anew.
manual: extended-precision-arithmetic-instructions-subc
header: alone
effect: stateful
carry_flag: {cc: inout, always: in}
requires:
  type=u64|s64: ptx 4.3
modifiers:
  type: u32 s32 u64 s64
operands:
  d: out <type> -- The difference, wrapped.
  a: <type> -- The value to subtract from.
  b: <type> -- The value to subtract.
protocol: cancels
variants:
  - syntax: subc{.cc}.<type> d, a, b
exceptions:
  - ptxas: allows-older-ptx
    if: type=u64|s64 and not cc
    releases: ..12.9
    reason: ptxas checks the version of the 64-bit forms only where they write the flag.
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `sub_cc_chain`.
example: |
  // Follows `sub_cc` on the lowest limb.
  __device__ __forceinline__ void borrow_from(unsigned& middle, unsigned& top) {
    middle = ptxgen::subc_cc(middle, 0u);
    top = ptxgen::subc(top, 0u);
  }
