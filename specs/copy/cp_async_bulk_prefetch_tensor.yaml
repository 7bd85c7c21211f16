# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cp.async.bulk.prefetch.tensor
summary: Asks for a box of a tensor to be brought into L2.
manual: data-movement-and-conversion-instructions-cp-async-bulk-prefetch-tensor
description: |
  The map and the coordinates are those of `cp.async.bulk.tensor`. As in `cuda::ptx`,
  `cp_async_bulk_prefetch_tensor` always passes an eviction policy; `cp_async_bulk_prefetch_tensor_L2` is the form
  without one.
effect: memory
modifiers:
  dim: 1d 2d 3d 4d 5d
  space: global
  mode: tile tile::gather4 im2col im2col::w im2col::w::128
let:
  rank: {mode=tile::gather4: 5, else: = dim}
  extras: {mode=im2col: = dim - 2, mode=im2col::w|im2col::w::128: 2}
  attributes: {sizes and dim=1d: "override::global_dim", sizes: "override::global_dim_stride"}
  how: {mode!=tile: <mode>}
  override: {base: override}
rules:
  mode=tile::gather4: dim=2d
  mode!=tile|tile::gather4: dim>=3
  sizes: base and mode=tile
operands:
  map: generic const void* -- The tensor map, in global or constant memory or a `__grid_constant__` parameter.
  base: global const void* if override::global_address -- Replaces the map's address. It is aligned to 16 bytes, with
    128 KiB accessible from there.
  sizes: b16[dim] -- Replace the map's extents, in the low 8 bits of each. All coordinates must then be 0.
  strides: b32[dim - 1] if sizes and dim!=1d -- Replace the map's strides, in units of 16 bytes.
  strides_high: b16 if sizes and dim!=1d -- Four more bits for each stride, the first lowest. Its other bits are 0.
  coords: s32[rank] -- Where the box starts, innermost dimension first. To gather, a column and four rows.
  offsets: u16[extras] if extras -- The filter's offsets in W, H and D, which are below 256 in 4-D and below 32 in 5-D.
    In the `::w` modes, the halo (below 512, or 32 for `::w::128`) and the offset in W (below 32).
  policy: u64 = 0x10F0000000000000 -- The eviction policy, from `createpolicy`. The default is that of `cuda::ptx`.
expects:
  - map % 64 == 0
  - not in_cluster(map)
  - base % 16 == 0
  - strides_high < 16 ** (number(dim) - 1) if dim<=4
  - sizes[i] < 256
  - coords[i] == 0 if sizes
  - offsets[i] < 256 if mode=im2col and dim=4d
  - offsets[i] < 32 if mode=im2col and dim=5d or mode=im2col::w::128
  - offsets[0] < 512 if mode=im2col::w
  - offsets[1] < 32 if mode=im2col::w
requires:
  always: sm_90 ptx 8.0
  mode=tile::gather4|im2col::w|im2col::w::128: tcgen05
  L2::evict_last: sm_107f ptx 9.4
call:
  - cp_async_bulk_prefetch_tensor_<how>_<L2::evict_last>_<override>(space, map, base, sizes, strides, strides_high,
    coords, offsets, policy) if L2::cache_hint or L2::evict_last
  - cp_async_bulk_prefetch_tensor_L2_<how>_<override>(space, map, base, sizes, strides, strides_high, coords, offsets)
    if not L2::cache_hint and not L2::evict_last
protocol:
  - unordered
  - not_local map
variants:
  - syntax: cp.async.bulk.prefetch.tensor.<dim>.L2.<space>.<mode>{.L2::evict_last}{.override::global_address}
      .<attributes> [map{, base}{, sizes}{, strides}{, strides_high}, coords]{, offsets}
  - syntax: cp.async.bulk.prefetch.tensor.<dim>.L2.<space>.<mode>.L2::cache_hint{.override::global_address}
      .<attributes> [map{, base}{, sizes}{, strides}{, strides_high}, coords]{, offsets}, policy
fallbacks:
  - syntax: nothing
pitfalls:
  - A map in global memory is read through the tensormap proxy, which may hold an older one. Before its first use in a
    block, acquire it with `fence_proxy_tensormap_generic(sem_acquire, scope_sys, map, n32_t<128>{})`, also if the host
    wrote it. A `__grid_constant__` parameter needs no fence.
  - This fetches the data. To fetch the map itself, use `prefetch.tensormap`.
example: |
  __device__ void warm(const void* map, int column, int row) {
    ptxgen::cp_async_bulk_prefetch_tensor(ptxgen::space_global, map, {column, row});
  }
