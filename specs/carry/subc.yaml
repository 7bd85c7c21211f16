# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: subc
summary: Subtracts a value and the borrow in the carry flag; with `.cc`, writes the flag anew.
manual: extended-precision-arithmetic-instructions-subc
header: alone
requires:
  type=u64|s64: ptx 4.3
protocol: cancels
variants:
  - syntax: subc{.cc}.<type> d, a, b
    effect: stateful
    carry_flag: {cc: inout, always: in}
    modifiers: {type: u32 s32 u64 s64}
    signless: always
    operands:
      d: out <type> -- The difference, wrapped.
      a: <type> -- The value to subtract from.
      b: <type> -- The value to subtract.
  - syntax: |
      sub.cc.<type> unused, 0, borrow_in;
      for i in 0..n-1: subc.cc.<type> d[i], a[i], b[i];
      subc.<type> borrow, 0, 0;
    summary: Subtracts a number of several limbs and a borrow in one asm statement. It continues a `sub_cc_chain`.
    label: chain
    effect: pure
    modifiers: {type: u32 u64, n: 2 3 4 6 8 12}
    call: subc_cc_chain(d, a, b, borrow_in)
    operands:
      d: out <type>[n] -- The difference, least significant limb first. It may be `a` or `b`.
      a: <type>[n] -- The value to subtract from.
      b: <type>[n] -- The value to subtract.
      borrow_in: <type> -- The borrow from the lowest limb. Any value but 0 counts as 1.
      borrow: out <type> -- The difference's next limb, which has every bit set after a borrow and is 0 otherwise.
      unused: local <type>
    inputs: |
      if draw(0, 1): borrow_in = 0
      if draw(0, 1): b = a  # a borrow passes through every limb
    reference: |
      total = join(a, bits(a)) - join(b, bits(a)) - (borrow_in != 0)
      d = split(total, bits(a), count(a))
      borrow = total >> bits(a) * count(a)
cases:
  - {if: type=u32 and n=2, in: {a: [0, 5], b: [0, 2], borrow_in: 1}, out: {d: [0xFFFFFFFF, 2], borrow: 0}}
exceptions:
  - ptxas: allows-older-ptx
    if: type=u64|s64 and not cc and not n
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
