# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: add.cc
summary: Adds, and writes the carry flag.
manual: extended-precision-arithmetic-instructions-add-cc
header: alone
requires:
  type=u64|s64: ptx 4.3
variants:
  - syntax: add.cc.<type> d, a, b
    effect: stateful
    carry_flag: out
    modifiers: {type: u32 s32 u64 s64}
    signless: always
    operands:
      d: out <type> -- The sum, wrapped.
      a: <type> -- The first term.
      b: <type> -- The second term.
    reference: d = a + b
  - syntax: |
      add.cc.<type> d[0], a[0], b[0];
      for i in 1..n-1: addc.cc.<type> d[i], a[i], b[i];
      addc.<type> carry, 0, 0;
    summary: Adds two numbers of several limbs in one asm statement, so that nothing can disturb the carry.
    effect: pure
    modifiers: {type: u32 u64, n: 2 3 4 5 6 7 8 9 10 11 12 13 16}
    call: add_cc_chain(d, a, b)
    operands:
      d: out <type>[n] -- The sum, least significant limb first. It may be `a` or `b`.
      a: <type>[n] -- The first term.
      b: <type>[n] -- The second term.
      carry: out <type> -- The carry out of the last limb, 0 or 1.
    inputs: |
      if draw(0, 1): b = ~a + [1, 0 * b[1:]]  # a carry that passes through every limb
    reference: |
      total = join(a, bits(a)) + join(b, bits(a))
      d = split(total, bits(a), count(a))
      carry = total >> bits(a) * count(a)
cases:
  - {if: type=u32 and n=2, in: {a: [0xFFFFFFFF, 0xFFFFFFFF], b: [1, 0]}, out: {d: [0, 0], carry: 1}}
pitfalls:
  - The compiler does not know of the carry flag. Keep the calls that share it together in straight-line code that is
    inlined, with no other carry arithmetic between them, or use `add_cc_chain`.
example: |
  __device__ bool accumulate(unsigned (&sum)[8], const unsigned (&term)[8]) {
    return ptxgen::add_cc_chain(sum, sum, term) != 0;
  }
