# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fabric.submit
summary: Submits the fabric operations that the thread has issued.
manual: fabric-instructions-submit
description: |
  `.op_restrict::fetching` submits only `fabric.try_get` and `fabric.try_pullred`. `.commit_group` also closes a group
  for `fabric_wait` to count.
effect: memory
modifiers:
  mode: none op_restrict::fetching commit_group
requires: {always: sm_100 ptx 9.3, mode=commit_group: ptx 9.5}
variants:
  - syntax: fabric.submit.<mode>
pitfalls:
  - It covers only the calling thread. Each thread that issued an operation must submit it, before the phase that tracks
    it can complete.
example: |
  __device__ void flush() {
    ptxgen::fabric_submit();
  }
