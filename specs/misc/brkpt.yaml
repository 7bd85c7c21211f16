# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: brkpt
summary: Stops at a breakpoint.
manual: miscellaneous-instructions-brkpt
effect: memory
variants:
  - syntax: brkpt
pitfalls:
  - It is meant for runs under a debugger. To abort a kernel, use `trap`.
example: |
  __device__ void stop_if(bool suspicious) {
    if (suspicious) ptxgen::brkpt();
  }
