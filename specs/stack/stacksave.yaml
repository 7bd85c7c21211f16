# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: stacksave
summary: Reads the stack pointer, for `stackrestore`.
manual: stack-manipulation-instructions-stacksave
effect: memory
requires: sm_52 ptx 7.3
variants:
  - syntax: stacksave.u64 d
    operands:
      d: out u64 -- The stack pointer.
  - syntax: stacksave.u32 d
    operands:
      d: out u32 -- The stack pointer.
    call: stacksave_u32()
example: |
  __device__ unsigned long long mark() {
    return ptxgen::stacksave();
  }
