# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fabric.try_put
summary: Starts a copy from shared memory to a fabric endpoint.
manual: fabric-instructions-try-put
description: |
  `.multimem` writes to every member of a multicast endpoint. `.counted::bytes` also adds the bytes to a counter in
  the endpoint, which the receiver can poll. The barrier tracks completion, and reports whether the copy failed.
effect: memory
modifiers:
  space: shared::cta
  sem: relaxed
  scope: sys
requires: {always: sm_100 ptx 9.3, L2::cache_hint: ptx 9.4}
let:
  counted: {counted::bytes: counted}
operands:
  endpoint: u32 -- The logical endpoint.
  offset: u64 -- Where the data is in the endpoint; a multiple of 16.
  counter: u64 if counted::bytes -- Where the 8-byte counter is in the endpoint, outside the data; a multiple of 256.
  src: shared const void* -- The source, aligned to 16 bytes.
  size: u32 -- The number of bytes; a multiple of 16.
  bar: shared b64* -- The barrier, initialized with `layout_v1`.
  mask: u16 if cp_mask -- One bit for each byte to write in every 16.
  policy: cache_policy if L2::cache_hint -- A cache policy from `createpolicy`.
expects:
  - offset % 16 == 0
  - src % 16 == 0
  - size % 16 == 0
  - counter % 256 == 0
  - counter < offset or offset + size <= counter
  - bar % 8 == 0
rules:
  cp_mask: not counted::bytes
variants:
  - syntax: fabric.try_put.async{.multimem}.<space>.mbarrier::complete_tx::16B.mbarrier::report::fabric
      {.counted::bytes}{.L2::cache_hint}{.cp_mask}.<sem>.<scope>.b128
      [endpoint, offset{, counter}], [src], size, [bar]{, mask}{, policy}
    call: fabric_try_put_<multimem>_<counted>_<cp_mask>_<L2::cache_hint>(...)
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
  __device__ void send(unsigned endpoint, unsigned long long offset, const void* tile, unsigned long long* bar) {
    using namespace ptxgen;
    fabric_try_put(space_shared, sem_relaxed, scope_sys, endpoint, offset, tile, 1024, bar);
  }
