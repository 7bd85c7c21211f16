# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: bfind
summary: Finds the highest bit that is set, or for a negative value the highest that is clear.
manual: integer-arithmetic-instructions-bfind
effect: pure
modifiers:
  type: u32 s32 u64 s64
operands:
  d: out u32 -- The bit's position, or with `.shiftamt` its distance from the top; `0xffffffff` if there is none.
  a: <type> -- The value.
variants:
  - syntax: bfind{.shiftamt}.<type> d, a
reference: |
  length = bit_length(max(a, ~a))
  d = -1 if length == 0 else bits(a) - length if shiftamt else length - 1
cases:
  - {if: not shiftamt, in: {a: 0x50}, out: {d: 6}}
  - {in: {a: 0}, out: {d: 0xFFFFFFFF}}
pitfalls:
  - The argument's signedness selects the form. A lane mask held in an `int` is searched for a zero once lane 31 is set.
example: |
  __device__ unsigned last_lane(unsigned lanes) {
    return ptxgen::bfind(lanes);
  }
