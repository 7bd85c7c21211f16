# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: tensormap.cp_fenceproxy
summary: Copies a tensor map from shared to global memory, and releases it to the tensor copies.
manual: parallel-synchronization-and-communication-instructions-tensormap-cp-fenceproxy
effect: memory
requires: sm_90 ptx 8.3
modifiers:
  sem: release
  scope: cta cluster gpu sys
operands:
  dst: global void* -- Where the map goes, aligned to 64 bytes.
  src: shared const void* -- The map, aligned to 128 bytes.
  size: imm 128 = 128 -- Its size in bytes.
expects:
  - whole_warp
  - dst % 64 == 0
  - src % 128 == 0
protocol:
  - synchronizes
  - proxy_release tensormap
variants:
  - syntax: tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.<sem>.<scope>.sync.aligned [dst], [src], size
    call: tensormap_cp_fenceproxy(sem, scope, dst, src, size)
pitfalls:
  - All lanes of the warp make the call together, so synchronize the warp after one lane has changed the map.
  - This is only the release. A block acquires the map with `fence_proxy_tensormap_generic` before it uses it.
example: |
  __device__ void publish(void* global_map, const void* shared_map) {
    __syncwarp();
    ptxgen::tensormap_cp_fenceproxy(ptxgen::sem_release, ptxgen::scope_gpu, global_map, shared_map);
  }
