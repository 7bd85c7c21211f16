# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: cp.async.bulk.tensor
summary: Begins to copy a box of a tensor from global to shared memory.
manual: data-movement-and-conversion-instructions-cp-async-bulk-tensor
description: |
  A tensor map, made on the host by `cuTensorMapEncodeTiled` or `cuTensorMapEncodeIm2col`, describes the tensor and the
  box. The tags are the destination's space and then the source's, and the length of `coords` gives the dimension. A
  load reports its bytes to a barrier; a store joins the thread's next bulk group. Elements outside the tensor are
  loaded as the map's fill value, and are not stored.

  The name grows in this order: the mode unless it is `.tile`, `_multicast_32b`, `_override`, `_L2_cache_hint`. A
  16-bit multicast only adds its mask. Loads with a report, an override or a 32-bit mask take both a `cta_group` and a
  report tag, as in `cuda::ptx`; `cta_group_1, mbarrier_report_disabled` are the defaults of PTX.
effect: memory
modifiers:
  dim: 1d 2d 3d 4d 5d
  to: {tag: space, values: "shared::cta shared::cluster"}
  from: {tag: space, values: global}
  mode: tile tile::gather4 im2col im2col::w im2col::w::128
  multicast: multicast::cluster multicast::cluster::32b
  cta_group: cta_group::1 cta_group::2
  report_mechanism: >-
    mbarrier::report::disabled mbarrier::report::validity::per_element::ff
    mbarrier::report::validity::per_16bytes::80000000 mbarrier::report::validity::per_16bytes::8000
    mbarrier::report::validity::per_16bytes::80 mbarrier::report::validity::per_16bytes::8
let:
  rank: {mode=tile::gather4|tile::scatter4: 5, else: = dim}
  extras: {mode=im2col: = dim - 2, mode=im2col::w|im2col::w::128: 2}
  attributes: {sizes and dim=1d: "override::global_dim", sizes: "override::global_dim_stride"}
  mask: {multicast=multicast::cluster::32b: u32, else: multicast_mask}
  how: {mode!=tile: <mode>}
  fan: {multicast=multicast::cluster::32b: multicast_32b}
  override: {base: override}
  signalled: {cta_group=cta_group::2: "shared::cluster", else: <to>}
operands:
  dst: <to> void* -- Where the box goes, aligned to 128 bytes, or to the period of the map's swizzle.
  src: <from> const void* -- The box, aligned to 128 bytes, or to the period of the map's swizzle.
  map: generic const void* -- The tensor map, in global or constant memory or a `__grid_constant__` parameter.
  base: global const void* if override::global_address -- Replaces the map's address. It is aligned to 16 bytes, with
    128 KiB accessible from there.
  sizes: b16[dim] -- Replace the map's extents, in the low 8 bits of each. All coordinates must then be 0.
  strides: b32[dim - 1] if sizes and dim!=1d -- Replace the map's strides, in units of 16 bytes.
  strides_high: b16 if sizes and dim!=1d -- Four more bits for each stride, the first lowest. Its other bits are 0.
  coords: s32[rank] -- Where the box starts, innermost dimension first. To gather or scatter, a column and four rows.
  barrier: <signalled> b64* -- The barrier that is told of the bytes. It is in the block of `dst`, or with
    `cta_group_2` in either block of that block's pair.
  offsets: u16[extras] if extras -- The filter's offsets in W, H and D, which are below 256 in 4-D and below 32 in 5-D.
    In the `::w` modes, the halo (below 512, or 32 for `::w::128`) and the offset in W (below 32).
  blocks: <mask> if multicast -- One bit for the rank of each block that gets the data and the signal.
  policy: cache_policy if L2::cache_hint -- The eviction policy, from `createpolicy`.
