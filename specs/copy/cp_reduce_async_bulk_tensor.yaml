# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cp.reduce.async.bulk.tensor
summary: Begins to combine a box in shared memory, element by element, into a tensor in global memory.
manual: data-movement-and-conversion-instructions-cp-reduce-async-bulk-tensor
description: |
  The map gives the elements' type. Each element is updated atomically, as a relaxed operation at GPU scope, and those
  outside the tensor are skipped. The reduction joins the thread's next bulk group.
effect: memory
requires: sm_90 ptx 8.0
modifiers:
  dim: 1d 2d 3d 4d 5d
  to: {tag: space, values: global}
  from: {tag: space, values: "shared::cta"}
  op: add min max inc dec and or xor
  mode: tile im2col_no_offs im2col_no_offs::w
let:
  attributes: {sizes and dim=1d: "override::global_dim", sizes: "override::global_dim_stride"}
  how: {mode!=tile: <mode>}
  override: {base: override}
operands:
  map: generic const void* -- The tensor map, in global or constant memory or a `__grid_constant__` parameter.
  base: global const void* if override::global_address -- Replaces the map's address. It is aligned to 16 bytes, with
    128 KiB accessible from there.
  sizes: b16[dim] -- Replace the map's extents, in the low 8 bits of each. All coordinates must then be 0.
  strides: b32[dim - 1] if sizes and dim!=1d -- Replace the map's strides, in units of 16 bytes.
  strides_high: b16 if sizes and dim!=1d -- Four more bits for each stride, the first lowest. Its other bits are 0.
  coords: s32[dim] -- Where the box starts, innermost dimension first. None may be negative.
  src: <from> const void* -- The box, aligned to 128 bytes, or to the period of the map's swizzle.
  policy: cache_policy if L2::cache_hint -- The eviction policy, from `createpolicy`.
expects:
  - src % 128 == 0
  - map % 64 == 0
  - not in_cluster(map)
  - base % 16 == 0
  - strides_high < 16 ** (number(dim) - 1) if dim<=4
  - sizes[i] < 256
  - coords[i] == 0 if sizes
  - coords[i] >= 0 if not sizes
rules:
  mode!=tile: dim>=3
  sizes: base and mode=tile
protocol:
  - proxy async src
  - not_local map
  - proxy tensormap map
  - starts cp.async.bulk.wait_group
  - sends
variants:
  - syntax: cp.reduce.async.bulk.tensor.<dim>.<to>.<from>.<op>.<mode>{.override::global_address}.<attributes>.bulk_group
      {.L2::cache_hint} [map{, base}{, sizes}{, strides}{, strides_high}, coords], [src]{, policy}
    call: cp_reduce_async_bulk_tensor_<how>_<override>_<L2::cache_hint>(to, from, op, map, base, sizes, strides,
      strides_high, coords, src, policy)
pitfalls:
  - A map in global memory is read through the tensormap proxy, which may hold an older one. Before its first use in a
    block, acquire it with `fence_proxy_tensormap_generic(sem_acquire, scope_sys, map, n32_t<128>{})`, also if the host
    wrote it. A `__grid_constant__` parameter needs no fence.
  - The reduction runs in the async proxy. Each thread that wrote the box calls `fence_proxy_async()`, and the block
    synchronizes, before one thread begins it.
  - The compiler cannot check the operation against the map's type. `op_inc` and `op_dec` need `u32`, the bitwise
    operations need integers, and `f32` has only `op_add`.
example: |
  #include <ptxgen/cp_async_bulk_commit_group.cuh>
  #include <ptxgen/cp_async_bulk_wait_group.cuh>
  #include <ptxgen/fence.cuh>

  // Adds a tile in shared memory to one box of a matrix. The whole block calls this after writing the tile.
  __device__ void accumulate(const void* map, int column, int row, const float* tile) {
    using namespace ptxgen;
    fence_proxy_async(space_shared);  // lets the copy see this thread's writes
    __syncthreads();
    if (threadIdx.x == 0) {
      cp_reduce_async_bulk_tensor(space_global, space_shared, op_add, map, {column, row}, tile);
      cp_async_bulk_commit_group();
      cp_async_bulk_wait_group_read<0>();
    }
    __syncthreads();  // the tile may be written again
  }
