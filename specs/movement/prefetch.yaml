# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: prefetch
summary: Starts to bring the line at an address into a cache.
manual: data-movement-and-conversion-instructions-prefetch-prefetchu
description: |
  `prefetch_L1` and `prefetch_L2` without a space tag mean global memory; `space_generic` selects generic addressing.
effect: memory
elementwise: space!=local
operands:
  addr: <space> const void* -- Any byte of the line. For shared memory nothing happens.
expects:
  - in_global(addr) if valid_addr
  - in_global(addr) or in_cluster(addr) if space=global and not valid_addr
protocol: [unordered, not_local addr if tensormap]
variants:
  - syntax: prefetch.<space>.<level> [addr]
    modifiers: {space: global local generic, level: L1 L2}
    call: [default, prefetch_<level>(addr) if space=global]
  - syntax: prefetch.<space>.L1::32B.valid_addr [addr]
    summary: Starts to bring at least 32 bytes into L1, from an address that must be valid.
    modifiers: {space: global generic}
    operands:
      addr: <space> const void* -- A byte of global memory that may be read.
    requires: sm_90 ptx 9.4
    call: [default, prefetch_L1_32B(addr) if space=global]
  - syntax: prefetch.<space>.<priority> [addr]
    summary: Starts to bring the line at an address into L2, with an eviction priority.
    modifiers: {space: global, priority: "L2::evict_last L2::evict_normal"}
    requires: sm_80 ptx 7.4
    call: [default, prefetch_<priority>(addr)]
  - syntax: prefetch{.<space>}.tensormap [addr]
    summary: Starts to fetch a tensor map for the tensor copies that follow.
    modifiers: {space: const param}
    operands:
      addr: <space> const void* -- The tensor map.
    requires: sm_90 ptx 8.0
fallbacks:
  - if: priority
    syntax: prefetch.<space>.L2 [addr]
  - if: valid_addr
    syntax: prefetch.<space>.L1 [addr]
  - if: tensormap
    syntax: nothing
pitfalls:
  - A tensor map that is a kernel parameter must be `__grid_constant__`, or its address is that of a copy on the stack.
example: |
  __device__ void warm(const float* next_tile) {
    ptxgen::prefetch_L2(next_tile);
  }
