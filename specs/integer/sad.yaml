# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: sad
summary: Adds the absolute difference of two values to a third.
manual: integer-arithmetic-instructions-sad
effect: pure
modifiers:
  type: u16 s16 u32 s32 u64 s64
operands:
  d: out <type> -- `c + |a - b|`, wrapped.
  a: <type> -- The first value.
  b: <type> -- The second value.
  c: <type> -- The running sum.
variants:
  - syntax: sad.<type> d, a, b, c
reference: d = c + abs(a - b)
cases:
  - {in: {a: 3, b: 10, c: 100}, out: {d: 107}}
example: |
  __device__ int manhattan(int2 p, int2 q) {
    return ptxgen::sad(p.x, q.x, ptxgen::sad(p.y, q.y, 0));
  }
