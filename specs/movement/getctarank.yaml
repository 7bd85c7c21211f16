# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: getctarank
summary: Tells which block of the cluster owns a shared-memory address.
manual: data-movement-and-conversion-instructions-getctarank
effect: pure
requires: sm_90 ptx 7.8
modifiers:
  space: shared::cluster
operands:
  rank: out u32 -- The block's rank in the cluster.
  addr: <space> const void* -- An object in the shared memory of any block of the cluster.
variants:
  - syntax: getctarank.<space>.u32 rank, addr
    expects: in_cluster(addr)
  - syntax: getctarank.u64 rank, addr
    operands:
      addr: generic const void* -- An object in the shared memory of any block of the cluster.
    expects: in_cluster(addr)
  - syntax: getctarank.<space>.u64 rank, addr
    summary: Tells which block of the cluster owns a shared-memory address that is held in 64 bits.
    operands:
      addr: u64 -- An address in the cluster's window.
    call: getctarank_u64(...)
example: |
  __device__ unsigned owner(ptxgen::cluster_address<int> remote) {
    return ptxgen::getctarank(ptxgen::space_cluster, remote);
  }
