# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: activemask
summary: Tells which lanes of the warp are executing this call together.
manual: parallel-synchronization-and-communication-instructions-activemask
effect: collective
requires: ptx 6.2
operands:
  d: out u32 -- Bit n is set if lane n is active.
variants:
  - syntax: activemask.b32 d
pitfalls:
  - Lanes that took the same branch need not be running together, so this may be any part of them. To learn who takes
    a branch, use `vote_sync_ballot` before it.
example: |
  __device__ int active_lanes() {
    return __popc(ptxgen::activemask());
  }
