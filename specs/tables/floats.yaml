# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

types:
  ue8m0x4: {kind: opaque, bits: 32, held_by: __nv_fp8x4_e8m0}
  ue5m3: {kind: opaque, bits: 8, held_by: __nv_fp8_ue5m3}
  e2m1p4x4: {kind: opaque, bits: 32}  # each value in the low half of a byte

# The factors of mul and fma on four narrow floats, whose 49 pairs would take some 800 function names.
tags:
  factor:
    values: {e5m2x4: e5m2x4, e4m3x4: e4m3x4, e3m2x4: e3m2x4, e2m3x4: e2m3x4, e2m1x4: e2m1x4, e2m1p4x4: e2m1p4x4,
             ue8m0x4: ue8m0x4}

features:
  packed_bytes: sm_107f sm_120f ptx 9.2
  narrow_float_arithmetic: sm_100a sm_103a ptx 9.4
  fp8_conversions: sm_89 ptx 8.1, sm_90 ptx 7.8
