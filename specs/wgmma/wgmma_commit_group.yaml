# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: wgmma.commit_group
summary: Closes a group of the `wgmma.mma_async` operations that were started since the last one.
manual: asynchronous-warpgroup-level-matrix-instructions-wgmma-commit-group
description: |
  Every warp of the warpgroup calls it. A group may be empty, and `wgmma_wait_group` counts it all the same.
effect: memory
requires: sm_90a ptx 8.0
operands:
  registers: tie -- Registers whose uses must stay on their side of the call.
variants:
  - syntax: wgmma.commit_group.sync.aligned
example: |
  __device__ void close_group() { ptxgen::wgmma_commit_group(); }
