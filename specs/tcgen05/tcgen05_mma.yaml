# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: tcgen05.mma
summary: Starts a matrix multiply-add into tensor memory.
manual: tcgen05-mma-instructions-mma
description: |
  One thread issues the whole `D = A * B + D`, for both blocks with `cta_group_2`, and `tcgen05_commit` reports its
  completion. Functions with `tmem_a` in their name read A from tensor memory, where `.ashift` also moves its rows down
  by one. With `.decompress::lut::b`, B holds 3-bit indices into tables of `e4m3` values.

  Collector buffers keep A or B for the next multiply. They are hints after the last operand, such as `collector_a_fill`
  and `collector_b_lastuse`, since names for every combination would run into the hundreds.
effect: memory
modifiers:
  cta_group: cta_group::1 cta_group::2
  kind: kind::f16 kind::tf32 kind::f8f6f4 kind::i8 kind::ti16
  vector: none scale_vec::1X scale_vec::2X scale_vec::4X block16 block32
  collector_a: none collector::a::fill collector::a::use collector::a::lastuse collector::a::discard
  collector_b: none collector::b::fill collector::b::use collector::b::lastuse collector::b::discard
let:
  scaling: {vector=scale_vec::1X: vec_1x, vector=scale_vec::2X: vec_2x, vector=scale_vec::4X: vec_4x, else: <vector>}
operands:
  d_tmem: tmem_address -- The accumulator D in tensor memory.
  a_desc: tcgen05_matrix_descriptor -- The matrix descriptor of A in shared memory.
  a_tmem: tmem_address -- A in tensor memory.
  b_desc: tcgen05_matrix_descriptor -- The matrix descriptor of B in shared memory.
  idesc: tcgen05_instruction_descriptor -- The instruction descriptor, with the shape and the exact types.
  accumulate: pred -- Whether to add to D; false overwrites it.
  table: tmem_address if decompress::lut::b -- The look-up tables of B in tensor memory, at an even column.
  disabled_lanes: u32[4 * cta_group] -- One bit for each lane of D to leave unchanged.
  scale_d: imm 0..15 -- D is divided by 2 to this power before the addition.
  scale_a: tmem_address -- The scale factors of A in tensor memory.
  scale_b: tmem_address -- The scale factors of B in tensor memory.
expects: table % 2 == 0
rules:
  scale_d: kind=kind::f16|kind::tf32
  ashift: collector_a!=collector::a::fill|collector::a::use
  kind=kind::i8: not collector_b
  kind=kind::mxf8f6f4: vector=none|scale_vec::1X|block32
  kind=kind::mxf4: vector=none|scale_vec::2X|block32
  kind=kind::mxf4nvf4: vector=scale_vec::2X|scale_vec::4X|block16|block32
  decompress::lut::b: kind=kind::f8f6f4|kind::mxf8f6f4 and vector=none|block32 and not ashift
requires:
  always: tcgen05
  scale_d: sm_100f
  kind=kind::i8: sm_100a sm_110a
  kind=kind::mxf4nvf4: ptx 8.7
  vector=scale_vec::1X|scale_vec::2X|scale_vec::4X: sm_100a sm_103a sm_107a sm_110a
  vector=block16|block32: ptx 8.8
  kind=kind::ti16 or collector_b or decompress::lut::b: sm_107f ptx 9.4
protocol:
  - proxy async a_desc b_desc
  - starts tcgen05.commit
  - tensor_memory writes d_tmem
  - tensor_memory reads a_tmem
  - agrees cta_group
layouts:
  a_desc: &swizzles swizzle_bytes128 swizzle_bytes64 swizzle_bytes32 swizzle_bytes128_atom32
  b_desc: *swizzles