expects:
  - dst % 128 == 0
  - src % 128 == 0
  - map % 64 == 0
  - not in_cluster(map)
  - base % 16 == 0
  - strides_high < 16 ** (number(dim) - 1) if dim<=4
  - sizes[i] < 256
  - coords[i] == 0 if sizes
  - coords[i] >= 0 if to=global and not sizes and mode!=tile::scatter4
  - coords[i] >= 0 or sm == 107 if mode=tile::scatter4
  - offsets[i] < 256 if mode=im2col and dim=4d
  - offsets[i] < 32 if mode=im2col and dim=5d or mode=im2col::w::128
  - offsets[0] < 512 if mode=im2col::w
  - offsets[1] < 32 if mode=im2col::w
  - barrier % 8 == 0
rules:
  mode=tile::gather4|tile::scatter4: dim=2d
  mode!=tile|tile::gather4|tile::scatter4: dim>=3
  multicast: to=shared::cluster
  sizes: base and mode=tile and multicast!=multicast::cluster
requires:
  always: sm_90 ptx 8.0
  to=shared::cta: ptx 8.6
  mode=tile::gather4|im2col::w: sm_100 ptx 8.6
  mode=tile::gather4|im2col::w and to=shared::cluster: tcgen05
  cta_group or mode=tile::scatter4|im2col::w::128: tcgen05
  report_mechanism: sm_107f ptx 9.4
call: cp_async_bulk_tensor_<how>_<fan>_<override>_<L2::cache_hint>(to, from, cta_group, report_mechanism,
  dst, map, base, sizes, strides, strides_high, coords, src, barrier, offsets, blocks, policy)
protocol:
  - proxy async dst src
  - not_local map
  - proxy tensormap map
  - starts cp.async.bulk.wait_group if bulk_group
  - sends if bulk_group
  - completes barrier
layouts:
  dst: &swizzles swizzle_bytes128 swizzle_bytes64 swizzle_bytes32 swizzle_bytes128_atom32
  src: *swizzles
variants:
  - syntax: cp.async.bulk.tensor.<dim>.<to>.<from>.<mode>.mbarrier::complete_tx::bytes{.<multicast>}{.<cta_group>}
      {.L2::cache_hint} [dst], [map, coords], [barrier]{, offsets}{, blocks}{, policy}
    group: load
    modifiers: {multicast: "multicast::cluster"}
  - syntax: cp.async.bulk.tensor.<dim>.<to>.<from>.<mode>.mbarrier::complete_tx::bytes{.<multicast>}.<cta_group>
      .<report_mechanism>{.L2::cache_hint}{.override::global_address}.<attributes>
      [dst], [map{, base}{, sizes}{, strides}{, strides_high}, coords], [barrier]{, offsets}{, blocks}{, policy}
    group: load_with_report
    summary: Begins to load a box of a tensor, and can report a pattern in the data to a barrier of `layout_v1`.
  - syntax: cp.async.bulk.tensor.<dim>.<to>.<from>.<mode>.bulk_group{.L2::cache_hint}{.override::global_address}
      .<attributes> [map{, base}{, sizes}{, strides}{, strides_high}, coords], [src]{, policy}
    group: store
    summary: Begins to copy a box of a tensor from shared to global memory.
    modifiers:
      to: {tag: space, values: global}
      from: {tag: space, values: "shared::cta"}
      mode: tile tile::scatter4 im2col_no_offs im2col_no_offs::w
hazards:
  cluster_copy_driver_call:
    harm: slow
    if: to=shared::cluster and from=global
    targets: sm_120
    problem: ptxas turns a bulk copy from global memory to `space_cluster` into a call into the driver.
    instead: For the block's own memory, use `space_shared`.
  multicast_advisory:
    harm: slow
    if: multicast
    targets: sm_90
    except: sm_90a tcgen05
    releases: 12.2..
    problem: ptxas warns that multicast may be much slower on this target, and `-Werror` makes that an error.
    instead: Build for one of the targets excepted, or let each block copy for itself. To keep the multicast, pass
      `-Xptxas -suppress-async-bulk-multicast-advisory-warning`.
