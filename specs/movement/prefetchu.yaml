# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: prefetchu
summary: Starts to bring the line at an address into the cache that `ldu` reads.
manual: data-movement-and-conversion-instructions-prefetch-prefetchu
effect: memory
operands:
  addr: generic const void* -- Any byte of the line. Outside global memory nothing happens.
protocol: unordered
variants:
  - syntax: prefetchu.L1 [addr]
example: |
  __device__ void warm(const float* scales) {
    ptxgen::prefetchu_L1(scales);
  }
