# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: addc
summary: Adds two values and the carry flag; with `.cc`, writes the flag anew.
manual: extended-precision-arithmetic-instructions-addc
header: alone
requires:
  type=u64|s64: ptx 4.3
variants:
  - syntax: addc{.cc}.<type> d, a, b
    effect: stateful
    carry_flag: {cc: inout, always: in}
    modifiers: {type: u32 s32 u64 s64}
    signless: always
    operands:
      d: out <type> -- The sum, wrapped.
      a: <type> -- The first term.
      b: <type> -- The second term.
  - syntax: |
      add.cc.<type> unused, carry_in, -1;
      for i in 0..n-1: addc.cc.<type> d[i], a[i], b[i];
      addc.<type> carry, 0, 0;
    summary: Adds two numbers of several limbs and a carry in one asm statement. It continues an `add_cc_chain`.
    label: chain
    effect: pure
    modifiers: {type: u32 u64, n: 2 3 4 6 8 12}
    call: addc_cc_chain(d, a, b, carry_in)
    operands:
      d: out <type>[n] -- The sum, least significant limb first. It may be `a` or `b`.
      a: <type>[n] -- The first term.
      b: <type>[n] -- The second term.
      carry_in: <type> -- The carry into the lowest limb. Any value but 0 counts as 1.
      carry: out <type> -- The carry out of the last limb, 0 or 1.
      unused: local <type>
    inputs: |
      if draw(0, 1): carry_in = 0
      if draw(0, 1): b = ~a  # a carry passes through every limb
    reference: |
      total = join(a, bits(a)) + join(b, bits(a)) + (carry_in != 0)
      d = split(total, bits(a), count(a))
      carry = total >> bits(a) * count(a)
cases:
  - {if: type=u32 and n=2, in: {a: [0xFFFFFFFF, 1], b: [0, 2], carry_in: 7}, out: {d: [0, 4], carry: 0}}
exceptions:
  - ptxas: allows-older-ptx
    if: type=u64|s64 and not cc and not n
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
