# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: red.async
summary: Combines a value into another block's shared memory, and reports the bytes to a barrier there.
manual: parallel-synchronization-and-communication-instructions-red-async
effect: memory
signless: op=add
requires: sm_90 ptx 8.1
modifiers:
  sem: relaxed
  scope: cluster
  space: shared::cluster generic
  op: add
operands:
  addr: <space> <type>* -- What to update.
  value: <type> -- What to combine into it.
  barrier: <space> b64* -- The barrier that is told of the bytes, in the same block as `addr`.
expects:
  - addr % (bits(value) // 8) == 0
  - barrier % 8 == 0
  - in_cluster(addr) if sem=relaxed
  - in_cluster(barrier)
  - not in_shared(addr) if sem=relaxed and space=generic
  - in_global(addr) if sem=release
call:
  - red_async(op, addr, value, barrier) if space=shared::cluster
  - red_async(sem, scope, space, op, addr, value, barrier)
protocol: completes barrier
variants:
  - syntax: red.async.<sem>.<scope>.<space>.mbarrier::complete_tx::bytes.<op>.<type> [addr], value, [barrier]
    group: cluster
    modifiers:
      op: add min max inc dec and or xor
      type: b32 u32 s32 u64
    rules:
      op=add: type=u32|s32|u64
      op=min|max: type=u32|s32
      op=inc|dec: type=u32
      op=and|or|xor: type=b32
  - syntax: red.async.<sem>.<scope>.<space>.mbarrier::complete_tx::bytes.<op>.u64 [addr], value, [barrier]
    group: cluster
    label: signed
    operands:
      addr: <space> s64* -- What to update.
      value: s64 -- What to combine into it.
  - syntax: red.async{.mmio}.<sem>.<scope>.<space>.<op>.<type> [addr], value
    group: global
    summary: Begins a releasing addition to global memory, without making the thread wait for its earlier writes.
    modifiers:
      sem: release
      scope: gpu sys
      space: global generic
      type: u32 s32 u64 s64
    rules:
      mmio: scope=sys
    requires: sm_100 ptx 8.7
    call: default
pitfalls:
  - The form with a barrier is undefined on the calling block's own memory.
  - The barrier must expect the value's size for every thread that makes the call.
example: |
  __device__ void count(ptxgen::cluster_address<unsigned> total, ptxgen::cluster_address<unsigned long long> barrier) {
    ptxgen::red_async(ptxgen::op_add, total, 1, barrier);
  }
exceptions:
  - ptxas: allows-excluded
    if: mmio and scope=gpu
    releases: 12.8..13.0
    reason: ptxas takes `.mmio` at GPU scope, which the manual forbids.
