# yaml-language-server: $schema=../../generated/schema/instruction.json
format: 1
instruction: mbarrier.expect_tx
summary: Adds to the transaction bytes that a barrier's current phase waits for, without arriving.
manual: parallel-synchronization-and-communication-instructions-mbarrier-expect-tx
effect: memory
requires: sm_90 ptx 8.0
modifiers:
  sem: relaxed
  scope: cta cluster
  space: shared::cta shared::cluster generic
  multicast: multicast::cluster::32b
let:
  fan: {multicast: multicast_32b}
operands:
  addr: <space> b64* -- The barrier.
  bytes: u32 -- How many bytes, below 2^20.
  blocks: u32 if multicast -- One bit for the rank of each block whose barrier at this offset is meant.
rules:
  multicast: space!=shared::cta
call:
  - mbarrier_expect_tx(addr, bytes) if space=shared::cta and not sem
  - mbarrier_expect_tx_<fan>(sem, scope, space, addr, bytes, blocks)
variants:
  - syntax: mbarrier.expect_tx{.<sem>.<scope>}.<space>{.<multicast>}.b64 [addr], bytes{, blocks}
pitfalls:
  - Announce the bytes before the phase's last arrival. After it, the phase may already be over, and they count
    towards the next one.
example: |
  __device__ void expect_tile(unsigned long long* barrier) { ptxgen::mbarrier_expect_tx(barrier, 4096); }
