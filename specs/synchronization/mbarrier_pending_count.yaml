# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mbarrier.pending_count
summary: Reads from a barrier's state how many arrivals were pending.
manual: parallel-synchronization-and-communication-instructions-mbarrier-pending-count
effect: pure
modifiers:
  layout: layout::v0
operands:
  count: out u32 -- The pending arrivals just before the one that returned `state`.
  state: mbarrier_state -- What `mbarrier_arrive_no_complete` or `mbarrier_arrive_drop_no_complete` returned.
requires:
  always: sm_80 ptx 7.0
  layout: sm_90 ptx 9.3
variants:
  - syntax: mbarrier.pending_count{.<layout>}.b64 count, state
pitfalls:
  - The state of any other arrival gives an undefined count.
example: |
  __device__ bool was_first(unsigned long long state) {
    return ptxgen::mbarrier_pending_count(state) == blockDim.x;
  }
