# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mapa
summary: Gives the address of a shared-memory object's twin in another block of the cluster.
manual: data-movement-and-conversion-instructions-mapa
effect: pure
requires: sm_90 ptx 7.8
operands:
  rank: u32 -- The other block's rank in the cluster.
protocol:
  - remote d
  - same_object addr
variants:
  - syntax: mapa.<space>.u32 d, addr, rank
    modifiers:
      space: shared::cluster
    operands:
      d: out shared::cluster void* -- The twin's address, for forms that take `space_cluster`.
      addr: shared::cluster const void* -- The object, in any block of the cluster.
    expects: in_cluster(addr)
  - syntax: mapa.u64 d, addr, rank
    operands:
      d: out generic void* -- A pointer to the twin.
      addr: generic const void* -- The object, in any block of the cluster.
    expects: in_cluster(addr)
  - syntax: mapa.<space>.u64 d, addr, rank
    summary: Maps a shared-memory address that is held in 64 bits.
    call: mapa_u64(...)
    modifiers:
      space: shared::cluster
    operands:
      d: out u64 -- The twin's address in the cluster's window.
      addr: u64 -- The object's address in the cluster's window.
pitfalls:
  - The other block must have started, and not yet exited, when its memory is used. A cluster barrier on each side
    ensures both.
example: |
  __device__ ptxgen::cluster_address<int> in_block_0(int* shared) {
    return ptxgen::mapa(ptxgen::space_cluster, shared, 0);
  }
