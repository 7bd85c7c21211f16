# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fence
summary: Orders the calling thread's memory accesses, as seen by the threads of a scope.
manual: parallel-synchronization-and-communication-instructions-membar
description: |
  `sem_acq_rel`, the default, is enough to hand data over through a relaxed flag. `sem_sc` also keeps a store ahead of
  a later load.

  A proxy is a path to memory with caches of its own: ordinary accesses are generic, bulk copies and `wgmma` are
  asynchronous, tensor maps have a third, and `fabric` operations reach an endpoint through a fourth. Only a proxy fence
  orders accesses on different paths.
effect: memory
elementwise: always
requires: sm_70 ptx 6.0
modifiers:
  sem: acquire release
  scope: cta cluster gpu sys
expects: in_global(addr)
protocol:
  - synchronizes if not mbarrier_init
  - fences_some if mbarrier_init
  - proxy_fence async if proxy and async and space!=global or async::generic
  - proxy_fence tensormap if tensormap::generic and sem=acquire
  - proxy_release tensormap if tensormap::generic and sem=release
  - fences barriers if not proxy and sem!=acquire and scope!=cta
  - releases if not proxy and not alias and sem!=acquire and scope=gpu|sys
variants:
  - syntax: fence{.<sem>}.<scope>
    modifiers: {sem: sc acq_rel acquire release}
    requires: {sem=acquire|release: sm_90 ptx 8.6}
  - syntax: fence.<sem>.sync_restrict::<space>.<scope>
    group: sync_restrict
    summary: Acquires the cluster's shared memory, or releases the block's, and orders nothing else.
    modifiers: {space: "shared::cta shared::cluster", scope: cluster}
    rules: &acquire_remote_release_own
      sem=acquire: space=shared::cluster
      sem=release: space=shared::cta
    requires: sm_90 ptx 8.6
    call: fence_sync_restrict(...)
  - syntax: fence.mbarrier_init.<sem>.<scope>
    group: mbarrier_init
    summary: Releases the calling thread's earlier `mbarrier_init` calls to the cluster.
    modifiers: {sem: release, scope: cluster}
    requires: sm_90 ptx 8.0
  - syntax: fence.proxy.alias{.<sem>.<scope>}
    group: proxy_alias
    summary: Orders accesses that reach one location through different virtual addresses.
    modifiers: {scope: sys}
    requires: {always: ptx 7.5, sem: sm_90 ptx 9.4}
    call: [default, fence_proxy_alias(sem) if sem]
  - syntax: fence.proxy.async{.<space>}
    group: proxy_async
    summary: Orders ordinary accesses and those of the asynchronous proxy, in one state space or in all.
    modifiers: {space: "global shared::cta shared::cluster"}
    requires: sm_90 ptx 8.0
  - syntax: fence.proxy.async::generic.<sem>.sync_restrict::<space>.<scope>
    group: proxy_async
    summary: Orders ordinary accesses to shared memory before those of the asynchronous proxy.
    modifiers: {space: "shared::cta shared::cluster", scope: cluster}
    rules: *acquire_remote_release_own
    requires: sm_90 ptx 8.6
    call: fence_proxy_async_generic_sync_restrict(sem, space, scope)
  - syntax: fence.proxy.async::generic.<sem>.<restriction>.<scope>
    group: proxy_async
    summary: Orders the calling thread's reads of the cluster's shared memory before asynchronous writes to it.
    modifiers: {sem: release, space: "shared::cluster", scope: cta cluster}
    let: {restriction: "sync_restrict::<space>::read"}
    requires: sm_90 ptx 9.4
    call: fence_proxy_async_generic_sync_restrict(sem, space, scope)
  - syntax: fence.proxy.tensormap::generic.<sem>.<scope>
    group: proxy_tensormap
    summary: Publishes ordinary writes to a tensor map.
    modifiers: {sem: release}
    requires: sm_90 ptx 8.3
  - syntax: fence.proxy.tensormap::generic.<sem>.<scope> [addr], size
    group: proxy_tensormap
    summary: Makes the tensor copies that follow see a tensor map that was published.
    modifiers: {sem: acquire}
    operands:
      addr: generic const void* -- The tensor map, in global memory.
      size: imm 128 = 128 -- Its size in bytes.
    requires: sm_90 ptx 8.3
  - syntax: fence.proxy.<proxies>.alias.<sem>.<scope>
    group: proxy_fabric
    summary: Releases or acquires earlier accesses through the second proxy of the name, for later ones through the first.
    modifiers: {proxies: "generic::fabric fabric::generic fabric::fabric", scope: sys}
    requires: sm_100 ptx 9.3
    call: [default, fence_proxy_<proxies>_alias(sem)]
  - syntax: fence.alias.sync_restrict::read.<sem>.<scope>
    group: proxy_alias
    summary: Orders the calling thread's reads before later writes through another virtual address.
    modifiers: {sem: release, scope: sys}
    requires: sm_90 ptx 9.5
    call: [default, fence_alias_sync_restrict_read_release_sys()]
exceptions:
  - ptxas: allows-older-ptx
    if: &one_way sem=acquire|release and not proxy and not space and not mbarrier_init and not alias
    releases: ..13.0
    reason: &unchecked ptxas checks neither the version nor the target of a plain `.acquire` or `.release` fence.
  - ptxas: allows-other-target
    if: *one_way
    releases: ..13.0
    reason: *unchecked
pitfalls:
  - A fence orders; it does not wait for other threads. It takes one on each side, with an atomic or relaxed access
    between them.
  - After ordinary stores to shared memory, each writing thread calls `fence_proxy_async` and then meets the others at
    a barrier, before one of them starts a bulk copy or a `wgmma` that reads the data.
  - Reads need it too. Before a bulk copy refills shared memory that threads have read with ordinary loads, each reader
    calls `fence_proxy_async` and then arrives at the barrier that frees the buffer.
  - The fabric fences are named `to::from`. To read with ordinary loads what a `fabric` operation wrote, acquire with
    `generic::fabric`. They cover the endpoint's memory alone; such an operation reaches shared memory through the
    asynchronous proxy.
  - A tensor map in global memory is read through the tensormap proxy. Each block acquires it with
    `fence_proxy_tensormap_generic` before its first use, also if the host wrote it with `cudaMemcpy`.
example: |
  __device__ void publish(int* data, volatile int* flag) {
    *data = 42;
    ptxgen::fence(ptxgen::sem_acq_rel, ptxgen::scope_gpu);
    *flag = 1;
  }
