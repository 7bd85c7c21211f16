# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: istypep
summary: Tells whether a handle refers to a texture, a sampler or a surface variable.
manual: texture-instructions-istypep
effect: pure
header: alone
requires: ptx 4.0
modifiers:
  what: texref samplerref surfref
operands:
  p: out pred -- Whether it refers to a variable of that type.
  handle: u64 -- The handle.
variants:
  - syntax: istypep.<what> p, handle
example: |
  __device__ bool is_texture(unsigned long long handle) {
    return ptxgen::istypep_texref(handle);
  }
