# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mbarrier.init
summary: Makes eight bytes of shared memory a barrier.
manual: parallel-synchronization-and-communication-instructions-mbarrier-init
description: |
  The barrier starts in phase 0 with `count` arrivals pending and no transaction bytes. Only `layout_v1` has room for
  the reports of asynchronous operations; the default is `layout_v0`.
effect: memory
modifiers:
  layout: layout::v0 layout::v1
  space: shared generic
operands:
  addr: <space> b64* -- The barrier, aligned to 8 bytes.
  count: u32 -- The arrivals that each phase takes, from 1 to 2^20 - 1, or to 511 with `layout_v1`.
requires:
  always: sm_80 ptx 7.0
  layout: sm_90 ptx 9.3
call:
  - mbarrier_init(layout, addr, count) if space=shared
  - mbarrier_init(layout, space, addr, count) if space=generic
variants:
  - syntax: mbarrier.init{.<layout>}.<space>.b64 [addr], count
pitfalls:
  - One thread initializes, and the others must wait for that, with `__syncthreads()` inside a block and a cluster
    barrier where other blocks use it.
  - Call `mbarrier_inval` before initializing a live barrier again.
example: |
  __device__ void set_up(unsigned long long* barrier) {
    if (threadIdx.x == 0) ptxgen::mbarrier_init(barrier, blockDim.x);
    __syncthreads();
  }
