# yaml-language-server: $schema=../../generated/schema/portable.json
format: 1

# Where a vendor lacks a scope, it gets the next wider one.
scopes:
  thread: {nvidia: cta, amd: singlethread, summary: The calling thread.}
  warp: {nvidia: cta, amd: wavefront, summary: The caller's warp or wavefront.}
  block: {nvidia: cta, amd: workgroup, summary: The caller's block.}
  cluster: {nvidia: cluster, before_sm_90: gpu, amd: agent, summary: The caller's cluster of blocks.}
  device: {nvidia: gpu, amd: agent, summary: Every thread on the caller's GPU.}
  system: {nvidia: sys, amd: system, summary: Every thread on any GPU or on the host.}

# An access that an order leaves out is a compile error.
orders:
  relaxed:
    summary: Atomic, and orders nothing else.
    nvidia: {load: relaxed, store: relaxed, update: relaxed, fence: nothing}
    amd: monotonic
  acquire:
    summary: Later accesses stay after it.
    nvidia: {load: acquire, update: acquire, fence: acq_rel}
    amd: acquire
  release:
    summary: Earlier accesses stay before it.
    nvidia: {store: release, update: release, fence: acq_rel}
    amd: release
  acq_rel:
    summary: Both acquires and releases.
    nvidia: {update: acq_rel, fence: acq_rel}
    amd: acq_rel
  seq_cst:
    summary: Acquires and releases, and all threads of the scope agree on one order of such operations.
    leading_fence: sc  # which also releases, so the access itself need not
    nvidia: {load: acquire, store: relaxed, update: acquire, fence: sc}
    amd: seq_cst

operations:
  exchange: {nvidia: exch, amd: exchange, floats: native, summary: Stores the operand.}
  fetch_add: {nvidia: add, amd: fetch_add, floats: native, summary: Adds the operand; integers wrap.}
  fetch_sub: {nvidia: add, negate: true, amd: fetch_sub, floats: native, summary: Subtracts the operand; integers wrap.}
  fetch_and: {nvidia: and, amd: fetch_and, floats: none, summary: Clears the bits that the operand lacks.}
  fetch_or: {nvidia: or, amd: fetch_or, floats: none, summary: Sets the operand's bits.}
  fetch_xor: {nvidia: xor, amd: fetch_xor, floats: none, summary: Flips the operand's bits.}
  fetch_min: {nvidia: min, amd: fetch_min, floats: loop, summary: Keeps the smaller value.}
  fetch_max: {nvidia: max, amd: fetch_max, floats: loop, summary: Keeps the larger value.}
