# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cp.async.bulk.commit_group
summary: Closes a group of the calling thread's bulk operations, for `cp_async_bulk_wait_group`.
manual: data-movement-and-conversion-instructions-cp-async-bulk-commit-group
description: The group takes every `.bulk_group` operation that the thread began since its last commit, and may be empty.
effect: memory
requires: sm_90 ptx 8.0
variants:
  - syntax: cp.async.bulk.commit_group
pitfalls:
  - Groups belong to one thread, so the thread that began the copies must commit them and wait for them.
  - Copies into shared memory signal a barrier, and a group does not wait for their data.
example: |
  __device__ void close_stores() { ptxgen::cp_async_bulk_commit_group(); }
