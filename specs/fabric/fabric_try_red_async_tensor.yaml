# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fabric.try_red.async.tensor
summary: Starts reducing a tile in shared memory into a tensor in a fabric endpoint.
manual: fabric-instructions-try-red-async-tensor
description: |
  The map gives the type of the elements. Names follow those of `fabric.try_put.async.tensor`, and the operation comes
  first as in `fabric_try_red`. The barrier tracks completion, and reports whether the operation failed.
effect: memory
modifiers:
  space: shared::cta
  sem: relaxed
  scope: sys
  op: and or xor min max add
  dim: 1d 2d 3d 4d 5d
  override: none override::global_dim override::global_dim_stride
requires: sm_107f ptx 9.4
rules:
  override=override::global_dim: dim=1d
  override=override::global_dim_stride: dim!=1d
let:
  counted: {counted::bytes: counted}
  overridden: {override: override}
operands:
  map: generic const void* -- The tensor map, whose base address the endpoint and offset replace.
  endpoint: u32 -- The logical endpoint.
  offset: u64 -- Where the tensor is in the endpoint; a multiple of 16.
  sizes: b16[dim] if override -- Replace the map's extents, in the low 8 bits of each.
  strides: b32[dim - 1] if override=override::global_dim_stride -- Replace the map's strides, in units of 16 bytes.
  strides_high: b16 if override=override::global_dim_stride -- Four more bits for each stride, the first lowest.
  coordinates: s32[dim] -- The first element of the tile; all 0 with `override`.
  counter: u64 if counted::bytes -- Where the 8-byte counter is in the endpoint; a multiple of 256.
  src: shared const void* -- The source, aligned to 16 bytes.
  size: u32 -- The number of bytes, which must be that of the tile; a multiple of 16.
  bar: shared b64* -- The barrier, initialized with `layout_v1`.
  policy: cache_policy if L2::cache_hint -- A cache policy from `createpolicy`.
expects:
  - offset % 16 == 0
  - src % 16 == 0
  - size % 16 == 0
  - counter % 256 == 0
  - strides_high < 16 ** (number(dim) - 1) if dim!=5d
  - sizes[i] < 256
  - coordinates[i] == 0 if override
  - map % 64 == 0
  - in_global(map)
  - bar % 8 == 0
protocol: not_local map
variants:
  - syntax: fabric.try_red.async.tensor{.multimem}.<dim>.<space>.tile.mbarrier::complete_tx::16B.mbarrier::report::fabric
      {.counted::bytes}{.L2::cache_hint}.override::global_address.<override>.<sem>.<scope>.<op>
      [map, endpoint, offset{, counter}{, sizes}{, strides}{, strides_high}, coordinates], [src], size, [bar]
      {, policy}
    call: fabric_try_red_tensor_<multimem>_<counted>_<overridden>_<L2::cache_hint>(op, space, sem, scope, map, endpoint,
      offset, counter, sizes, strides, strides_high, coordinates, src, size, bar, policy)
pitfalls:
  - Nothing checks at compile time that the map's type has the operation. The pairs are those of `fabric.try_red`.
  - The barrier counts units of 16 bytes here, while `fabric_try_get` counts bytes.
  - Call `fabric_submit` before the phase of the barrier can complete, and wait for that phase before the grid exits.
  - The source is read through the async proxy, so its writers call `fence_proxy_async` first. The endpoint is reached
    through the fabric proxy, so ordinary accesses to that memory need the fabric fences of `fence`.
example: |
  __device__ void accumulate(const void* map, unsigned endpoint, int x, int y, const void* tile, unsigned long long* bar) {
    using namespace ptxgen;
    fabric_try_red_tensor(op_add, space_shared, sem_relaxed, scope_sys, map, endpoint, 0, {x, y}, tile, 4096, bar);
  }
