# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: tensormap.replace
summary: Changes one field of a tiled tensor map in global or shared memory.
manual: data-movement-and-conversion-instructions-tensormap-replace
effect: memory
requires: sm_90a ptx 8.3, blackwell
modifiers:
  space: global shared::cta generic
operands:
  map: <space> void* -- The tensor map, aligned to 64 bytes.
  ord: imm 0..4 = 0 -- Which dimension, the innermost being 0.
expects:
  - map % 64 == 0
  - in_global(map) or in_shared(map) if space=generic
  - value <= 4 if field=rank
call: tensormap_replace_<field>(space, map, ord, value)
variants:
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b64 [map], value
    modifiers: {field: global_address}
    operands: {value: b64 -- The tensor's address in global memory.}
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    modifiers: {field: rank}
    operands: {value: b32 -- The number of dimensions less one.}
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], ord, value
    modifiers: {field: box_dim global_dim element_stride}
    operands: {value: b32 -- The new extent or step in elements.}
    call:
      - tensormap_replace_<field>(space, map, ord, value)
      - tensormap_replace_element_size(space, map, ord, value) if field=element_stride
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b64 [map], ord, value
    modifiers: {field: global_stride}
    operands:
      ord: imm 0..3 = 0 -- Which stride. Stride 0 is that of dimension 1, as the innermost dimension has none.
      value: b64 -- The new stride in bytes, a multiple of 16.
      unit: local u32
      scaled: local b64
      is_raw: local pred
    workarounds:
      # A driver may assemble the PTX of an old toolkit, so this asks the ptxas at work what it makes of a stride of 16.
      tensormap_stride_unit: |
        tensormap.replace.tile.<field>.<space>.b1024.b64 [map], ord, 16;
        ld.volatile.<space>.u32 unit, [map + 12 + 4 * ord];
        setp.eq.u32 is_raw, unit, 16;
        shr.u64 scaled, value, 4;
        selp.b64 scaled, scaled, value, is_raw;
        tensormap.replace.tile.<field>.<space>.b1024.b64 [map], ord, scaled;
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    modifiers: {field: elemtype}
    operands:
      value: imm 0..12 = 0 -- In order, u8, u16, u32, s32, u64, s64, f16, f32, f32.ftz, f64, bf16, tf32, tf32.ftz,
        b4x16, b4x16_p64 and the 6-bit types.
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    label: packed
    modifiers: {field: elemtype}
    requires: sm_100f sm_110f sm_120f ptx 8.7
    operands:
      value: imm 13..15 -- In order, b4x16, b4x16_p64 and the 6-bit types.
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    modifiers: {field: interleave_layout}
    operands:
      value: imm 0..2 = 0 -- None, 16 bytes or 32 bytes.
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    modifiers: {field: swizzle_mode}
    operands:
      value: imm 0..3 = 0 -- None, 32, 64, 128 or 96 bytes.
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    label: narrow
    modifiers: {field: swizzle_mode}
    requires: sm_103a sm_107a ptx 8.8
    operands:
      value: imm 4 -- 96 bytes.
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    modifiers: {field: swizzle_atomicity}
    requires: blackwell
    operands:
      value: imm 0..3 = 0 -- 16 bytes, 32 bytes, 32 bytes with an 8-byte flip, or 64 bytes.
  - syntax: tensormap.replace.tile.<field>.<space>.b1024.b32 [map], value
    modifiers: {field: fill_mode}
    operands:
      value: imm 0..1 = 0 -- What is loaded from outside the tensor, zero or NaN.
hazards:
  tensormap_stride_unit:
    harm: miscompiled
    if: field=global_stride
    releases: ..12.4
    problem: ptxas takes a `global_stride` in units of 16 bytes, where later releases take bytes.
    instead: Pass `stride >> 4` to these releases, or build with CUDA 12.5 or later.
pitfalls:
  - Copies read maps through a proxy of their own. Publish a change with `tensormap_cp_fenceproxy` or a releasing
    `fence_proxy_tensormap_generic`, and acquire it with that fence in each block that uses the map.
  - The element types are not numbered as in `CUtensorMapDataType`.
example: |
  #include <ptxgen/fence.cuh>
  #include <ptxgen/tensormap_cp_fenceproxy.cuh>

  // One warp points the block's own map, in global memory, at another tensor. It edits a draft in shared memory.
  __device__ void retarget(unsigned* map, const float* tensor, unsigned rows) {
    using namespace ptxgen;
    __shared__ alignas(128) unsigned draft[32];
    const unsigned lane = threadIdx.x % 32;
    draft[lane] = map[lane];
    __syncwarp();
    if (lane == 0) {
      tensormap_replace_global_address(space_shared, draft, tensor);
      tensormap_replace_global_dim(space_shared, draft, n32_t<1>{}, rows);
    }
    __syncwarp();
    tensormap_cp_fenceproxy(sem_release, scope_gpu, map, draft);  // the whole warp writes it back
    fence_proxy_tensormap_generic(sem_acquire, scope_gpu, map);   // each thread that will start a copy needs this
  }
