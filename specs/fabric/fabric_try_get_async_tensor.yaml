# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: fabric.try_get.async.tensor
summary: Starts a copy of a tensor's tile from a fabric endpoint to shared memory.
manual: fabric-instructions-try-get-async-tensor
description: |
  The endpoint is a unicast one. Functions with `override` in their name also replace the sizes and strides of the
  map. The copy completes the tile's bytes on the barrier, which also reports whether it failed.
effect: memory
modifiers:
  space: shared::cta
  sem: relaxed
  scope: sys
  dim: 1d 2d 3d 4d 5d
  override: none override::global_dim override::global_dim_stride
requires: sm_107f ptx 9.4
rules:
  override=override::global_dim: dim=1d
  override=override::global_dim_stride: dim!=1d
let:
  overridden: {override: override}
operands:
  dst: shared void* -- The destination, aligned to 16 bytes.
  map: generic const void* -- The tensor map, whose base address the endpoint and offset replace.
  endpoint: u32 -- The logical endpoint.
  offset: u64 -- Where the tensor is in the endpoint; a multiple of 16.
  sizes: b16[dim] if override -- Replace the map's extents, in the low 8 bits of each.
  strides: b32[dim - 1] if override=override::global_dim_stride -- Replace the map's strides, in units of 16 bytes.
  strides_high: b16 if override=override::global_dim_stride -- Four more bits for each stride, the first lowest.
  coordinates: s32[dim] -- The first element of the tile; all 0 with `override`.
  bar: shared b64* -- The barrier, initialized with `layout_v1`.
  policy: cache_policy if L2::cache_hint -- A cache policy from `createpolicy`.
expects:
  - dst % 16 == 0
  - offset % 16 == 0
  - strides_high < 16 ** (number(dim) - 1) if dim!=5d
  - sizes[i] < 256
  - coordinates[i] == 0 if override
  - map % 64 == 0
  - in_global(map)
  - bar % 8 == 0
protocol: not_local map
variants:
  - syntax: fabric.try_get.async.tensor.<dim>.<space>.tile.mbarrier::complete_tx::bytes.mbarrier::report::fabric
      {.L2::cache_hint}.override::global_address.<override>.<sem>.<scope>.b128
      [dst], [map, endpoint, offset{, sizes}{, strides}{, strides_high}, coordinates], [bar]{, policy}
    call: fabric_try_get_tensor_<overridden>_<L2::cache_hint>(...)
pitfalls:
  - Call `fabric_submit` before the phase of the barrier can complete, and wait for that phase before the grid exits.
  - The endpoint is read through the fabric proxy, so ordinary writes to that memory need the fabric fences of `fence`.
    The destination is written through the async proxy.
example: |
  __device__ void fetch(void* tile, const void* map, unsigned endpoint, int x, int y, unsigned long long* bar) {
    using namespace ptxgen;
    fabric_try_get_tensor(space_shared, sem_relaxed, scope_sys, tile, map, endpoint, 0, {x, y}, bar);
  }
