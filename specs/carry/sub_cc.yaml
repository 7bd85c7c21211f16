# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: sub.cc
summary: Subtracts, and writes the borrow to the carry flag.
manual: extended-precision-arithmetic-instructions-sub-cc
header: alone
requires:
  type=u64|s64: ptx 4.3
protocol: cancels
variants:
  - syntax: sub.cc.<type> d, a, b
    effect: stateful
    carry_flag: out
    modifiers: {type: u32 s32 u64 s64}
    signless: always
    operands:
      d: out <type> -- The difference, wrapped.
      a: <type> -- The value to subtract from.
      b: <type> -- The value to subtract.
    reference: d = a - b
  - syntax: |
      sub.cc.<type> d[0], a[0], b[0];
      for i in 1..n-1: subc.cc.<type> d[i], a[i], b[i];
      subc.<type> borrow, 0, 0;
    summary: Subtracts two numbers of several limbs in one asm statement, so that nothing can disturb the borrow.
    effect: pure
    modifiers: {type: u32 u64, n: 2 3 4 5 6 7 8 9 10 11 12 13 16}
    call: sub_cc_chain(d, a, b)
    operands:
      d: out <type>[n] -- The difference, least significant limb first. It may be `a` or `b`.
      a: <type>[n] -- The value to subtract from.
      b: <type>[n] -- The value to subtract.
      borrow: out <type> -- The difference's next limb, which has every bit set if `a < b` and is 0 otherwise.
    inputs: |
      if draw(0, 1): b = a + [1, 0 * b[1:]]  # a carry that passes through every limb
    reference: |
      total = join(a, bits(a)) - join(b, bits(a))
      d = split(total, bits(a), count(a))
      borrow = total >> bits(a) * count(a)
cases:
  - {if: type=u32 and n=2, in: {a: [0, 5], b: [1, 2]}, out: {d: [0xFFFFFFFF, 2], borrow: 0}}
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `sub_cc_chain`.
example: |
  __device__ bool less(const unsigned (&a)[4], const unsigned (&b)[4]) {
    unsigned difference[4];
    return ptxgen::sub_cc_chain(difference, a, b) != 0;
  }
