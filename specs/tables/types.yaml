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

  # Formats that C++ lacks. They stay in function names and take any type of their size.
  f16: {kind: opaque, bits: 16, cxx: __half}
  bf16: {kind: opaque, bits: 16, cxx: __nv_bfloat16}
  f16x2: {kind: opaque, bits: 32, cxx: __half2}
  bf16x2: {kind: opaque, bits: 32, cxx: __nv_bfloat162}
  tf32: {kind: opaque, bits: 32}
  u16x2: {kind: opaque, bits: 32}
  s16x2: {kind: opaque, bits: 32}
  u8x4: {kind: opaque, bits: 32}
  s8x4: {kind: opaque, bits: 32}
  f32x2: {kind: opaque, bits: 64}
  e4m3: {kind: opaque, bits: 8}
  e5m2: {kind: opaque, bits: 8}
  ue8m0: {kind: opaque, bits: 8}
  ue4m3: {kind: opaque, bits: 8}
  e2m3: {kind: opaque, bits: 6}
  e3m2: {kind: opaque, bits: 6}
  e2m1: {kind: opaque, bits: 4}
  u4: {kind: opaque, bits: 4}
  s4: {kind: opaque, bits: 4}
  u2: {kind: opaque, bits: 2}
  s2: {kind: opaque, bits: 2}
  b1: {kind: opaque, bits: 1}
  e2m1x2: {kind: opaque, bits: 8}
  e4m3x2: {kind: opaque, bits: 16}
  e5m2x2: {kind: opaque, bits: 16}
  e2m3x2: {kind: opaque, bits: 16}
  e3m2x2: {kind: opaque, bits: 16}
  ue8m0x2: {kind: opaque, bits: 16}
  ue5m3x2: {kind: opaque, bits: 16}
  s2f6x2: {kind: opaque, bits: 16}
  e2m1x4: {kind: opaque, bits: 16}
  e4m3x4: {kind: opaque, bits: 32}
  e5m2x4: {kind: opaque, bits: 32}
  e2m3x4: {kind: opaque, bits: 32}
  e3m2x4: {kind: opaque, bits: 32}
