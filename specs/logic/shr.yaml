# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: shr
summary: Shifts right, filling with the sign for signed integers and with zeros otherwise.
manual: logic-and-shift-instructions-shr
effect: pure
operands:
  d: out <type> -- The shifted value.
  a: <type> -- The value to shift.
  amount: u32 -- How many bits. Unlike in C++, the type's width or more is legal, and shifts everything out.
variants:
  - syntax: shr.<type> d, a, amount
    modifiers:
      type: b16 b32 b64 s16 s32 s64
  - syntax: shr.<type> d, a, amount
    summary: Shifts right, filling with zeros; the unsigned spelling of `shr`.
    modifiers:
      type: u16 u32 u64
    call: shr_<type>(...)
reference: d = a >> amount
cases:
  - {if: type=s16|s32|s64, in: {a: -8, amount: 100}, out: {d: -1}}
example: |
  __device__ int sign_mask(int x) {
    return ptxgen::shr(x, 32);
  }
