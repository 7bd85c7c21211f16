# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: txq
summary: Reads a property of a texture or of its sampler.
manual: texture-instructions-txq
description: |
  Sizes count elements. `array_size`, `num_mipmap_levels` and `num_samples` are 0 for a texture without layers, mipmaps
  or several samples.
effect: memory
header: alone
requires:
  query=array_size|num_mipmap_levels|num_samples: ptx 4.1
  level: ptx 4.3
operands:
  d: out u32 -- The property.
  texture: u64 -- A `cudaTextureObject_t`.
  lod: s32 -- The mipmap level.
variants:
  - syntax: txq.<query>.b32 d, [texture]
    modifiers:
      query: width height depth channel_data_type channel_order normalized_coords array_size num_mipmap_levels
        num_samples force_unnormalized_coords filter_mode addr_mode_0 addr_mode_1 addr_mode_2
  - syntax: txq.level.<query>.b32 d, [texture], lod
    summary: Reads a size of one mipmap level of a texture.
    modifiers: {query: width height depth}
example: |
  __device__ float texel_width(cudaTextureObject_t image) {
    return 1.0f / ptxgen::txq_width(image);
  }
