# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: ld
summary: Loads from memory.
manual: data-movement-and-conversion-instructions-ld
description: |
  A scalar load returns what the pointer points to, which may be any type of 1, 2, 4, 8, 16 or 32 bytes. A vector load
  fills an array. Without semantics a load is weak: it sees another thread's write only after some other
  synchronisation.

  Eviction and prefetch hints, cache policies and 32-byte loads are for global memory, and the `L2` eviction hints for
  32-byte loads alone. Read-only data can go through `ld_nc`.
effect: memory
elementwise: space=none|global
modifiers:
  sem: volatile relaxed acquire
  scope: cta cluster gpu sys
  space: global shared shared::cluster local const param
  cop: ca cg cs lu cv
  L1: L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate
  L2: L2::evict_normal L2::evict_first L2::evict_last
  prefetch_size: L2::64B L2::128B L2::256B
  vec: v2 v4
  type: b8 b16 b32 b64 b128
let:
  # The hints that cuda::ptx spells in a function's name.
  plain: {space=global and not sem and not vec and not cop and not L2: yes}
  named: {plain and L1=none|L1::evict_first|L1::evict_last|L1::no_allocate and prefetch_size=none|L2::256B: yes}
operands:
  d: out <type>[vec] -- The value.
  addr: <space> const <type>* -- Where to read, aligned to the size of the whole load.
  policy: u64 if L2::cache_hint -- A cache policy from `createpolicy`.
expects:
  - in_global(addr) if prefetch_size or L2::cache_hint or mmio or unified or proxy::readonly
  - in_global(addr) if vec=v8 or vec=v4 and type=b64 or type=b256
  - addr % (bits(type) * count(d) // 8) == 0
  - not in_local(addr) if scope and not space and not mmio
rules:
  sem=relaxed|acquire: scope and space=none|global|shared|shared::cluster
  scope: sem=relaxed|acquire
  sem=volatile: space!=const|param and not L1 and not L2 and not L2::cache_hint
  cop: not sem and not L1 and not L2
  L1 or prefetch_size or L2::cache_hint: space=none|global
  vec and not wide: type!=b128
  vec=v4 and not wide: type!=b64
requires:
  scope: sm_70 ptx 6.0
  sem=volatile and space=local: ptx 9.1
  space=param: sm_70 ptx 7.7
  L1: sm_70 ptx 7.4
  prefetch_size: sm_75 ptx 7.4
  prefetch_size=L2::256B: sm_80
  type=b128: sm_70 ptx 8.3
  type=b128 and scope=sys: ptx 8.4
  wide: sm_100 ptx 8.8
call:
  - ld_<L2::cache_hint>(...)
  - ld_<L1>_<L2::cache_hint>_<prefetch_size>(space, addr, policy) if named and L1 or named and prefetch_size
protocol:
  - synchronizes if sem=acquire
  - polls if sem
  - unordered if space=const|param or proxy::readonly
  - acquires if sem=acquire and scope=gpu|sys
variants:
  - syntax: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}{.<prefetch_size>}{.<vec>}.<type>
      d, [addr]{, policy}
  - syntax: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.<L2>}{.L2::cache_hint}{.<prefetch_size>}.<vec>.<type>
      d, [addr]{, policy}
    modifiers: {space: global, vec: v4 v8}
    let: {wide: yes, type: {vec=v4: b64, else: b32}}
  - syntax: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.<L2>}{.L2::cache_hint}{.<prefetch_size>}.v4.b64
      d, [addr]{, policy}
    label: object
    modifiers: {space: global, type: b256}
    let: {wide: yes}
    operands: &scalar
      d: out <type> -- The value.
  - syntax: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}{.<prefetch_size>}.<type> d, [addr]{, policy}
    summary: Loads a signed byte or short, and extends its sign to 32 bits.
    modifiers: {type: s8 s16}
    operands:
      d: out s32 -- The value.
      widened: local b32
    call: ld_<L2::cache_hint>_<type>(...)
    workarounds:
      # ptxas does not see through this `prmt`, which changes no bit.
      widened_upper_half: |
        ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}{.<prefetch_size>}.<type> widened, [addr]{, policy};
        prmt.b32 d, widened, 0, 0x3210;
  - syntax: ld.mmio.<sem>.<scope>{.<space>}.<type> d, [addr]
    summary: Reads a device's register exactly once, past every cache.
    elementwise: never
    once: always
    modifiers: {sem: relaxed acquire, scope: sys, space: global}
    operands: *scalar
    requires:
      always: sm_70 ptx 8.2
      sem=acquire: sm_75 ptx 9.3
    call: default
  - syntax: ld{.<space>}.<type>.proxy::readonly d, [addr]
    summary: Loads data that nothing writes while the kernel runs.
    modifiers: {space: global, type: b8 b16 b32 b64}
    operands: *scalar
    requires: sm_90 ptx 9.4
    call: default
  - syntax: ld{.<space>}{.<vec>}.<type> d, [addr].unified
    summary: Loads from a variable that has one address on the host and on every device.
    label: unified
    modifiers: {space: global, type: b8 b16 b32 b64}
    let: {unified: yes, wide: {vec=v4 and type=b64: yes}}
    requires: sm_90 ptx 8.0
    call: ld_unified(...)