variants:
  - syntax: tcgen05.mma.<cta_group>.<kind>{.decompress::lut::b}.<collector_a>.<collector_b>
      [d_tmem], a_desc, b_desc{, [table]}, idesc{, disabled_lanes}, accumulate{, scale_d}
    call: tcgen05_mma_<decompress::lut::b>(kind, cta_group, d_tmem, a_desc, b_desc, table, idesc, disabled_lanes,
      accumulate, scale_d, collector_a, collector_b)
  - syntax: tcgen05.mma.<cta_group>.<kind>{.decompress::lut::b}{.ashift}.<collector_a>.<collector_b>
      [d_tmem], [a_tmem], b_desc{, [table]}, idesc{, disabled_lanes}, accumulate{, scale_d}
    label: tmem_a
    call: tcgen05_mma_<decompress::lut::b>_<ashift>_tmem_a(kind, cta_group, d_tmem, a_tmem, b_desc, table, idesc,
      disabled_lanes, accumulate, scale_d, collector_a, collector_b)
  - syntax: tcgen05.mma.<cta_group>.<kind>.block_scale{.decompress::lut::b}.<vector>.<collector_a>.<collector_b>
      [d_tmem], a_desc, b_desc{, [table]}, idesc, [scale_a], [scale_b], accumulate
    group: block_scale
    summary: &scaled Starts a matrix multiply-add into tensor memory, with a scale factor for each block of A and B.
    modifiers: &mx {kind: "kind::mxf8f6f4 kind::mxf4 kind::mxf4nvf4"}
    call:
      - tcgen05_mma_block_scale_<decompress::lut::b>_<scaling>(kind, cta_group, d_tmem, a_desc, b_desc, table, idesc,
        scale_a, scale_b, accumulate, collector_a, collector_b)
      - tcgen05_mma_block_scale_<scaling>_<collector_a>(kind, cta_group, d_tmem, a_desc, b_desc, idesc, scale_a, scale_b,
        accumulate) if vector and collector_a and not collector_b and not decompress::lut::b
  - syntax: tcgen05.mma.<cta_group>.<kind>.block_scale{.decompress::lut::b}.<vector>.<collector_a>.<collector_b>
      [d_tmem], [a_tmem], b_desc{, [table]}, idesc, [scale_a], [scale_b], accumulate
    group: block_scale
    label: tmem_a
    summary: *scaled
    modifiers: *mx
    let:
      # cuda::ptx writes vec_2 for vec_2x where A is in tensor memory.
      theirs: {vector=scale_vec::2X: vec_2, else: <scaling>}
    call:
      - tcgen05_mma_block_scale_<decompress::lut::b>_<scaling>_tmem_a(kind, cta_group, d_tmem, a_tmem, b_desc, table,
        idesc, scale_a, scale_b, accumulate, collector_a, collector_b)
      - tcgen05_mma_block_scale_<theirs>_tmem_a_<collector_a>(kind, cta_group, d_tmem, a_tmem, b_desc, idesc, scale_a,
        scale_b, accumulate) if vector and collector_a and not collector_b and not decompress::lut::b
        or vector=scale_vec::2X and not collector_b
exceptions:
  - ptxas: allows-excluded
    if: decompress::lut::b and vector=scale_vec::1X
    reason: ptxas takes `.scale_vec::1X` as an alias of `.block32`, which is all that the manual has with a table.
  - ptxas: allows-excluded
    if: scale_d and kind=kind::i8
    reason: ptxas takes a scale of D with `.kind::i8`, which the manual allows only for `.kind::f16` and `.kind::tf32`.
  - ptxas: refuses
    if: block_scale and not vector
    targets: sm_100a sm_110a
    releases: 12.9..13.0
    reason: These releases read a missing vector size as `.block32` and ask for PTX 8.8, which their compilers emit.
pitfalls:
  - Every thread that calls it starts a multiply of its own. Elect one.
  - It reads shared memory through the async proxy. After ordinary stores to A or B, call `fence_proxy_async` first.
  - A descriptor that is passed as plain bits is not checked. In particular, the bits of `wgmma`'s descriptor are wrong here.
example: |
  #include <ptxgen/tcgen05_instruction_descriptor.cuh>
  #include <ptxgen/tcgen05_matrix_descriptor.cuh>
  #include <ptxgen/tmem_address.cuh>

  // D += A * B for tiles of 128 x 64 bf16 values, as tensor copies with the 128-byte swizzle leave them.
  __device__ void multiply(ptxgen::tmem_address d, const char* a_tile, const char* b_tile) {
    using namespace ptxgen;
    using D = tcgen05_instruction_descriptor;
    constexpr auto shape = D::make<D::m{128}, D::n{128}, D::d::f32, D::a::bf16, D::b::bf16>(kind_f16, cta_group_1);
    const auto a = tcgen05_matrix_descriptor::k_major<tcgen05_swizzle::bytes128>(to_shared(a_tile));
    const auto b = tcgen05_matrix_descriptor::k_major<tcgen05_swizzle::bytes128>(to_shared(b_tile));
    for (int bytes = 0; bytes < 128; bytes += 32)  // one multiply takes 16 columns of A
      tcgen05_mma(kind_f16, cta_group_1, d, a.advanced(bytes), b.advanced(bytes), shape, true);
  }
