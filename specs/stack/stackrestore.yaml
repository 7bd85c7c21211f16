# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: stackrestore
summary: Frees all that `alloca` has allocated since a `stacksave`.
manual: stack-manipulation-instructions-stackrestore
effect: memory
requires: sm_52 ptx 7.3
modifiers:
  type: u32 u64
operands:
  saved: <type> -- What `stacksave` returned in the same function, unchanged.
variants:
  - syntax: stackrestore.<type> saved
pitfalls:
  - Any other value corrupts the stack.
example: |
  __device__ __forceinline__ void release(unsigned long long mark) {
    ptxgen::stackrestore(mark);
  }