inputs: |
  policy = 0x14F0000000000000  # what createpolicy gives for evict_last
reference: d = addr[:count(d)]
cases:
  - {if: type=s8 and not sem and not cop and not L1 and not prefetch_size, in: {addr: [0xFE, 1]}, out: {d: -2}}
hazards:
  widened_upper_half:
    harm: miscompiled
    rare: true
    if: type=s8|s16
    problem: Where a byte or short is loaded and widened to a word, and the upper half of that word is taken, ptxas
      gives the lower half.
    instead: Compute the upper half from the narrow value.
exceptions:
  - ptxas: allows-older-ptx
    if: unified and not wide
    releases: 12.0..
    reason: &unchecked ptxas checks neither the version nor the target of `.unified` after an address in a register.
  - ptxas: allows-other-target
    if: unified and not wide
    releases: 12.0..
    reason: *unchecked
  - ptxas: allows-older-ptx
    if: space=param
    reason: &pointer The load is older, but only `cvta.to.param` turns a C++ pointer into a parameter's address.
  - ptxas: allows-other-target
    if: space=param
    reason: *pointer
  - ptxas: allows-excluded
    if: L2 and cop or L2 and sem=volatile
    reason: ptxas takes an L2 eviction hint beside a cache operator or `.volatile`, which the manual does not allow.
fallbacks:
  - if: wide and not unified
    note: Two loads of 16 bytes, without an `L2` eviction hint.
    syntax: |
      for i in 0..1:
        if vec=v8: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}{.<prefetch_size>}.v4.b32
          {d[4*i], d[4*i+1], d[4*i+2], d[4*i+3]}, [addr + 16 * <i>]{, policy};
        else: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<L1>}{.L2::cache_hint}{.<prefetch_size>}.v2.b64
          {d[2*i], d[2*i+1]}, [addr + 16 * <i>]{, policy};
  - if: wide and not unified
    note: The same without any hint.
    syntax: |
      for i in 0..1:
        if vec=v8: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}.v4.b32
          {d[4*i], d[4*i+1], d[4*i+2], d[4*i+3]}, [addr + 16 * <i>];
        else: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}.v2.b64
          {d[2*i], d[2*i+1]}, [addr + 16 * <i>];
  - if: L1 and not wide or L2::cache_hint and not wide or prefetch_size and not wide
    note: The hints are dropped.
    locals: {b32: word}
    syntax: |
      if type=s8|s16:  // as in the workaround
        ld{.<sem>}{.<scope>}{.<space>}{.<cop>}.<type> word, [addr];
        prmt.b32 d, word, 0, 0x3210;
      else: ld{.<sem>}{.<scope>}{.<space>}{.<cop>}{.<vec>}.<type> d, [addr];
timing: {if: space=shared and not sem and not cop and not vec or space=shared and not sem and not cop and type=b32|b64}
pitfalls:
  - Poll a flag with `sem_acquire` or `sem_relaxed` and a scope that includes its writer. A weak load may go on
    reading a stale line from L1.
  - A vector is not one atomic access, even with semantics and a scope; each element is one.
  - One 16-byte object is loaded as `.b128`, which needs CUDA 12.3 and sm_70. An array of four words works everywhere.
  - A pointer passed with `space_param` must point into a `__grid_constant__` parameter. The compiler copies any other
    parameter to the stack when its address is taken.
example: |
  __device__ void wait_for(const int* flag) {
    while (ptxgen::ld(ptxgen::sem_acquire, ptxgen::scope_gpu, ptxgen::space_global, flag) == 0) {}
  }
  __device__ void stream_in(float (&values)[4], const float* from) {
    ptxgen::ld(ptxgen::space_global, values, from, ptxgen::L1_no_allocate);
  }
