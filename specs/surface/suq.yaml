# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: suq
summary: Reads a property of a surface.
manual: surface-instructions-suq
description: |
  Sizes count elements. `array_size` is 0 for a surface without layers, and `memory_layout` is 1 for a linear one.
effect: memory
header: alone
modifiers:
  query: width height depth channel_data_type channel_order array_size memory_layout
requires:
  query=array_size: ptx 4.1
  query=memory_layout: ptx 4.2
operands:
  d: out u32 -- The property.
  surface: u64 -- A `cudaSurfaceObject_t`.
variants:
  - syntax: suq.<query>.b32 d, [surface]
exceptions:
  - ptxas: refuses
    targets: sm_35 until sm_50
    releases: "11.8"
    reason: ptxas crashes on a query through a handle for Kepler.
example: |
  __device__ unsigned pixels(cudaSurfaceObject_t image) {
    return ptxgen::suq_width(image) * ptxgen::suq_height(image);
  }
