# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cp.async.bulk.wait_group
summary: Waits until only the calling thread's latest groups of bulk operations are pending.
manual: data-movement-and-conversion-instructions-cp-async-bulk-wait-group
effect: memory
requires: sm_90 ptx 8.0
operands:
  pending: imm 0..2147483647 = 0 -- How many of the latest groups may stay unfinished.
variants:
  - syntax: cp.async.bulk.wait_group pending
  - syntax: cp.async.bulk.wait_group.read pending
    summary: Waits until all but the latest groups of bulk operations have read their sources, which may then be reused.
  - syntax: cp.async.bulk.wait_group.sync_restrict::proxy::async pending
    summary: Waits for all but the latest groups of bulk operations, with its ordering restricted to the async proxy.
    requires: ptx 9.5
pitfalls:
  - Operations that were not committed are not waited for.
  - After `.read` the destination may still be unwritten.
  - A block must not exit while a copy still reads its shared memory. Wait with `.read` first.
example: |
  __device__ void free_older_buffer() { ptxgen::cp_async_bulk_wait_group_read<1>(); }
