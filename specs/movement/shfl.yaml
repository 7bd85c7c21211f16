# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: shfl
summary: Reads a 4-byte value from another lane of a converged warp, on GPUs before Volta.
manual: data-movement-and-conversion-instructions-shfl
description: The modes and operands are those of `shfl.sync`, which replaces it on every target.
effect: collective
requires: sm_35 until sm_70
modifiers:
  mode: up down bfly idx
operands:
  d: out b32 -- The source lane's value.
  in_range: out pred -- Whether the source lane was in range.
  value: b32 -- What this lane offers.
  lane: u32 -- The source lane, or its distance; only the low 5 bits count.
  clamp: u32 -- The lane bound in bits 0 to 4, and the segment mask in bits 8 to 12.
variants:
  - syntax: shfl.<mode>.b32 d{|in_range}, value, lane, clamp
    call: shfl_<mode>(value, in_range, lane, clamp)
example: |
  __device__ int from_lane_0(int x) {
    return ptxgen::shfl_idx(x, 0, 31);
  }
