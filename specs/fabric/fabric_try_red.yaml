# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fabric.try_red
summary: Starts reducing an array in shared memory into a fabric endpoint.
manual: fabric-instructions-try-red
description: |
  The source pointer's type is the type of the elements. `.multimem` reduces into every member of a multicast endpoint.
  `.counted::bytes` also adds the bytes to a counter in the endpoint. The barrier tracks completion, and reports whether
  the operation failed.
effect: memory
signless: op=add
modifiers:
  space: shared::cta
  sem: relaxed
  scope: sys
  op: and or xor min max add
  type: b32 b64 u32 s32 u64 s64 f16 bf16 f32 f64
requires: {always: sm_100 ptx 9.3, L2::cache_hint: ptx 9.4}
let:
  counted: {counted::bytes: counted}
operands:
  endpoint: u32 -- The logical endpoint.
  offset: u64 -- Where the data is in the endpoint; a multiple of 16.
  counter: u64 if counted::bytes -- Where the 8-byte counter is in the endpoint, outside the data; a multiple of 256.
  src: shared const exact <type>* -- The source, aligned to 16 bytes.
  size: u32 -- The number of bytes; a multiple of 16.
  bar: shared b64* -- The barrier, initialized with `layout_v1`.
  policy: cache_policy if L2::cache_hint -- A cache policy from `createpolicy`.
expects:
  - offset % 16 == 0
  - src % 16 == 0
  - size % 16 == 0
  - counter % 256 == 0
  - counter < offset or offset + size <= counter
  - bar % 8 == 0
rules:
  op=and|or|xor: type=b32|b64
  op=min|max: type=u32|s32|u64|s64|f16|bf16
  op=add: type=u32|u64|f16|bf16|f32|f64
variants:
  - syntax: fabric.try_red.async{.multimem}.<space>.mbarrier::complete_tx::16B.mbarrier::report::fabric
      {.counted::bytes}{.L2::cache_hint}.<sem>.<scope>.<op>.<type>
      [endpoint, offset{, counter}], [src], size, [bar]{, policy}
    call: fabric_try_red_<multimem>_<counted>_<L2::cache_hint>(op, space, sem, scope, endpoint, offset, counter, src,
      size, bar, policy)
exceptions:
  - ptxas: allows-older-ptx
    if: L2::cache_hint
    reason: ptxas takes the cache hint in PTX 9.3, one version before the manual has it.
pitfalls:
  - The barrier counts units of 16 bytes here, while `fabric_try_get` counts bytes.
  - Call `fabric_submit` before the phase of the barrier can complete, and wait for that phase before the grid exits.
  - The source is read through the async proxy, so its writers call `fence_proxy_async` first. The endpoint is reached
    through the fabric proxy, so ordinary accesses to that memory need the fabric fences of `fence`.
example: |
  __device__ void accumulate(unsigned endpoint, unsigned long long offset, const float* tile, unsigned long long* bar) {
    using namespace ptxgen;
    fabric_try_red(op_add, space_shared, sem_relaxed, scope_sys, endpoint, offset, tile, 1024, bar);
  }
