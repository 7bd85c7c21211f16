# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: nanosleep
summary: Suspends the calling thread for about the given time.
manual: miscellaneous-instructions-nanosleep
effect: stateful
elementwise: always
requires: sm_70 ptx 6.3
operands:
  nanoseconds: u32 -- How long to sleep.
variants:
  - syntax: nanosleep.u32 nanoseconds
exceptions:
  - ptxas: allows-older-ptx
    releases: ..12.9
    reason: ptxas takes it with PTX 6.2, one version before the manual does.
pitfalls:
  - The sleep lasts anything from no time to twice the request, and at most a millisecond. It orders no memory.
example: |
  __device__ void wait_for(const volatile int* flag) {
    while (*flag == 0) ptxgen::nanosleep(100);
  }