pitfalls:
  - The copy runs in the async proxy. Each thread that wrote the box to be stored calls `fence_proxy_async()`, and the
    block synchronizes, before one thread begins the store.
  - Reads need the fence too. Before a copy refills a buffer that threads have read with ordinary loads, each reader
    calls `fence_proxy_async()` and then arrives at the barrier that frees the buffer.
  - The barrier must expect the bytes of the whole box, those outside the tensor too. With multicast, each receiving
    block's copy is reported on its own, and all barriers that are told must be initialized before the copy begins.
  - Without `cta_group_2`, a receiving block's own barrier is told. With it, `barrier` chooses the even or the odd block
    of each pair, whose barrier must then expect the bytes of both blocks' copies.
  - For the other block's barrier, prefer `space_cluster`. The manual of PTX 9.4 leaves that case undefined with
    `space_shared`, although ptxas 13.5 gives both the same code for sm_100a.
  - A map that is passed by value must be a `const __grid_constant__` parameter. Otherwise its address is that of a
    copy in local memory.
  - A map in global memory is read through the tensormap proxy, which may hold an older one. Before its first use in a
    block, acquire it with `fence_proxy_tensormap_generic(sem_acquire, scope_sys, map, n32_t<128>{})`, also if the host
    wrote it. A `__grid_constant__` parameter needs no fence.
  - One thread begins a copy. If a whole warp makes the call, there are 32 copies and 32 times the bytes.
  - A `space_shared` destination needs CUDA 12.8. `space_cluster` takes the block's own memory too, from CUDA 12.0,
    but is slow on sm_120 and later.
  - A load's coordinates may be negative, but a store's may not, except for `.tile::scatter4` on sm_107f.
example: |
  #include <ptxgen/cp_async_bulk_commit_group.cuh>
  #include <ptxgen/cp_async_bulk_wait_group.cuh>
  #include <ptxgen/fence.cuh>
  #include <ptxgen/mbarrier_arrive.cuh>
  #include <ptxgen/mbarrier_init.cuh>
  #include <ptxgen/mbarrier_try_wait.cuh>

  // Each block of 256 threads doubles one box of a matrix. `map` points to a CUtensorMap, such as a
  // __grid_constant__ parameter, for a 2-D tensor of floats with boxes of 16 x 16.
  __device__ void double_box(const void* map) {
    using namespace ptxgen;
    __shared__ alignas(128) float tile[16 * 16];
    __shared__ unsigned long long barrier;
    const int column = blockIdx.x * 16, row = blockIdx.y * 16;

    if (threadIdx.x == 0) {
      mbarrier_init(&barrier, 1);
      fence_proxy_async(space_shared);                   // lets the copy see the initialized barrier
      mbarrier_arrive_expect_tx(&barrier, sizeof tile);  // the whole box, also at the matrix's edge
      // Two coordinates select .2d. The innermost comes first.
      cp_async_bulk_tensor(space_shared, space_global, tile, map, {column, row}, &barrier);
    }
    __syncthreads();
    mbarrier_wait_parity(&barrier, 0);

    tile[threadIdx.x] *= 2;

    fence_proxy_async(space_shared);  // lets the copy see this thread's store
    __syncthreads();
    if (threadIdx.x == 0) {
      cp_async_bulk_tensor(space_global, space_shared, map, {column, row}, tile);
      cp_async_bulk_commit_group();
      cp_async_bulk_wait_group_read<0>();  // the block must live until the copy has read the tile
    }
  }
host_example: |
  #include <cuda.h>  // link with -lcuda

  __global__ void double_all(const __grid_constant__ CUtensorMap map) { double_box(&map); }

  // `matrix` is row-major and aligned to 16 bytes, and so is each row: `columns` is a multiple of 4.
  CUresult launch(float* matrix, unsigned rows, unsigned columns) {
    const cuuint64_t size[] = {columns, rows};              // in elements, the innermost first
    const cuuint64_t stride[] = {columns * sizeof(float)};  // in bytes; the innermost has none
    const cuuint32_t box[] = {16, 16};                      // what one copy moves
    const cuuint32_t step[] = {1, 1};                       // it takes every element
    CUtensorMap map;
    const CUresult status = cuTensorMapEncodeTiled(
        &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix, size, stride, box, step,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);  // beyond the edge, a load gives zeros
    if (status == CUDA_SUCCESS) double_all<<<dim3((columns + 15) / 16, (rows + 15) / 16), 256>>>(map);
    return status;
  }
