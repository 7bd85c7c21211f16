# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fabric.wait
summary: Waits until submitted fabric operations have read their sources in shared memory.
manual: fabric-instructions-wait
description: |
  The sources may be overwritten afterwards. PTX 9.5 adds a count of groups, which `fabric_submit_commit_group` closes.
effect: memory
protocol: synchronizes
variants:
  - syntax: fabric.wait.sync_restrict::reads
    requires: sm_100 ptx 9.3
    call: fabric_wait()
  - syntax: fabric.wait.sync_restrict::read pending
    requires: sm_100 ptx 9.5
    operands:
      pending: imm 0..2147483647 -- How many of the newest groups may still be reading.
    call: fabric_wait(pending)
pitfalls:
  - The data may not have arrived yet. Only the barrier says that an operation is complete.
  - From PTX 9.5 on, ptxas warns that the form without a count is deprecated. Call `fabric_wait<0>()` there.
example: |
  __device__ void before_reuse() {
    ptxgen::fabric_wait<0>();
  }
