# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: selp
summary: Chooses one of two values by a predicate, without a branch.
manual: comparison-and-selection-instructions-selp
effect: pure
modifiers:
  type: b16 b32 b64
operands:
  d: out <type> -- The chosen value.
  a: exact <type> -- The value for true.
  b: exact <type> -- The value for false.
  c: pred -- The condition.
variants:
  - syntax: selp.<type> d, a, b, c
reference: d = a if c else b
cases:
  - {in: {a: 1, b: 2, c: false}, out: {d: 2}}
pitfalls:
  - The condition comes last, unlike in the conditional operator of C++.
example: |
  __device__ float masked(float score, bool visible) {
    return ptxgen::selp(score, -1e30f, visible);
  }
