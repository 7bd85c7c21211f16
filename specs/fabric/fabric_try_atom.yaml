# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fabric.try_atom
summary: Starts an atomic operation on one element in a fabric endpoint, and fetches its old value.
manual: fabric-instructions-try-atom
description: |
  The operand and the old value each lie in a 16-byte slot of shared memory, at byte `offset % 16`. For `op_cas` the
  source is two slots, aligned to 32 bytes: the value to compare, then the value to store. The operation completes one
  transaction on the barrier, which also reports whether it failed.
effect: memory
modifiers:
  space: shared::cta
  sem: relaxed
  scope: sys
  op: and or xor exch cas min max add
  type: b32 b64 b128 u32 u64 f16x2 bf16x2 f32 f64
requires: sm_100 ptx 9.4
operands:
  endpoint: u32 -- The logical endpoint.
  offset: u64 -- Where the element is in the endpoint; a multiple of its size.
  dst: shared exact <type>* -- The slot for the old value, aligned to 16 bytes.
  src: shared const exact <type>* -- The slot with the operand, aligned to 16 bytes, or to 32 for `op_cas`.
  bar: shared b64* -- The barrier, initialized with `layout_v1`.
  policy: cache_policy if L2::cache_hint -- A cache policy from `createpolicy`.
expects:
  - offset % (bits(type) // 8) == 0
  - dst % 16 == 0
  - src % 16 == 0 if op!=cas
  - src % 32 == 0 if op=cas
  - bar % 8 == 0
rules:
  op=and|or|xor: type=b32|b64
  op=exch|cas: type=b32|b64|b128
  op=min|max: type=u32|u64|f16x2|bf16x2
  op=add: type=u32|u64|f16x2|bf16x2|f32|f64
variants:
  - syntax: fabric.try_atom.async.<space>.mbarrier::complete_tx::16B.mbarrier::report::fabric{.L2::cache_hint}
      .<sem>.<scope>.<op>.<type> [endpoint, offset], [dst], [src], [bar]{, policy}
    call: fabric_try_atom_<L2::cache_hint>(...)
pitfalls:
  - All 16 bytes at `dst` are overwritten, however small the element is.
  - Call `fabric_submit` before the phase of the barrier can complete, and wait for that phase before the grid exits.
  - The source is read through the async proxy, so its writers call `fence_proxy_async` first. The endpoint is reached
    through the fabric proxy, so ordinary accesses to that memory need the fabric fences of `fence`.
example: |
  __device__ void take_ticket(unsigned endpoint, unsigned* old, const unsigned* one, unsigned long long* bar) {
    using namespace ptxgen;
    fabric_try_atom(space_shared, sem_relaxed, scope_sys, op_add, endpoint, 0, old, one, bar);
  }
