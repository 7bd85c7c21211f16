# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: st
summary: Stores to memory.
manual: data-movement-and-conversion-instructions-st
description: |
  A scalar store takes any type of 1, 2, 4, 8, 16 or 32 bytes, and a vector store takes an array. Without semantics a
  store is weak: other threads are sure to see it only after some other synchronisation.

  Eviction hints, cache policies and 32-byte stores are for global memory, and the `L2` eviction hints for 32-byte
  stores alone. `st.param` has no wrapper, since it writes the arguments of a call, which C++ cannot address.
effect: memory
once: space=none|global
modifiers:
  sem: volatile relaxed release
  scope: cta cluster gpu sys
  space: global shared shared::cluster local
  cop: wb cg cs wt
  L1: L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate
  L2: L2::evict_normal L2::evict_first L2::evict_last
  vec: v2 v4
  type: b8 b16 b32 b64 b128
let:
  # The hints that cuda::ptx spells in a function's name.
  named: {space=global and not sem and not vec and not L2 and L1=L1::evict_first|L1::evict_last|L1::no_allocate: yes}
operands:
  addr: <space> <type>* -- Where to write, aligned to the size of the whole store.
  value: <type>[vec] -- What to write.
  policy: u64 if L2::cache_hint -- A cache policy from `createpolicy`.
expects:
  - in_global(addr) if L2::cache_hint or mmio
  - in_global(addr) if vec=v8 or vec=v4 and type=b64 or type=b256
  - addr % (bits(type) * count(value) // 8) == 0
  - not in_local(addr) if scope and not space and not mmio
rules:
  sem=relaxed|release: scope and space!=local
  scope: sem=relaxed|release
  sem=volatile: not L1 and not L2 and not L2::cache_hint
  cop: not sem and not L1 and not L2
  L1 or L2::cache_hint: space=none|global
  vec and not wide: type!=b128
  vec=v4 and not wide: type!=b64
requires:
  scope: sm_70 ptx 6.0
  sem=volatile and space=local: ptx 9.1
  L1: sm_70 ptx 7.4
  type=b128: sm_70 ptx 8.3
  type=b128 and scope=sys: ptx 8.4
  wide: sm_100 ptx 8.8
call:
  - st_<L2::cache_hint>(...)
  - st_<L1>_<L2::cache_hint>(space, addr, value, policy) if named
protocol:
  - synchronizes if sem=release
  - releases if sem=release and scope=gpu|sys
variants:
  - syntax: st{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}{.<vec>}.<type> [addr], value{, policy}
  - syntax: st{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.<L2>}{.L2::cache_hint}.<vec>.<type> [addr], value{, policy}
    modifiers: {space: global, vec: v4 v8}
    let: {wide: yes, type: {vec=v4: b64, else: b32}}
  - syntax: st{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.<L2>}{.L2::cache_hint}.v4.b64 [addr], value{, policy}
    label: object
    modifiers: {space: global, type: b256}
    let: {wide: yes}
    operands: &scalar
      value: <type> -- What to write.
  - syntax: st.mmio.<sem>.<scope>{.<space>}.<type> [addr], value
    summary: Writes a device's register exactly once, past every cache.
    modifiers: {sem: relaxed release, scope: sys, space: global}
    operands: *scalar
    requires:
      always: sm_70 ptx 8.2
      sem=release: sm_75 ptx 9.3
    call: default
inputs: |
  policy = 0x14F0000000000000  # what createpolicy gives for evict_last
reference: addr[:count(value)] = value
cases:
  - if: type=b16 and vec=v2 and not sem and not cop and not L1
    in: {addr: [1, 2, 3], value: [8, 9]}
    out: {addr: [8, 9, 3]}
exceptions:
  - ptxas: allows-excluded
    if: L2 and cop or L2 and sem=volatile
    reason: ptxas takes an L2 eviction hint beside a cache operator or `.volatile`, which the manual does not allow.
fallbacks:
  - if: wide
    note: Two stores of 16 bytes, without an `L2` eviction hint.
    syntax: |
      for i in 0..1:
        if vec=v8: st{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}.v4.b32
          [addr + 16 * <i>], {value[4*i], value[4*i+1], value[4*i+2], value[4*i+3]}{, policy};
        else: st{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}.v2.b64
          [addr + 16 * <i>], {value[2*i], value[2*i+1]}{, policy};
  - if: wide
    note: The same without any hint.
    syntax: |
      for i in 0..1:
        if vec=v8: st{.<sem>}{.<scope>}{.<space>}{.<cop>}.v4.b32
          [addr + 16 * <i>], {value[4*i], value[4*i+1], value[4*i+2], value[4*i+3]};
        else: st{.<sem>}{.<scope>}{.<space>}{.<cop>}.v2.b64
          [addr + 16 * <i>], {value[2*i], value[2*i+1]};
  - if: L1 and not wide or L2::cache_hint and not wide
    note: The hints are dropped.
    syntax: st{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<vec>}.<type> [addr], value
timing: {if: space=shared and not sem and not cop}
pitfalls:
  - A release publishes what the calling thread wrote, and what it has synchronised with. To publish a whole block's
    writes, put a barrier before the one thread's release.
  - A vector is not one atomic access, even with semantics and a scope; each element is one.
  - One 16-byte object is stored as `.b128`, which needs CUDA 12.3 and sm_70. An array of four words works everywhere.
example: |
  __device__ void publish(float* data, float value, int* flag) {
    *data = value;
    ptxgen::st(ptxgen::sem_release, ptxgen::scope_gpu, ptxgen::space_global, flag, 1);
  }
