# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

types:
  pred: {kind: bool, bits: 1}
  u8: {kind: unsigned, bits: 8}
  u16: {kind: unsigned, bits: 16}
  u32: {kind: unsigned, bits: 32}
  u64: {kind: unsigned, bits: 64}
  s8: {kind: signed, bits: 8}
  s16: {kind: signed, bits: 16}
  s32: {kind: signed, bits: 32}
  s64: {kind: signed, bits: 64}
  f32: {kind: float, bits: 32}
  f64: {kind: float, bits: 64}

  # Any C++ type of the size. b256 is no PTX type: it is one object in a vector of four .b64 registers.
  b8: {kind: bits, bits: 8}
  b16: {kind: bits, bits: 16}
  b32: {kind: bits, bits: 32}
  b64: {kind: bits, bits: 64}
  b128: {kind: bits, bits: 128}
  b256: {kind: bits, bits: 256}

  # For operands only: an integer of either signedness.
  i16: {kind: integer, bits: 16}
  i32: {kind: integer, bits: 32}
  i64: {kind: integer, bits: 64}

  # Formats that C++ lacks. They stay in function names and take any type of their size, except one that
  # `cxx` or `held_by` gives to another format.
  f16: {kind: opaque, bits: 16, cxx: __half, held_by: "cutlass::half_t"}
  bf16: {kind: opaque, bits: 16, cxx: __nv_bfloat16, held_by: "cutlass::bfloat16_t"}
  f16x2: {kind: opaque, bits: 32, cxx: __half2}
  bf16x2: {kind: opaque, bits: 32, cxx: __nv_bfloat162}
  tf32: {kind: opaque, bits: 32, held_by: "cutlass::tfloat32_t", takes_float: true}
  u16x2: {kind: opaque, bits: 32}
  s16x2: {kind: opaque, bits: 32}
  u8x4: {kind: opaque, bits: 32}
  s8x4: {kind: opaque, bits: 32}
  f32x2: {kind: opaque, bits: 64}
  e4m3: {kind: opaque, bits: 8, held_by: "__nv_fp8_e4m3 cutlass::float_e4m3_t"}
  e5m2: {kind: opaque, bits: 8, held_by: "__nv_fp8_e5m2 cutlass::float_e5m2_t"}
  ue8m0: {kind: opaque, bits: 8, held_by: "__nv_fp8_e8m0 cutlass::float_ue8m0_t"}
  ue4m3: {kind: opaque, bits: 8, held_by: "cutlass::float_ue4m3_t"}
  e2m3: {kind: opaque, bits: 6, held_by: "__nv_fp6_e2m3 cutlass::float_e2m3_t"}
  e3m2: {kind: opaque, bits: 6, held_by: "__nv_fp6_e3m2 cutlass::float_e3m2_t"}
  e2m1: {kind: opaque, bits: 4, held_by: "__nv_fp4_e2m1 cutlass::float_e2m1_t"}
  u4: {kind: opaque, bits: 4}
  s4: {kind: opaque, bits: 4}
  u2: {kind: opaque, bits: 2}
  s2: {kind: opaque, bits: 2}
  b1: {kind: opaque, bits: 1}
  e2m1x2: {kind: opaque, bits: 8, held_by: __nv_fp4x2_e2m1}
  e4m3x2: {kind: opaque, bits: 16, held_by: __nv_fp8x2_e4m3}
  e5m2x2: {kind: opaque, bits: 16, held_by: __nv_fp8x2_e5m2}
  e2m3x2: {kind: opaque, bits: 16, held_by: __nv_fp6x2_e2m3}
  e3m2x2: {kind: opaque, bits: 16, held_by: __nv_fp6x2_e3m2}
  ue8m0x2: {kind: opaque, bits: 16, held_by: __nv_fp8x2_e8m0}
  ue5m3x2: {kind: opaque, bits: 16, held_by: __nv_fp8x2_ue5m3}
  s2f6x2: {kind: opaque, bits: 16}
  e2m1x4: {kind: opaque, bits: 16, held_by: __nv_fp4x4_e2m1}
  e4m3x4: {kind: opaque, bits: 32, held_by: __nv_fp8x4_e4m3}
  e5m2x4: {kind: opaque, bits: 32, held_by: __nv_fp8x4_e5m2}
  e2m3x4: {kind: opaque, bits: 32, held_by: __nv_fp6x4_e2m3}
  e3m2x4: {kind: opaque, bits: 32, held_by: __nv_fp6x4_e3m2}
